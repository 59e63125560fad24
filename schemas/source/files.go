package source

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/await"
	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/archive"
)

// path resolves a file or a folder. One that the user names is read whatever
// its name, and may be a pipe.
func (r *resolver) path(ctx context.Context, name string) {
	if name == "" {
		r.problems.Addf(diag.Position{}, "", "a source cannot be empty")
		return
	}
	info, err := os.Stat(name)
	switch {
	case err != nil:
		r.problems = append(r.problems, unreadable(name, err))
	case !info.IsDir() && !info.Mode().IsRegular() && confine.Is(ctx):
		r.problems.Addf(diag.Position{File: name}, "", "cannot read: it is not a regular file")
	case info.IsDir():
		r.folder(ctx, name, realPath(name))
	default:
		r.file(name, realPath(name), info.Mode().IsRegular())
	}
}

// folder walks a tree in the order of its names. It follows links, and visits
// each real folder once, so a loop of links ends.
func (r *resolver) folder(ctx context.Context, name, resolved string) {
	if ctx.Err() != nil || !r.visit(resolved) {
		return
	}
	entries, err := os.ReadDir(name)
	if err != nil {
		r.problems = append(r.problems, unreadable(name, err))
	}
	for _, entry := range entries {
		// Hidden files are editors' locks, macOS's ._ companions and tools' settings.
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		child, target, mode := join(name, entry.Name()), filepath.Join(resolved, entry.Name()), entry.Type()
		if mode&fs.ModeSymlink != 0 {
			info, err := os.Stat(child)
			if err != nil {
				if HoldsDocuments(child) {
					r.problems = append(r.problems, unreadable(child, err))
				}
				continue
			}
			target, mode = realPath(child), info.Mode()
		}
		if mode.IsDir() {
			r.folder(ctx, child, target)
		} else if mode.IsRegular() && (HoldsDocuments(child) || r.opts.packages && entry.Name() == archive.FileName) {
			r.file(child, target, true)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(r.opts.Overlay)) {
		if base := filepath.Base(file); filepath.Dir(file) == resolved && HoldsDocuments(file) && base[0] != '.' && !disk.Exists(file) {
			r.file(join(name, base), file, true)
		}
	}
}

// join is [filepath.Join], except that it keeps a "..", which after a link does
// not lead where the text suggests.
func join(folder, name string) string {
	if strings.Contains(folder, "..") {
		return strings.TrimSuffix(folder, string(filepath.Separator)) + string(filepath.Separator) + name
	}
	return filepath.Join(folder, name)
}

func (r *resolver) file(name, resolved string, regular bool) {
	if r.visit(resolved) {
		r.inputs = append(r.inputs, Input{name: name, regular: regular, sibling: localSibling, read: func(ctx context.Context) ([]byte, error) {
			return await.Result(ctx, func() ([]byte, error) { return document.ReadFile(name) })
		}})
	}
}

// visit reports whether a real path is met for the first time.
func (r *resolver) visit(resolved string) bool {
	first := !r.visited[resolved]
	r.visited[resolved] = true
	return first
}

// realPath returns one name for all the names of a file, as far as it can.
func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	return name
}

// HoldsDocuments reports whether a name is that of a YAML or JSON file, in any case.
func HoldsDocuments(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}
