//go:build mage

package main

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/magefile/mage/mg"

	"github.com/weft/weft/magefiles/internal/toolchain"
)

// Generate remakes files that are derived from others and committed.
type Generate mg.Namespace

// All generates the published packages, and runs every go:generate line.
func (Generate) All(ctx context.Context) error { return generateIn(ctx, ".", nil) }

// Builtin remakes the built-in schemas from a real API server of each minor.
func (Generate) Builtin(ctx context.Context) error {
	names := []string{"etcd"}
	for _, p := range toolchain.Programs {
		if strings.HasPrefix(p.Name, "kube-apiserver") {
			names = append(names, p.Name)
		}
	}
	args := []string{"run", "./e2e/builtingen"}
	for _, name := range names {
		path, err := ensure(ctx, name)
		if err != nil {
			return err
		}
		args = append(args, path)
	}
	return run(ctx, ".", nil, "go", args...)
}

// Tidy updates every go.mod and go.sum.
func (Generate) Tidy(ctx context.Context) error { return tidy(ctx) }

func generateIn(ctx context.Context, root string, env []string) error {
	err := eachModule(func(dir string) error {
		return run(ctx, filepath.Join(root, dir), env, "go", "generate", "./...")
	})
	if err != nil {
		return err
	}
	// These come last, as the examples have copies of libraries that go generate writes.
	return generateProjects(ctx, root, env)
}

// generateProjects runs weft generate on the published packages and on each example that is a project.
func generateProjects(ctx context.Context, root string, env []string) error {
	weft, err := filepath.Abs(filepath.Join(root, "dist", "generate", "weft.exe"))
	if err != nil {
		return err
	}
	if err := run(ctx, root, env, "go", "build", "-ldflags=-w", "-o", weft, "./tools/weft"); err != nil {
		return err
	}
	// One example's XRD is written in Pkl.
	pkl, err := ensure(ctx, "pkl")
	if err != nil {
		return err
	}
	env = append(slices.Clip(env), "PKL_EXEC="+pkl)
	examples, err := filepath.Glob(filepath.Join(root, "examples", "*", "*", "weft.yaml"))
	for _, file := range examples {
		err = errors.Join(err, run(ctx, filepath.Dir(file), env, weft, "generate"))
	}
	return errors.Join(err, run(ctx, root, env, weft, "generate", "--file", filepath.Join("magefiles", "weft.yaml")))
}

// tidy runs go mod tidy in the workspace's modules and in those that pin tools.
// The product comes first in go.work, as the others depend on its versions.
func tidy(ctx context.Context, flags ...string) error {
	one := func(dir string) error {
		return run(ctx, dir, []string{"GOWORK=off"}, "go", append([]string{"mod", "tidy"}, flags...)...)
	}
	err := eachModule(one)
	for _, p := range toolchain.Programs {
		if p.Module != "" && !p.Heavy {
			err = errors.Join(err, one(p.Module))
		}
	}
	return err
}
