// Package testenv tells tests about their surroundings: where the checkout,
// the outside programs and the optional corpus are, and whether to rewrite
// golden files. It uses only the standard library, so any test may import it.
package testenv

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Update reports whether golden files are to be rewritten (UPDATE=1).
func Update() bool { return os.Getenv("UPDATE") == "1" }

// startDir is read before any test can change the working directory.
var startDir, errStartDir = os.Getwd()

// Root returns the checkout's top folder, whichever module the test is in.
func Root(t testing.TB) string {
	t.Helper()
	root, err := FindRoot()
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// FindRoot is [Root] for code that is not a test. It looks for go.work in and
// above the folder that the process started in.
func FindRoot() (string, error) {
	if errStartDir != nil {
		return "", fmt.Errorf("cannot find the checkout: %w", errStartDir)
	}
	for dir := startDir; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("cannot find the checkout: no go.work in or above %s", startDir)
		}
	}
}

// ErrNoShared means that the folder of third-party test data, or the part of
// it that was asked for, is absent.
var ErrNoShared = errors.New("third-party test data is absent")

// Shared returns a path in the folder of third-party test data: WEFT_SHARED,
// or else "shared" beside the checkout. That data is not ours to distribute,
// so the test is skipped if the path is absent, in CI too.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	path, err := FindShared(elem...)
	switch {
	case errors.Is(err, ErrNoShared):
		t.Skip(err)
	case err != nil:
		t.Fatal(err)
	}
	return path
}

// FindShared is [Shared] for code that is not a test.
func FindShared(elem ...string) (string, error) {
	dir := os.Getenv("WEFT_SHARED")
	if !filepath.IsAbs(dir) {
		// Each package's tests run in their own folder, so a relative setting
		// can only be meant from the top.
		root, err := FindRoot()
		if err != nil {
			return "", err
		}
		if dir == "" {
			dir = filepath.Join("..", "shared")
		}
		dir = filepath.Join(root, dir)
	}
	path := filepath.Join(dir, filepath.Join(elem...))
	_, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return "", fmt.Errorf("%w: no %s (set WEFT_SHARED if it is elsewhere)", ErrNoShared, path)
	case err != nil:
		return "", fmt.Errorf("cannot read third-party test data: %w", err)
	}
	return path, nil
}

// Default gives a flag of the test binary, such as rapid.seed, a value unless the command line has.
func Default(t testing.TB, name, value string) {
	t.Helper()
	if f := flag.Lookup(name); f.Value.String() == f.DefValue {
		if err := f.Value.Set(value); err != nil {
			t.Fatal(err)
		}
	}
}
