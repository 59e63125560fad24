package load

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/kclmod"
	"github.com/weft/weft/kcl/internal/link"
)

// follow adds all that the files import. An import that leads nowhere is left for
// the runtime to report.
func (l *loader) follow(ctx context.Context) error {
	var failed kclmod.Error
	for i := 0; i < len(l.Files); i++ { // The list grows.
		file := l.Files[i]
		for _, in := range file.Imports {
			if link.IsSystem(in.Path) {
				l.System[in.Path] = true
				continue
			}
			members, err := l.resolve(ctx, file, in.Path)
			if file.Targets[in.Path] = members; members == nil {
				file.Missing[in.Path], file.Hints[in.Path] = in.Line, l.hint(file, in.Path)
				if strings.HasPrefix(in.Path, engine.Models+".") && l.Packages[engine.Models] != "" {
					file.Absent = append(file.Absent, in.Path)
				}
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if err != nil {
				addImport(&failed, diag.Position{File: file.Path, Line: in.Line, Column: 1}, in.Path, err)
			}
		}
	}
	if failed.List != nil {
		return &failed
	}
	// The runtime refuses an import that both a package and a dependency have.
	for _, names := range l.local {
		if dir := l.Packages[names[0]]; dir != "" {
			path := filepath.Join(dir, filepath.Join(names[1:]...))
			l.unsure = l.unsure || l.Seen.IsDir(path) || l.Seen.IsFile(path+".k")
		}
	}
	return nil
}

// resolve returns the indexes of the files that an import names, or nil if it leads nowhere.
func (l *loader) resolve(ctx context.Context, from *File, path string) ([]int, error) {
	rest := strings.TrimLeft(path, ".")
	names := strings.Split(rest, ".")
	if dots := len(path) - len(rest); dots > 0 {
		dir := filepath.Join(filepath.Dir(from.Path), strings.Repeat("../", dots-1))
		l.unsure = l.unsure || len(dir) < len(from.Root)
		return l.addPackage(dir, names, from.Root)
	}
	if members, err := l.addPackage(from.Root, names, from.Root); members != nil || err != nil {
		l.local = append(l.local, names)
		return members, err
	}
	// A folder within a package may have a manifest of its own.
	if nested := kclmod.FindRoot(l.Seen, filepath.Dir(from.Path)); len(nested) > len(from.Root) && l.Seen.IsFile(filepath.Join(nested, kclmod.FileName)) {
		if members, err := l.addPackage(nested, names, nested); members != nil || err != nil {
			l.unsure = true
			return members, err
		}
	}
	dir, err := l.external(ctx, names[0])
	if dir == "" || err != nil {
		return nil, err
	}
	return l.addPackage(dir, names[1:], dir)
}

// hint offers a near miss for an import that leads nowhere.
func (l *loader) hint(from *File, path string) string {
	rest := strings.TrimLeft(path, ".")
	dir, names := from.Root, strings.Split(rest, ".")
	if dots := len(path) - len(rest); dots > 0 {
		dir = filepath.Join(filepath.Dir(from.Path), strings.Repeat("../", dots-1))
	} else if l.Packages[names[0]] != "" {
		dir, names = l.Packages[names[0]], names[1:]
	}
	return disk.Hint(filepath.Join(dir, filepath.Join(names...)), ".k", func(dir string) bool {
		_, err := l.Jail.Check(dir)
		return err == nil
	})
}

// external returns the folder of a dependency or a library, or "".
func (l *loader) external(ctx context.Context, name string) (string, error) {
	if dir := l.Packages[name]; dir != "" {
		return dir, nil
	}
	dir, err := l.resolver.Find(ctx, name)
	if dir == "" && err == nil {
		library := l.config.Libraries[name]
		carried := library != nil && !l.Seen.IsDir(filepath.Join(l.Root, name))
		if dir, err = l.resolver.Search(ctx, name, carried); dir == "" && err == nil && carried {
			if dir, err = library(ctx); err == nil {
				err = l.resolver.Adopt(dir)
			} else {
				err = kclmod.UnavailableError{Err: err}
			}
			l.undeclared[dir] = true
		}
	}
	if dir == "" || err != nil {
		return "", err
	}
	l.Packages[name], l.Roots[dir] = dir, true
	l.unsure = l.unsure || !l.Seen.IsFile(filepath.Join(dir, kclmod.FileName))
	return dir, nil
}

// addPackage adds the folder, or else the file, that names lead to from dir.
func (l *loader) addPackage(dir string, names []string, root string) ([]int, error) {
	path := filepath.Join(dir, filepath.Join(names...))
	paths, isFile := []string{path + ".k"}, len(names) > 0 && l.Seen.IsFile(path+".k")
	switch {
	case l.Seen.IsDir(path):
		_, err := l.Jail.Check(path)
		if err == nil {
			paths, err = l.Seen.Sources(path, false)
		}
		if err != nil {
			return nil, err
		}
		l.unsure = l.unsure || isFile
	case isFile:
		l.unsure = l.unsure || l.Seen.IsFile(path)
	default:
		return nil, nil
	}
	members := []int{}
	for _, path := range paths {
		if err := l.add(path, root); err != nil {
			return nil, err
		}
		members = append(members, l.indexes[path])
	}
	return members, nil
}
