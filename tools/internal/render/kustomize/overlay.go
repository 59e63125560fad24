package kustomize

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/tools/internal/render/isolate"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

var (
	errReadOnly = errors.New("a build cannot write files")
	errOutside  = errors.New("it is outside the repository")
)

// An overlay is the disk with some files added, replaced or hidden.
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

// A question is what a worker can ask of the overlay.
type question uint8

const (
	asksContent question = iota
	asksCleaned
	asksExists
)

type answer struct {
	Data   []byte
	Dir    filesys.ConfirmedDir
	Name   string
	Exists bool
	Fault  string
}

func (o overlay) answer(q question, path string) (a answer) {
	var err error
	switch q {
	case asksContent:
		a.Data, err = o.ReadFile(path)
	case asksCleaned:
		a.Dir, a.Name, err = o.CleanedAbs(path)
	case asksExists:
		a.Exists = o.Exists(path)
	}
	if err != nil {
		a.Fault = err.Error()
	}
	return a
}

// callersFiles is the overlay as a worker has it. It writes nothing.
type callersFiles struct {
	filesys.FileSystem
	conn *isolate.Conn
	// reading is told of each file that is read.
	reading func(path string)
}

func (f callersFiles) ask(q question, path string) (a answer, err error) {
	if err = f.conn.Ask(message{Asks: q, Path: path}, &a); a.Fault != "" {
		err = errors.New(a.Fault)
	}
	return a, err
}

func (f callersFiles) ReadFile(path string) ([]byte, error) {
	f.reading(path)
	a, err := f.ask(asksContent, path)
	return a.Data, err
}

func (f callersFiles) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	a, err := f.ask(asksCleaned, path)
	return a.Dir, a.Name, err
}

func (f callersFiles) Exists(path string) bool {
	a, _ := f.ask(asksExists, path) // A caller that has gone needs no answer.
	return a.Exists
}

func (callersFiles) Create(string) (filesys.File, error) { return nil, errReadOnly }
func (callersFiles) Mkdir(string) error                  { return errReadOnly }
func (callersFiles) MkdirAll(string) error               { return errReadOnly }
func (callersFiles) RemoveAll(string) error              { return errReadOnly }
func (callersFiles) WriteFile(string, []byte) error      { return errReadOnly }
