// Package weft builds the weft command from the checkout and runs it as a user would.
package weft

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/weft/weft/internal/testenv"
)

var binDir string

// Main runs a package's tests, then deletes the binary. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "weft-bin-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(binDir)
	m.Run() // The test binary exits with its result.
}

// Path returns where the binary is. The first call builds it.
func Path() (string, error) { return build() }

var build = sync.OnceValues(func() (string, error) {
	// mage test links it once for all packages.
	if path := os.Getenv("WEFT_TEST_PROGRAM"); path != "" {
		return path, nil
	}
	if binDir == "" {
		return "", errors.New("cannot build weft: TestMain must call weft.Main")
	}
	root, err := testenv.FindRoot()
	if err != nil {
		return "", err
	}
	path := filepath.Join(binDir, "weft")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	cmd := exec.Command("go", "build", "-o", path, "./tools/weft")
	cmd.Dir = root
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot build weft: %w\n%s", err, out)
	}
	return path, nil
})

// A Result is what a run printed, and its exit code.
type Result struct {
	Stdout, Stderr []byte
	Code           int
}

// Run runs weft in dir. Exit codes 0 and 1, success and a finding, are results.
// Anything else, such as wrong usage or a crash, is an error.
func Run(ctx context.Context, dir string, args ...string) (Result, error) {
	path, err := Path()
	if err != nil {
		return Result{}, err
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 1 {
		return Result{}, fmt.Errorf("weft failed: %w\n%s", err, &stderr)
	}
	return Result{Stdout: stdout.Bytes(), Stderr: stderr.Bytes(), Code: cmd.ProcessState.ExitCode()}, nil
}
