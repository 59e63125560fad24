// Package load turns a request into the files of a KCL program: it chooses the
// entries, merges the settings, and follows imports, fetching what they name. It
// does not need the runtime.
package load

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/jail"
	"github.com/weft/weft/kcl/internal/kclmod"
	"github.com/weft/weft/kcl/internal/link"
	"github.com/weft/weft/kcl/internal/watch"
)

// A Program is all that the runtime will read. Its paths are absolute.
type Program struct {
	// Root is the folder of the main package.
	Root    string
	Entries []*File
	// Files has the entries and all that they import.
	Files []*File
	// Packages has the folder of each dependency that is imported.
	Packages map[string]string
	// Roots has the root of every package that a file is in.
	Roots map[string]bool
	// System has the system modules that are imported.
	System map[string]bool
	// ManyRoots means that the entries are not all in the main package, or in the
	// dependencies that they are listed under.
	ManyRoots bool

	// Settings and Arguments are merged from the profile, the settings files and the request.
	Settings  engine.KCLSettings
	Arguments []string

	// Jail is nil unless the program is confined.
	Jail *jail.Jail
	// Seen tells whether loading again would give the same.
	Seen *watch.Set
	// Remote means that a dependency was fetched, or found among earlier downloads.
	Remote bool

	// undeclared has the roots of packages that no kcl.mod names, such as Weft's libraries.
	undeclared map[string]bool
	// unsure is for [link.Program.Unsure].
	unsure bool
}

// A File is a source file.
type File struct {
	link.Source
	Imports []link.Import
	// Missing has the line of each import that leads nowhere.
	Missing map[string]int
	// Hints have the end of the message for each.
	Hints map[string]string
}

type loader struct {
	*Program
	config    engine.Config
	workDir   string
	resolver  *kclmod.Resolver
	withTests bool
	// indexes has the place in Files of each path.
	indexes map[string]int
	// local has the imports that the importer's own package has answered, split at their dots.
	local [][]string
	// applied lists the settings files that have been read.
	applied []string
}

// Load loads the program at req.File, but takes no notice of req.Arguments.
// req.Dir must be absolute. With tests, the entries are all files of the folder,
// whatever its settings list. Errors are for [Explain].
func Load(ctx context.Context, config engine.Config, req engine.Request, withTests bool) (*Program, error) {
	p := &Program{Packages: map[string]string{}, Roots: map[string]bool{}, System: map[string]bool{}, Seen: watch.Over(req.Overlay), undeclared: map[string]bool{}}
	l := &loader{Program: p, config: config, workDir: req.Dir, withTests: withTests, indexes: map[string]int{}}
	target := absolute(req.Dir, req.File)
	if _, err := os.Stat(target); err != nil && !p.Seen.IsFile(target) && !p.Seen.IsDir(target) {
		return nil, fmt.Errorf("cannot read the program: %w", err)
	}
	dir := target
	if !p.Seen.IsDir(target) {
		dir = filepath.Dir(target)
	}
	p.Root = kclmod.FindRoot(p.Seen, dir)
	p.Roots[p.Root] = true
	if config.Sandbox != nil {
		p.Jail = &jail.Jail{}
		p.Jail.Allow(p.Root)
		for _, path := range config.Sandbox.Read {
			p.Jail.Allow(absolute(req.Dir, path))
		}
	}
	l.resolver = &kclmod.Resolver{Files: p.Seen, Fetch: req.Fetch, Jail: p.Jail}
	manifest, err := l.resolver.Open(p.Root, req.Dependencies, req.Dir)
	if err != nil {
		return nil, err
	}
	entries, err := l.configure(ctx, target, manifest.Profile, req.KCL)
	if err != nil {
		return nil, err
	}
	if withTests {
		entries = []entry{{path: dir}}
	}
	// The runtime needs an entry of the main package, so without one a dependency takes its place.
	borrowed := !slices.ContainsFunc(entries, func(e entry) bool { return e.pkg == "" })
	for _, e := range entries {
		if borrowed {
			e.pkg = ""
		}
		if err := l.addEntry(e); err != nil {
			return nil, err
		}
	}
	if len(p.Entries) == 0 {
		return nil, fmt.Errorf("%s has no .k file, and no kcl.yaml or kcl.mod that lists entries", req.File)
	}
	if err := l.follow(ctx); err != nil {
		return nil, err
	}
	p.Remote = l.resolver.Remote
	return p, nil
}

func (l *loader) addEntry(e entry) error {
	if _, err := l.Jail.Check(e.path); err != nil {
		return err
	}
	paths := []string{e.path}
	if l.Seen.IsDir(e.path) {
		var err error
		if paths, err = l.Seen.Sources(e.path, l.withTests); err != nil {
			return fmt.Errorf("cannot read the program: %w", err)
		}
	}
	for _, path := range paths {
		if _, known := l.indexes[path]; known {
			continue
		}
		root := kclmod.FindRoot(l.Seen, filepath.Dir(path))
		if !l.Seen.IsFile(filepath.Join(root, kclmod.FileName)) {
			root = l.Root
		}
		if err := l.add(path, root); err != nil {
			return err
		}
		l.Files[l.indexes[path]].Package = e.pkg
		l.Entries, l.ManyRoots = slices.Clip(l.Files), l.ManyRoots || root != cmp.Or(l.Packages[e.pkg], l.Root)
	}
	return nil
}

func (l *loader) add(path, root string) error {
	if i, known := l.indexes[path]; known {
		l.unsure = l.unsure || l.Files[i].Root != root
		return nil
	}
	text, err := l.read(path)
	if err != nil {
		return err
	}
	if !utf8.ValidString(text) {
		return diag.Diagnostic{Code: diag.CompileError, Pos: diag.Position{File: path}, Message: "a KCL file must be saved as UTF-8"}
	}
	// The runtime would take it for one line, which may be a comment.
	if strings.Contains(text, "\r") && !strings.Contains(text, "\n") {
		return diag.Diagnostic{Code: diag.CompileError, Pos: diag.Position{File: path}, Message: "its lines end in CR alone; save it with LF or CRLF"}
	}
	text = strings.TrimPrefix(text, document.BOM)
	file := &File{Source: link.Source{Path: path, Text: text, Root: root, Targets: map[string][]int{}}, Imports: link.Imports(text), Missing: map[string]int{}, Hints: map[string]string{}}
	l.indexes[path], l.Files, l.Roots[root] = len(l.Files), append(l.Files, file), true
	return nil
}

func (l *loader) read(path string) (string, error) {
	if _, err := l.Jail.Check(path); err != nil {
		return "", err
	}
	text, err := l.Seen.Read(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the program: %w", err)
	}
	return text, nil
}

// Graph returns a copy of the files and their imports, for the link step.
func (p *Program) Graph() link.Program {
	files := make([]link.Source, len(p.Files))
	for i, file := range p.Files {
		files[i] = file.Source
	}
	return link.Program{Files: files, Entries: files[:len(p.Entries)], Packages: maps.Clone(p.Packages), Unsure: p.unsure}
}

// Digest covers the text and the settings, and not where the packages are.
func (p *Program) Digest() string {
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%#v %q %d", p.Settings, p.Arguments, len(p.Entries)) // A hash takes every write.
	for _, file := range p.Files {
		_, _ = fmt.Fprintf(hash, "\n%q %q %d\n%s", file.Package, strings.TrimPrefix(file.Path, file.Root), len(file.Text), file.Text)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func absolute(base, path string) string { return filepath.Clean(disk.Under(base, path)) }
