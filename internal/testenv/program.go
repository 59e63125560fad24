package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// ErrNoProgram means that an outside program is not installed.
var ErrNoProgram = errors.New("not installed")

// Program returns the absolute path of an outside program. It tries the
// variable that [ProgramVar] names, then PATH, then [ToolBin]. If there is
// none the test is skipped, but fails when CI=true, so that CI cannot pass by
// testing less. A variable that names no program always fails the test.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := FindProgram(name)
	switch {
	case errors.Is(err, ErrNoProgram) && os.Getenv("CI") != "true":
		t.Skip(err)
	case err != nil:
		t.Fatal(err)
	}
	return path
}

// FindProgram is [Program] for code that is not a test.
func FindProgram(name string) (string, error) {
	path, err := UsersProgram(name)
	if !errors.Is(err, ErrNoProgram) {
		return path, err
	}
	if bin, binErr := ToolBin(); binErr == nil {
		if path, lookErr := exec.LookPath(filepath.Join(bin, name)); lookErr == nil {
			return path, nil
		}
	}
	return "", err
}

// UsersProgram is [FindProgram] without the tool cache.
func UsersProgram(name string) (string, error) {
	variable := ProgramVar(name)
	if value := os.Getenv(variable); value != "" {
		path, err := exec.LookPath(value)
		if err != nil {
			return "", fmt.Errorf("cannot use %s: %w", variable, err)
		}
		return filepath.Abs(path)
	}
	if path, err := exec.LookPath(name); err == nil {
		return filepath.Abs(path)
	}
	return "", fmt.Errorf("%s is %w: run `go tool mage tools:install %s`, or set %s", name, ErrNoProgram, name, variable)
}

// ProgramVar returns the variable that overrides where a program is: PKL_EXEC
// for pkl, as Pkl's own bindings have it, and KUBE_APISERVER_1_37_EXEC for
// kube-apiserver-1.37.
func ProgramVar(name string) string {
	return strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(name)) + "_EXEC"
}

// ToolCache returns the folder in which mage keeps outside programs:
// WEFT_TOOL_CACHE, or else weft-tools in the user's cache folder.
func ToolCache() (string, error) {
	if dir := os.Getenv("WEFT_TOOL_CACHE"); dir != "" {
		if !filepath.IsAbs(dir) {
			return "", fmt.Errorf("WEFT_TOOL_CACHE must be an absolute path, not %q", dir)
		}
		return dir, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("cannot place the tool cache (set WEFT_TOOL_CACHE): %w", err)
	}
	return filepath.Join(dir, "weft-tools"), nil
}

// ToolBin returns the folder of the tool cache that holds, under its plain
// name, the version of each program that mage last asked for.
func ToolBin() (string, error) {
	cache, err := ToolCache()
	if err != nil {
		return "", err
	}
	return filepath.Join(cache, "bin"), nil
}
