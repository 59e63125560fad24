//go:build unix

package output

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// These tests change limits of the whole process, so no test in the package
// may run in parallel.

func TestNoSpace(t *testing.T) {
	dir := oldFolder(t)
	// The limit leaves room for the log of opened files that go test keeps.
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 8 << 20, Max: limit.Max}))
	_, err := Write(dir, newTree.with(tree{"z": strings.Repeat("z", 9<<20)}).files())
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))

	if want := "cannot write " + filepath.Join(dir, "z") + ": file too large"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	wantTree(t, dir, oldTree.recorded().with(ownTree))
}

func TestUnwritableFolder(t *testing.T) {
	// Root may write anywhere, so it runs the test as someone else.
	if os.Geteuid() == 0 {
		if err := syscall.Seteuid(65534); err != nil {
			t.Skipf("cannot give up root: %v", err)
		}
		t.Cleanup(func() { must(t, syscall.Seteuid(0)) })
		probe, err := os.MkdirTemp("", "") //nolint:usetesting // t.TempDir would fail the test, not skip it.
		if err != nil {
			t.Skipf("only root can use the temporary folder: %v", err)
		}
		must(t, os.Remove(probe))
	}
	for _, sub := range []string{".", "shared", "gone"} {
		dir := oldFolder(t)
		must(t, os.Chmod(filepath.Join(dir, sub), 0o555))
		_, err := Write(dir, newTree.files())
		must(t, os.Chmod(filepath.Join(dir, sub), 0o755))
		if !errors.Is(err, fs.ErrPermission) || strings.Contains(err.Error(), stagingName) {
			t.Errorf("%s: got %v, want a permission error about the user's path", sub, err)
		}
		wantTree(t, dir, oldTree.recorded().with(ownTree))
	}
}

func TestReplaceWritesIntoAPipe(t *testing.T) {
	name := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(name, 0o600))
	pipe, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	defer pipe.Close()
	must(t, Replace(name, []byte("1")))
	if got, err := io.ReadAll(pipe); err != nil || string(got) != "1" {
		t.Errorf("got %q and %v", got, err)
	}
}
