package kptfile

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/output"
)

// ReadFolder reads a folder that need not be a package, or one file, as [ReadDir]
// reads a package. The tree is flat: its root owns every file, and has no Kptfile,
// since those are resources like any other.
func ReadFolder(name string, all bool) (*Tree, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, unopened(name, err)
	}
	if !info.IsDir() {
		return readAlone(name)
	}
	files, err := readDir(name, all, false)
	if err != nil {
		return nil, err
	}
	t, hidden := NewFolder(name), files.ignorer()
	t.Files = files
	var problems diag.List
	for _, file := range files.Names() {
		if IsResourceFile(file) && !hidden(file) {
			problems = append(problems, t.Add(file, files[file])...)
		}
	}
	return t, problems.Err()
}

func readAlone(name string) (*Tree, error) {
	if !IsResourceFile(filepath.ToSlash(name)) {
		return nil, fmt.Errorf("%s is neither a folder nor a file that ends in .yaml, .yml or .json", name)
	}
	name, err := filepath.EvalSymlinks(name)
	if err != nil {
		return nil, err
	}
	t := NewFolder(filepath.Dir(name))
	if err := output.Recover(t.Dir); err != nil {
		return nil, err
	}
	data, err := document.ReadFile(name)
	if err != nil {
		return nil, unopened(name, err)
	}
	return t, t.Add(filepath.Base(name), data).Err()
}

// ReadConfig reads a file of any name that holds the config of a function.
func ReadConfig(name string) (*krm.Stream, []byte, error) {
	data, err := document.ReadFile(name)
	if err != nil {
		return nil, nil, unopened(name, err)
	}
	stream, err := krm.ReadFile(name, data)
	if err != nil {
		return nil, nil, err
	}
	if stream.Len() != 1 {
		return nil, nil, fmt.Errorf("%s must hold one config, not %d", name, stream.Len())
	}
	return stream, data, nil
}

func unopened(name string, err error) error {
	return fmt.Errorf("cannot read %s: %w", name, disk.Cause(err))
}

// NewFolder returns a flat tree without files.
func NewFolder(dir string) *Tree {
	return &Tree{Dir: dir, Files: Files{}, Root: &Package{Path: "."}, Streams: map[string]*krm.Stream{}}
}

// Add parses a file into a flat tree that is still being built.
func (t *Tree) Add(name string, data []byte) diag.List {
	stream, err := krm.ReadAnyFile(filepath.Join(t.Dir, filepath.FromSlash(name)), data)
	if err != nil {
		return diag.Of(err)
	}
	t.Files[name], t.Streams[name], t.Root.Names = data, stream, append(t.Root.Names, name)
	return nil
}
