package kustomize

import (
	"errors"
	"io/fs"
	"path/filepath"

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
	files map[string][]byte
	// reading is told of each file that is read.
	reading func(path string)
	mayRead func(path string) bool
}

func (o overlay) ReadFile(path string) ([]byte, error) {
	o.reading(path)
	data, ok := o.files[path]
	switch {
	case !ok && !o.mayRead(path):
		return nil, &fs.PathError{Op: "open", Path: path, Err: errOutside}
	case !ok:
		return o.FileSystem.ReadFile(path)
	case data == nil:
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return data, nil
}

func (o overlay) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if _, ok := o.files[path]; ok {
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	}
	return o.FileSystem.CleanedAbs(path)
}

func (o overlay) Exists(path string) bool {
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
