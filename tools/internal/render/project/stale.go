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
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/source"
)

// Stale has a warning for each package that is behind its entry or its local files.
// Programs that import it still get the old types, and the chart of the lock.
// Verdicts do not depend on it where the files are at hand: see [Project.Renewals].
func (p *Project) Stale() (warnings diag.List) {
	behind := func(pos diag.Position, name, format string, args ...any) {
		warnings.Addf(pos, name, "%s; run weft generate", fmt.Sprintf(format, args...))
	}
	for _, s := range p.Config.Schemas {
		switch locked, ok := p.Lock.Packages[s.Folder()]; {
		case !ok:
			behind(s.written.Pos(), s.Name, "%s has not been generated", s.Folder())
		case locked.Entry != "" && locked.Entry != s.digest():
			behind(s.written.Pos(), s.Name, "the entry has changed since %s was generated", s.Folder())
		case differs(locked.Local, p.schemasDigest(s)):
			behind(s.written.Pos(), s.Name, "its files have changed since %s was generated", s.Folder())
		}
	}
	for _, c := range p.Config.Charts {
		switch locked, ok := p.Lock.Packages[c.Folder()]; {
		case !ok:
			behind(c.written.Pos(), c.Name, "%s has not been generated", c.Folder())
		case !locked.answers(c):
			behind(c.written.Pos(), c.Name, "the entry has changed, but %s still holds %s %s", c.Folder(), locked.Chart, locked.Version)
		case differs(locked.Local, p.chartDigest(c)):
			behind(c.written.Pos(), c.Name, "its values or CRDs have changed since %s was generated", c.Folder())
		}
	}
	return append(warnings, p.staleLibraries()...).Coded(diag.StaleTypes).AsWarnings()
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

// localSources returns the places of those that the checkout has, and whether that is all of them.
func (p *Project) localSources(s Schemas) (paths []string, all bool) {
	for _, text := range s.Sources {
		if _, err := os.Stat(p.path(text)); err == nil && IsLocal(text) {
			paths = append(paths, p.path(text))
		}
	}
	return paths, len(paths) == len(s.Sources)
}

func (p *Project) schemasDigest(s Schemas) string {
	roots, _ := p.localSources(s)
	return definitionsDigest(roots, p.overlay)
}

func definitionsDigest(roots []string, overlay document.Overlay) string {
	named := func(name string) bool { return source.HoldsDocuments(name) && path.Base(name) != ConfigName }
	return filesDigest(roots, overlay, named, MayDefine)
}

// MayDefine reports whether a file with some text can add to a package.
func MayDefine(data []byte) bool {
	return slices.ContainsFunc(schemaMarks, func(mark string) bool { return bytes.Contains(data, []byte(mark)) })
}

// chartDigest leaves out templates, which are read at each render.
func (p *Project) chartDigest(c Chart) string {
	named := func(name string) bool {
		base := path.Base(name)
		return base == "values.yaml" || base == "values.schema.json" || path.Ext(name) == ".tgz" || strings.Contains("/"+name, "/"+crdsDir+"/")
	}
	return filesDigest(p.chartRoots(c), p.overlay, named, func([]byte) bool { return true })
}

// chartRoots returns the place of a local chart, and nothing for a remote one.
func (p *Project) chartRoots(c Chart) []string {
	root := c.path(p)
	if root == "" {
		return nil
	}
	if disk.Exists(root, c.ref().Name, "Chart.yaml") {
		root = filepath.Join(root, c.ref().Name)
	}
	return []string{root}
}

// filesDigest covers the roots that are files, and what both tests pick in those
// that are folders. It is the same in any checkout, whatever its line ends, and
// is empty if no root is there.
func filesDigest(roots []string, overlay document.Overlay, named func(slashed string) bool, holding func(data []byte) bool) string {
	sum, found := digest.Canonical.Digester(), false
	add := func(data []byte) {
		data = bytes.ReplaceAll(data, []byte("\r"), nil)
		fmt.Fprintf(sum.Hash(), "%d %s", len(data), data)
	}
	// Links are followed, as they are when the package is generated.
	linked := map[string]bool{}
	var walk func(root, dir string)
	walk = func(root, dir string) {
		entries, _ := os.ReadDir(filepath.Join(root, dir)) // What cannot be read is left for weft generate to report.
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			file := filepath.Join(root, name)
			isDir := entry.IsDir()
			if entry.Type()&fs.ModeSymlink != 0 {
				target, _ := filepath.EvalSymlinks(file)
				isDir, linked[target] = !linked[target] && disk.IsDir(target), true
			}
			switch {
			case isDir && !strings.HasPrefix(entry.Name(), ".") && !disk.Exists(file, output.RecordName):
				walk(root, name)
			case named(name):
				if data := unsavedFile(overlay, file); data != nil && holding(data) {
					add(data)
				}
			}
		}
	}
	for _, root := range roots {
		if data := unsavedFile(overlay, root); data != nil {
			add(data)
			found = true
		} else if disk.IsDir(root) {
			walk(root, "")
			found = true
		}
	}
	if !found {
		return ""
	}
	return sum.Digest().String()
}

// regularFile returns nil for a folder, and for a pipe, which could be read only once.
func regularFile(path string) []byte {
	if !disk.IsFile(path) {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}

// unsavedFile is [regularFile], unless the overlay has the file.
func unsavedFile(overlay document.Overlay, path string) []byte {
	if text, ok := overlay.Unsaved(path); ok {
		return append([]byte{}, text...)
	}
	return regularFile(path)
}

// LacksModels reports whether a Crossplane project has programs that may import models, and none are written.
func (p *Project) LacksModels() bool {
	return p.Crossplane != nil && p.Crossplane.written() == "" && p.Crossplane.mayImportModels()
}

// LacksPackages reports whether the lock has a package whose folder is not there.
func (p *Project) LacksPackages() bool {
	for folder := range p.Lock.Packages {
		if !disk.IsDir(p.path(folder)) {
			return true
		}
	}
	return false
}
