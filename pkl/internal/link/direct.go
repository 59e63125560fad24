package link

import (
	"path"
	"strings"
	"unicode/utf8"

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
func (p *Program) leaveToPkl() {
	if p.Fresh {
		return
	}
	direct := map[*module]bool{}
	for _, m := range p.modules {
		if pkg := p.resolver.packages[m.place.root]; m.place.scheme == "package" && pkg != nil && pkg.dir != "" {
			direct[m] = true
		}
	}
	var exclude func(*module)
	exclude = func(m *module) {
		if direct[m] {
			delete(direct, m)
			for _, importer := range m.importers {
				exclude(importer)
			}
		}
	}
	for _, m := range p.modules {
		if direct[m] && !m.needsNoEdit() {
			exclude(m)
		}
	}
	// The module path is one tree, in which two libraries could have a name in common.
	counts, root := map[string]int{}, ""
	for _, m := range p.modules {
		if direct[m] {
			if counts[m.place.root]++; counts[m.place.root] > counts[root] {
				root = m.place.root
			}
		}
	}
	if counts[root] < minDirect {
		return
	}
	// Pkl follows no link there, and decodes names by the locale.
	dir := realPath(p.resolver.packages[root].dir)
	if utf8.RuneCountInString(dir) != len(dir) {
		return
	}
	p.library = dir
	for m := range direct {
		if m.place.root == root {
			m.directURI = "modulepath:" + m.place.path
			p.byURI[m.directURI] = m
		}
	}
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
