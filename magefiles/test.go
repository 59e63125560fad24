//go:build mage

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/magefile/mage/mg"

	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/magefiles/internal/toolchain"
)

// Test runs tests.
type Test mg.Namespace

// All fetches the programs that tests need, and tests every module.
func (Test) All(ctx context.Context) error {
	var env []string
	var missing []error
	for _, p := range toolchain.Programs {
		if !p.ForTests {
			continue
		}
		switch path, err := p.Ensure(ctx, os.Stderr); {
		case errors.Is(err, toolchain.ErrUnavailable):
			missing = append(missing, err)
		case err != nil:
			return err
		default:
			// Named outright, in case another checkout relinks the cache meanwhile.
			env = append(env, testenv.ProgramVar(p.Name)+"="+path)
		}
	}
	scratch, err := os.MkdirTemp("", "weft-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	weft := filepath.Join(scratch, hostPlatform.Program())
	if err := run(ctx, ".", nil, "go", "build", "-ldflags=-w", "-o", weft, "./tools/weft"); err != nil {
		return err
	}
	env = append(env, "WEFT_TEST_PROGRAM="+weft)
	err = eachModule(func(dir string) error {
		// Go's test cache does not see what the programs that tests start depend on.
		return run(ctx, dir, env, "go", "test", "-count=1", "-timeout=45m", "./...")
	})
	for _, reason := range missing {
		fmt.Fprintf(os.Stderr, "Warning: %v. Tests that need it are skipped, or fail when CI=true.\n", reason)
	}
	return err
}

// Crossplane compares weft xr render with Crossplane's own CLI and core, which are slow to build.
func (Test) Crossplane(ctx context.Context) error {
	env := []string{"WEFT_CROSSPLANE=1"}
	for _, name := range []string{"pkl", "crossplane", "crossplane-core"} {
		path, err := ensure(ctx, name)
		if err != nil {
			return err
		}
		env = append(env, testenv.ProgramVar(name)+"="+path)
	}
	return run(ctx, "e2e", env, "go", "test", "-count=1", "-v", "./crossplane", "./publish")
}

// Release builds the images, and runs the tests with the build tag release, which are too slow for CI's usual run.
func (Test) Release(ctx context.Context) error {
	mg.CtxDeps(ctx, Build.All)
	var env []string
	for _, name := range []string{"pkl", "crossplane"} {
		path, err := ensure(ctx, name)
		if err != nil {
			return err
		}
		env = append(env, testenv.ProgramVar(name)+"="+path)
	}
	return eachModule(func(dir string) error {
		packages, err := releaseTests(ctx, dir)
		if err != nil || len(packages) == 0 {
			return err
		}
		// One at a time, since some of them build into dist.
		return run(ctx, dir, env, "go", append([]string{"test", "-tags=release", "-count=1", "-p=1", "-timeout=45m"}, packages...)...)
	})
}

// releaseTests returns the packages of a module to which the tag release adds tests.
func releaseTests(ctx context.Context, dir string) ([]string, error) {
	var lists [2][]string
	for i, tags := range []string{"", "release"} {
		list := exec.CommandContext(ctx, "go", "list", "-tags="+tags, "-f={{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}} {{.TestGoFiles}} {{.XTestGoFiles}}{{end}}", "./...")
		list.Dir, list.Stderr = dir, os.Stderr
		out, err := list.Output()
		if err != nil {
			return nil, fmt.Errorf("cannot list the packages of %s: %w", dir, err)
		}
		lists[i] = slices.Collect(strings.Lines(string(out)))
	}
	var packages []string
	for _, line := range lists[1] {
		if name, _, _ := strings.Cut(line, " "); !slices.Contains(lists[0], line) {
			packages = append(packages, name)
		}
	}
	return packages, nil
}

// Verdict compares built-in kinds and admission with the newest server, on ten times the usual mutants. It first builds that server.
func (Test) Verdict(ctx context.Context) error {
	env := []string{"WEFT_VERDICT_EFFORT=" + cmp.Or(os.Getenv("WEFT_VERDICT_EFFORT"), "10")}
	for name, program := range map[string]string{"etcd": "etcd", "helm": "helm", "kube-apiserver": "kube-apiserver-1.37"} {
		path, err := ensure(ctx, program)
		if err != nil {
			return err
		}
		env = append(env, testenv.ProgramVar(name)+"="+path)
	}
	return run(ctx, "e2e", env, "go", "test", "-count=1", "-v", "-timeout=45m", "./verdict")
}
