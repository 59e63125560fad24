package output

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weft/weft/internal/conceal"
)

// Replace writes all of a file or none of it, and keeps its mode and any link to it.
// A device or a pipe, such as /dev/stdout, is written to as it is.
// Only the owner can use a file that holds a Secret.
func Replace(path string, data []byte) error { return replace(path, data, conceal.Holds(path, data)) }

// ReplacePrivate is [Replace] for a file that the caller knows to hold a secret.
func ReplacePrivate(path string, data []byte) error { return replace(path, data, true) }

func replace(path string, data []byte, private bool) error {
	target := clean(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	mode := fs.FileMode(0o666)
	old, _ := os.Stat(target) // Writing reports whatever is wrong with the path.
	if old != nil {
		if mode = old.Mode(); !mode.IsRegular() {
			return cannot("write", path, os.WriteFile(target, data, 0o600))
		}
	}
	if private {
		mode &^= others
	}
	return inWorkshop(target, func(root *os.Root, install func() error) error {
		f, err := root.OpenFile(draftName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
		if err != nil {
			return cannot("write", path, err)
		}
		if _, err = f.Write(data); err == nil && old != nil {
			err = f.Chmod(mode.Perm()) // The umask is only for new files.
		}
		if err = cmp.Or(err, f.Sync(), f.Close()); err == nil {
			err = install()
		}
		return cannot("write", path, err)
	})
}
