package output

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
)

// checkFiles reports every path that could not be written whatever dir holds.
func checkFiles(dir string, files []File) error {
	var problems diag.List
	pos := diag.Position{File: dir}
	seen := make(map[string]bool, len(files))
	for _, f := range files {
		if err := checkPath(f.Path); err != nil {
			problems.Addf(pos, "", "cannot write %q: %v", f.Path, err)
			continue
		}
		if seen[f.Path] {
			problems.Addf(pos, "", "cannot write %q twice", f.Path)
		}
		seen[f.Path] = true
	}
	for name := range seen {
		for _, parent := range parents(name) {
			if seen[parent] {
				problems.Addf(pos, "", "cannot write %q as both a file and a folder", parent)
			}
		}
	}
	return problems.Err()
}

// checkPath says why name cannot be a generated file's path. It also guards
// the record and the journal, which may come from someone else's repository.
func checkPath(name string) error {
	if _, err := filepath.Localize(name); err != nil || name == "." || strings.Contains(name, `\`) {
		return errors.New("not a plain relative path inside the folder")
	}
	if strings.ContainsFunc(name, unicode.IsControl) {
		return errors.New("the path holds a control character")
	}
	for elem := range strings.SplitSeq(name, "/") {
		if lower := strings.ToLower(strings.ToUpper(elem)); IsReserved(lower) {
			return fmt.Errorf("the name %s is reserved", lower)
		}
	}
	return nil
}

// parents returns the folders that lead to name, outermost first.
func parents(name string) []string {
	var dirs []string
	for i, c := range name {
		if c == '/' {
			dirs = append(dirs, name[:i])
		}
	}
	return dirs
}

// inspect returns what is at name, or nil if nothing is. If a file or a link
// stands where one of name's folders should be, it returns that instead, and
// at says where.
func inspect(root *os.Root, name string) (at string, info fs.FileInfo, err error) {
	for _, at = range append(parents(name), name) {
		if info, err = lstat(root, at); info == nil || !info.IsDir() {
			break
		}
	}
	return at, info, err
}

// lstat returns what is at name, or nil if nothing is.
func lstat(root *os.Root, name string) (fs.FileInfo, error) {
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return info, failure(root, "read", name, err)
}

// display returns name as the user would type it.
func display(root *os.Root, name string) string {
	return filepath.Join(root.Name(), filepath.FromSlash(name))
}

// failure words err in terms of the user's file, not the staged one.
func failure(root *os.Root, verb, name string, err error) error {
	return cannot(verb, display(root, name), err)
}

// cannot words a failure to do something to a path. It is nil if err is.
func cannot(verb, path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s %s: %w", verb, path, disk.Cause(err))
}
