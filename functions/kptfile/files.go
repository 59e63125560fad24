package kptfile

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/output"
)

// Files maps paths, relative to a package and with slashes, to content that is never nil.
type Files map[string][]byte

// ReadDir reads the files of a package that a render needs, or with all set
// every file, after undoing a write that was killed there. It follows no
// symbolic link, and refuses one that stands for resources outside the package.
func ReadDir(dir string, all bool) (Files, error) { return readDir(dir, all, true) }

// ReadUnsaved is [ReadDir] for a render with unsaved text. It changes nothing on the disk.
func ReadUnsaved(dir string, overlay document.Overlay) (Files, error) {
	files, err := readFiles(dir, false)
	if err != nil {
		return nil, err
	}
	for file, text := range overlay {
		// A link is not followed, though its text is open.
		info, err := os.Lstat(file)
		if err == nil && !info.Mode().IsRegular() {
			continue
		}
		name, err := filepath.Rel(disk.Real(dir), disk.Real(file))
		if err != nil || !filepath.IsLocal(name) {
			continue
		}
		if name = filepath.ToSlash(name); isRendered(name) && !slices.ContainsFunc(strings.Split(name, "/"), output.IsReserved) {
			files[name] = append([]byte{}, text...)
		}
	}
	return files, nil
}

func isRendered(name string) bool { return IsResourceFile(name) || path.Base(name) == ignoreName }

func readDir(dir string, all, isPackage bool) (Files, error) {
	if _, err := filepath.EvalSymlinks(dir); err != nil {
		return nil, fmt.Errorf("cannot read the package: %w", err)
	}
	if err := output.Recover(dir); err != nil {
		return nil, err
	}
	if _, err := os.Lstat(filepath.Join(dir, Name)); err != nil && isPackage {
		return nil, fmt.Errorf("%s is not a package: it has no Kptfile", dir)
	}
	return readFiles(dir, all)
}

func readFiles(dir string, all bool) (Files, error) {
	resolved, err := filepath.EvalSymlinks(dir)
	if err == nil {
		resolved, err = filepath.Abs(resolved)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the package: %w", err)
	}
	files, links, err := Walk(resolved, func(name string, _ fs.FileMode) bool { return all || isRendered(name) })
	if err != nil {
		return nil, fmt.Errorf("cannot read the package %s: %w", dir, err)
	}
	hidden := files.ignorer()
	for _, name := range links {
		target, err := filepath.EvalSymlinks(filepath.Join(resolved, name))
		if IsResourceFile(name) && !hidden(name) && (err != nil || !strings.HasPrefix(target, resolved+string(filepath.Separator))) {
			return nil, fmt.Errorf("%s is a symbolic link that leads outside the package; copy the file in, or list it in %s", filepath.Join(dir, name), ignoreName)
		}
	}
	return files, nil
}

// Walk reads the regular files below a folder that are wanted, and names its symbolic links.
func Walk(dir string, wanted func(name string, mode fs.FileMode) bool) (files Files, links []string, err error) {
	files = Files{}
	fsys, size := os.DirFS(dir), int64(0)
	err = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != "." && output.IsReserved(entry.Name()):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type()&fs.ModeSymlink != 0:
			links = append(links, name)
		case entry.Type().IsRegular():
			info, err := entry.Info()
			if err != nil || !wanted(name, info.Mode()) {
				return err
			}
			if size += info.Size(); size > document.MaxBytes {
				return fmt.Errorf("with %s it is %w", name, document.ErrTooLarge)
			}
			files[name], err = fs.ReadFile(fsys, name)
			return err
		}
		return nil
	})
	return files, links, err
}

// IsResourceFile reports whether kpt reads resources from a file of this name.
func IsResourceFile(name string) bool {
	return path.Base(name) == Name || slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
}

// Names returns the paths in the order of a walk.
func (f Files) Names() []string {
	return slices.SortedFunc(maps.Keys(f), func(a, b string) int {
		return strings.Compare(strings.ReplaceAll(a, "/", "\x00"), strings.ReplaceAll(b, "/", "\x00"))
	})
}

// Edits returns what turns f into after, for [output.Apply].
func (f Files) Edits(after Files) []output.Edit {
	var edits []output.Edit
	for _, name := range f.Names() {
		if after[name] == nil {
			edits = append(edits, output.Edit{Path: name, Old: f[name]})
		}
	}
	for _, name := range after.Names() {
		if f[name] == nil || !bytes.Equal(f[name], after[name]) {
			edits = append(edits, output.Edit{Path: name, Old: f[name], New: after[name]})
		}
	}
	return edits
}
