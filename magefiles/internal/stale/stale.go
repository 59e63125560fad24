// Package stale finds generated files that are out of date. It runs the
// generators on a copy of the checkout, so it needs neither git nor a clean
// tree, and changes nothing.
package stale

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Find calls generate on a copy of root, and returns one sorted line for each
// file that it created, changed or removed. Paths in skip, which are relative
// to root and use slashes, are neither copied nor compared.
func Find(root string, skip []string, generate func(dir string) error) ([]string, error) {
	// Go's build cache goes by a package's folder, so the copy has the same one each time, unless that is taken.
	dir := filepath.Join(os.TempDir(), "weft-generate")
	err := os.Mkdir(dir, 0o700)
	if err != nil {
		dir, err = os.MkdirTemp("", "weft-generate-")
	}
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, filteredFS{os.DirFS(root), skip}); err != nil {
		return nil, fmt.Errorf("cannot copy the checkout: %w", err)
	}
	copied := filteredFS{os.DirFS(dir), skip}
	before, err := digests(copied)
	if err != nil {
		return nil, err
	}
	if err := generate(dir); err != nil {
		return nil, err
	}
	after, err := digests(copied)
	if err != nil {
		return nil, err
	}

	var lines []string
	for name, digest := range after {
		switch old, ok := before[name]; {
		case !ok:
			lines = append(lines, name+": missing")
		case old != digest:
			lines = append(lines, name+": out of date")
		}
		delete(before, name)
	}
	for name := range before {
		lines = append(lines, name+": no longer generated")
	}
	slices.Sort(lines)
	return lines, nil
}

func digests(fsys fs.FS) (map[string][sha256.Size]byte, error) {
	sums := map[string][sha256.Size]byte{}
	err := fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		sums[name] = sha256.Sum256(data)
		return err
	})
	return sums, err
}

// A filteredFS leaves some paths out of its listings.
type filteredFS struct {
	fs.FS
	skip []string
}

func (f filteredFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(f.FS, name)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return slices.Contains(f.skip, filepath.ToSlash(filepath.Join(name, e.Name())))
	}), err
}

func (f filteredFS) ReadLink(name string) (string, error)   { return fs.ReadLink(f.FS, name) }
func (f filteredFS) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(f.FS, name) }
