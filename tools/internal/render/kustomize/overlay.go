package kustomize

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

var (
	errReadOnly = errors.New("a build cannot write files")
	errOutside  = errors.New("it is outside the repository")
)

// An overlay is the disk with some files added, replaced or hidden. It writes nothing.
type overlay struct {
	filesys.FileSystem
	// files are keyed by absolute path. A nil one is hidden.
	files   map[string][]byte
	unsaved document.Overlay
	// reading is told of each file that is read.
	reading func(path string)
	mayRead func(path string) bool
}

// source returns the path that one in a mirror stands for.
func (o overlay) source(path string) string {
	if _, ok := o.files[path]; ok {
		return path
	}
	return mirror().ReplaceAllString(path, "")
}

func (o overlay) ReadFile(path string) ([]byte, error) {
	path = o.source(path)
	o.reading(path)
	data, ok := o.files[path]
	switch {
	case !ok && !o.mayRead(path):
		return nil, &fs.PathError{Op: "open", Path: path, Err: errOutside}
	case !ok:
		return o.unsaved.ReadFile(path)
	case data == nil:
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return data, nil
}

func (o overlay) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	source := o.source(path)
	if _, ok := o.files[source]; ok {
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	}
	dir, name, err := o.FileSystem.CleanedAbs(source)
	// What is inside the root stays inside its mirror.
	if at := mirror().FindStringIndex(path); at != nil && disk.Contains(path[:at[0]], string(dir)) {
		dir = filesys.ConfirmedDir(path[:at[1]]) + dir[at[0]:]
	}
	return dir, name, err
}

func (o overlay) Exists(path string) bool {
	path = o.source(path)
	if data, ok := o.files[path]; ok {
		return data != nil
	}
	return o.FileSystem.Exists(path)
}

func (overlay) Create(string) (filesys.File, error) { return nil, errReadOnly }
func (overlay) Mkdir(string) error                  { return errReadOnly }
func (overlay) MkdirAll(string) error               { return errReadOnly }
func (overlay) RemoveAll(string) error              { return errReadOnly }
func (overlay) WriteFile(string, []byte) error      { return errReadOnly }
