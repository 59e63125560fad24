//go:build mage

package main

import (
	"context"
	"strings"

	"github.com/magefile/mage/mg"

	"github.com/weft/weft/internal/testenv"
)

// Bench measures the built programs.
type Bench mg.Namespace

// Run checks the performance targets: all, or those named in -only=a,b.
func (Bench) Run(ctx context.Context, only *string) error {
	mg.CtxDeps(ctx, Build.Binaries)
	var env []string
	for _, name := range []string{"kcl-openapi", "kubeconform", "etcd", "kube-apiserver", "pkl", "helm", "kustomize"} {
		path, err := ensure(ctx, name)
		if err != nil {
			return err
		}
		env = append(env, testenv.ProgramVar(name)+"="+path)
	}
	args := []string{"run", "./e2e/bench", "-bin", binDir}
	if only != nil {
		args = append(args, strings.Split(*only, ",")...)
	}
	return run(ctx, ".", env, "go", args...)
}

// List names the benchmarks.
func (Bench) List(ctx context.Context) error {
	return run(ctx, ".", nil, "go", "run", "./e2e/bench", "-list")
}
