package project

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/source"
)

// Stale has a warning for each package that is behind its entry or its local files.
// Programs that import it still get the old types, and the chart of the lock.
func (p *Project) Stale() (warnings diag.List) {
	behind := func(pos diag.Position, name, format string, args ...any) {
		warnings.Addf(pos, name, "%s; run weft generate", fmt.Sprintf(format, args...))
	}
	for _, s := range p.Config.Schemas {
		switch locked, ok := p.Lock.Packages[s.Folder()]; {
		case !ok:
			behind(s.pos, s.Name, "%s has not been generated", s.Folder())
		case locked.Entry != "" && locked.Entry != s.digest():
			behind(s.pos, s.Name, "the entry has changed since %s was generated", s.Folder())
		case differs(locked.Local, p.schemasDigest(s)):
			behind(s.pos, s.Name, "its files have changed since %s was generated", s.Folder())
		}
	}
	for _, c := range p.Config.Charts {
		switch locked, ok := p.Lock.Packages[c.Folder()]; {
		case !ok:
			behind(c.pos, c.Name, "%s has not been generated", c.Folder())
		case !locked.answers(c):
			behind(c.pos, c.Name, "the entry has changed, but %s still holds %s %s", c.Folder(), locked.Chart, locked.Version)
		case differs(locked.Local, p.chartDigest(c)):
			behind(c.pos, c.Name, "its values or CRDs have changed since %s was generated", c.Folder())
		}
	}
	return warnings
}

// differs lets a checkout do without the sources of its packages.
func differs(locked, now string) bool { return locked != "" && now != "" && locked != now }

// digest covers the fields that decide what the package holds.
func (s Schemas) digest() string {
	var sources []string
	for _, text := range s.Sources {
		sources = append(sources, WithoutCredentials(text))
	}
	return digest.FromString(fmt.Sprintf("%q %q %q", sources, s.Include, s.Language)).String()
}

// schemaMarks are texts of which a file that adds to a package holds one.
var schemaMarks = []string{source.DefinitionMark, "openapi", "swagger", "$schema", "$defs", "definitions", "weft.dev/"}

func (p *Project) schemasDigest(s Schemas) string {
	var roots []string
	for _, text := range s.Sources {
		if IsLocal(text) {
			roots = append(roots, p.path(text))
		}
	}
	named := func(name string) bool {
		return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) && path.Base(name) != ConfigName
	}
	return filesDigest(roots, named, func(data []byte) bool {
		return slices.ContainsFunc(schemaMarks, func(mark string) bool { return bytes.Contains(data, []byte(mark)) })
	})
}

// chartDigest leaves out templates, which are read at each render.
func (p *Project) chartDigest(c Chart) string {
	if !IsLocal(c.Repository) {
		return ""
	}
	root := p.path(c.Repository)
	if exists(root, c.ref().Name, "Chart.yaml") {
		root = filepath.Join(root, c.ref().Name)
	}
	named := func(name string) bool {
		base := path.Base(name)
		return base == "values.yaml" || base == "values.schema.json" || path.Ext(name) == ".tgz" || strings.Contains("/"+name, "/"+crdsDir+"/")
	}
	return filesDigest([]string{root}, named, func([]byte) bool { return true })
}

// filesDigest covers the roots that are files, and what both tests pick in those
// that are folders. It is the same in any checkout, whatever its line ends, and
// is empty if there is no such file.
func filesDigest(roots []string, named func(slashed string) bool, holding func(data []byte) bool) string {
	sum, found := digest.Canonical.Digester(), false
	add := func(data []byte) {
		data, found = bytes.ReplaceAll(data, []byte("\r"), nil), true
		fmt.Fprintf(sum.Hash(), "%d %s", len(data), data)
	}
	for _, root := range roots {
		if data := regularFile(root); data != nil {
			add(data)
			continue
		}
		// What cannot be read is left for weft generate to report.
		_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, _ error) error {
			switch file := filepath.Join(root, filepath.FromSlash(name)); {
			case name == ".":
			case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || exists(file, output.RecordName)):
				return fs.SkipDir
			case named(name):
				if data := regularFile(file); data != nil && holding(data) {
					add(data)
				}
			}
			return nil
		})
	}
	if !found {
		return ""
	}
	return sum.Digest().String()
}

// regularFile returns nil for a folder, and for a pipe, which could be read only once.
func regularFile(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}
