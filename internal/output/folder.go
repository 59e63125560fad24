package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// lockName is the lock file on systems that cannot lock a folder.
const lockName = ".weft-lock"

// A folder is an output folder, open and locked.
type folder struct {
	root    *os.Root
	unlock  func()
	created []string // The folders made for it, innermost first.
}

// createFolder makes dir if need be, and waits for the right to write to it.
func createFolder(dir string) (*folder, error) {
	// A writer that made the folder and then failed removes it again, perhaps
	// while we wait for its lock.
	for attempt := 0; ; attempt++ {
		made := folder{created: absent(dir)}
		var f *folder
		err := os.MkdirAll(dir, 0o777)
		if err == nil {
			f, err = openFolder(dir, true)
		}
		if err == nil {
			f.created = made.created
			return f, nil
		}
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) || attempt == 1000 {
			made.removeCreated()
			return nil, err
		}
	}
}

// clean is [filepath.Clean], but a .. after a link leads where the system would go.
func clean(name string) string {
	const up = string(filepath.Separator) + ".."
	name = filepath.FromSlash(name)
	if i := strings.LastIndex(name+string(filepath.Separator), up+string(filepath.Separator)); i >= 0 {
		if above, err := filepath.EvalSymlinks(name[:i+len(up)]); err == nil {
			return filepath.Join(above, name[i+len(up):])
		}
	}
	return filepath.Clean(name)
}

// absent returns dir and its parents as far as they do not exist.
func absent(dir string) []string {
	var dirs []string
	for dir = clean(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

func openFolder(dir string, exclusive bool) (*folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{root: root}
	if f.unlock, err = lock(root, exclusive); err != nil {
		_ = root.Close()
		return nil, err
	}
	locked, err := root.Stat(".")
	if err == nil {
		var named fs.FileInfo
		if named, err = os.Stat(dir); err == nil && !os.SameFile(locked, named) {
			err = fs.ErrNotExist
		}
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *folder) close() {
	_ = f.root.Close()
	f.unlock()
}

// abandon closes f and removes the folders made for it. Where an open folder
// can be removed, that happens under the lock, so that no waiting writer has
// begun to use it.
func (f *folder) abandon() {
	f.removeCreated()
	f.close()
	if runtime.GOOS == "windows" {
		f.removeCreated()
	}
}

// removeCreated removes the folders made for f, as far as they are empty.
func (f *folder) removeCreated() {
	for _, dir := range f.created {
		_ = os.Remove(dir)
	}
}
