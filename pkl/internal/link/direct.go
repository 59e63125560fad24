package link

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/pkl/internal/scan"
)

// minDirect is how many modules repay pkl for listing a library's folder.
const minDirect = 32

// isPlain reports whether a path is the same as a URI and as a file's name everywhere.
func isPlain(name string) bool {
	return strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-") == ""
}

// leaveToPkl has pkl read the modules of one library itself, from its module path.
//
// To serve a module takes a round trip, which costs more than to parse it, and a
// Deployment needs over a hundred. A library is trusted and never changes, so this
// is safe for those of its modules that need no edit and import only their like.
func (p *Program) leaveToPkl(ctx context.Context) {
	if p.Fresh {
		return
	}
	served := p.withImporters(func(m *module) bool {
		pkg := p.resolver.packages[m.place.root]
		return m.place.scheme != "package" || pkg == nil || pkg.dir == "" || !m.needsNoEdit()
	})
	// The module path is one tree, in which two libraries could have a name in common.
	direct, root := map[string][]*module{}, ""
	for _, m := range p.modules {
		if at := m.place.root; !served[m.index] {
			if direct[at] = append(direct[at], m); len(direct[at]) > len(direct[root]) {
				root = at
			}
		}
	}
	if len(direct[root]) < minDirect {
		return
	}
	// Pkl follows no link there, and decodes names by the locale.
	library := disk.Real(p.resolver.packages[root].dir)
	mark := filepath.Join(library, ProjectFile)
	// Where a library is not in the cache, as in an image, the cache may not outlast the run.
	if fetchedTree(library) != "" {
		if name, err := p.resolver.archive(ctx, library, direct[root]); err == nil {
			library, mark = name, name
		}
	}
	if utf8.RuneCountInString(library) != len(library) {
		return
	}
	p.library, p.libraryMark = library, mark
	for _, m := range direct[root] {
		m.directURI = "modulepath:" + m.place.path
		p.byURI[m.directURI] = m
	}
}

// archive returns a file in the cache with some of a library's modules. To list the whole library takes pkl a tenth of a cold run.
func (r *resolver) archive(ctx context.Context, dir string, modules []*module) (string, error) {
	const name = "modules.zip"
	store, err := r.fetch.Cache()
	if err != nil {
		return "", err
	}
	parts := []string{dir}
	for _, m := range modules {
		parts = append(parts, m.place.path)
	}
	tree, err := store.Tree(ctx, "pkl modules "+hash(parts...), func(tree string) error {
		var data bytes.Buffer
		w := zip.NewWriter(&data)
		for _, m := range modules {
			f, _ := w.CreateHeader(&zip.FileHeader{Name: m.place.path[1:]}) // The name is short, and a buffer takes every write.
			_, _ = io.WriteString(f, m.text)
		}
		return errors.Join(w.Close(), os.WriteFile(filepath.Join(tree, name), data.Bytes(), 0o644))
	})
	return disk.Real(filepath.Join(tree, name)), err
}

// needsNoEdit reports whether a module holds nothing of a request, and imports only by paths within its package.
func (m *module) needsNoEdit() bool {
	if m.err != nil || m.perRun || !isPlain(m.place.path) {
		return false
	}
	for _, u := range m.uses {
		if u.Kind == scan.Read {
			continue
		}
		if u.Kind != scan.Import || strings.HasPrefix(u.Target, "/") || !isPlain(u.Target) ||
			"/"+path.Join(path.Dir(m.place.path[1:]), u.Target) != u.targets[0].place.path {
			return false
		}
	}
	return true
}
