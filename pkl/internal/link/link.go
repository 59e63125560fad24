// Package link gathers a Pkl program's modules in the host, and serves them to pkl.
//
// Pkl itself then opens no connection, and no file but those of a library that the
// engine carries, so the sandbox, credentials and checksums are each dealt with in
// one place. [Linker.Link] follows a program's
// imports into a [Program], which is kept until one of its files changes. A [Run]
// serves it for one request, with each import changed to name its target outright,
// and each read changed to come back to the host.
//
// An evaluator caches modules and reads by URI. So a module that reads or traces,
// or imports one that does, gets a new URI in each run, as do its reads. The other
// modules can hold nothing of a request, and stay warm. A read or an import that
// the scanner were to miss would be refused by pkl, and never answered from a cache.
package link

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/utils/lru"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
)

// maxPrograms bounds the linked programs that are kept.
const maxPrograms = 128

// A Linker links programs and keeps them. It is safe for concurrent use.
type Linker struct {
	config   engine.Config
	describe Describe

	programs *lru.Cache // Of *Program, by a hash of the request.

	mu        sync.Mutex
	libraries map[string]*project

	userMu sync.Mutex
	user   *userSettings
}

// Describe evaluates a PklProject or the user's settings, and returns what a function of project.pkl says of it.
type Describe func(ctx context.Context, program *Program, req engine.Request, function string) (string, error)

// New returns a linker.
func New(config engine.Config, describe Describe) *Linker {
	return &Linker{config: config, describe: describe, programs: lru.New(maxPrograms), libraries: map[string]*project{}}
}

// A resolver finds things for one program. Each run has a copy of its own.
type resolver struct {
	linker  *Linker
	fetch   fetch.Client
	sandbox *engine.Sandbox
	// roots are the real paths that the sandbox admits.
	roots []string
	// loadingProject admits another PklProject too, since importing one declares a dependency.
	loadingProject bool
	// foreign means that the program is inline or fetched, so that it may declare
	// no project outside roots but those in tree, the download that it came in.
	foreign bool
	tree    string
	// remembers keeps what a PklProject evaluates to in the cache on disk.
	remembers bool
	// standIn serves the engine's settings.pkl in place of pkl's own.
	standIn bool
	// dir is the request's, and unsaved its overlay, by real paths.
	dir     string
	unsaved map[string]string
	// source is the request's, during a run.
	source func(path string)

	user         userSettings
	project      *project
	settings     Settings
	dependencies map[string]dependency
	locals       map[string]*project   // By real folder.
	chosen       map[string]dependency // By series.
	packages     map[string]*pack      // By root, as are pins and failures.
	pins         map[string]string
	failures     map[string]error
	libraries    map[string]place // By name. To ask for one is to check the cache.

	stamps map[string]stamp
	// volatile means that stamps cannot tell whether the program has changed.
	volatile bool
}

func (l *Linker) newResolver(client fetch.Client, sandbox *engine.Sandbox) *resolver {
	return &resolver{
		linker: l, fetch: client, sandbox: sandbox, locals: map[string]*project{}, packages: map[string]*pack{},
		pins: map[string]string{}, failures: map[string]error{}, libraries: map[string]place{}, stamps: map[string]stamp{},
	}
}

func (r *resolver) forRun(client fetch.Client) *resolver {
	c := *r
	c.fetch, c.roots, c.stamps, c.failures, c.libraries = client, slices.Clip(r.roots), nil, map[string]error{}, map[string]place{}
	c.locals, c.packages, c.pins = maps.Clone(r.locals), maps.Clone(r.packages), maps.Clone(r.pins)
	return &c
}

// faultIn returns the error for a fault of a whole file of the program's.
func (r *resolver) faultIn(at place, code diag.Code, format string, args ...any) error {
	return engine.Failed(diag.Diagnostic{Code: code, Pos: diag.Position{File: r.shown(at)}, Message: fmt.Sprintf(format, args...)})
}

func hash(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(part), part) // A hash takes all that it is given.
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

// Link returns the program of a request.
func (l *Linker) Link(ctx context.Context, req engine.Request) (*Program, error) {
	var err error
	if req.Dir, err = filepath.Abs(req.Dir); err != nil {
		return nil, fmt.Errorf("cannot find the current folder: %w", err)
	}
	req.File, req.Project = under(req.Dir, req.File), under(req.Dir, req.Project)
	unsaved := map[string]string{}
	for name, text := range req.Overlay {
		unsaved[disk.Real(name)] = text
	}
	parts := []string{req.Dir, req.File, req.Text, req.URI, req.Project, req.Dependencies, req.Fetch.CacheDir, fmt.Sprint(req.Fetch.Policy)}
	// What one caller's password fetched is not for another caller.
	for _, host := range slices.Sorted(maps.Keys(req.Fetch.Credentials)) {
		parts = append(parts, host, req.Fetch.Credentials[host].Secret())
	}
	key := hash(parts...)
	kept, _ := l.programs.Get(key)
	if program, ok := kept.(*Program); ok && maps.Equal(program.resolver.unsaved, unsaved) && program.current() {
		return program, nil
	}
	l.programs.Remove(key)
	program, err := l.build(ctx, req, unsaved)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, confine.Note(ctx, err)
	}
	if !program.resolver.volatile && len(program.resolver.failures) == 0 {
		l.programs.Add(key, program)
	}
	return program, nil
}

// under returns a path that begins in dir if it is relative. An empty one stays so.
func under(dir, name string) string {
	if name == "" {
		return ""
	}
	return filepath.Clean(disk.Under(dir, name))
}

func (l *Linker) build(ctx context.Context, req engine.Request, unsaved map[string]string) (*Program, error) {
	r := l.newResolver(req.Fetch, l.config.Sandbox)
	r.dir, r.unsaved = req.Dir, unsaved
	entry, err := r.entry(req)
	if err != nil {
		return nil, err
	}
	r.user = l.userSettings(ctx, req.Fetch)
	projectDir, readable := req.Project, []string{req.Project}
	r.tree = fetchedTree(req.Project)
	if entry.scheme == "file" {
		dir := filepath.Dir(entry.file())
		r.tree = fetchedTree(entry.file())
		if projectDir == "" {
			projectDir = r.nearestProject(dir)
		}
		readable = []string{projectDir, dir}
	}
	r.foreign = entry.scheme != "file" || r.tree != ""
	if r.sandbox != nil {
		readable = append(readable, r.sandbox.Read...)
	}
	for _, name := range readable {
		if name != "" {
			r.roots = append(r.roots, disk.Real(under(r.dir, name)))
		}
	}
	if r.dependencies, err = parseDependencies(req.Dependencies); err != nil {
		return nil, err
	}
	if projectDir != "" {
		if r.project, err = r.loadProject(ctx, projectDir); err != nil {
			return nil, err
		}
		r.adopt(r.project)
		added := r.dependencies
		r.settings, r.dependencies = r.project.settings, maps.Clone(r.project.dependencies)
		maps.Copy(r.dependencies, added)
	}
	if r.sandbox != nil && len(r.settings.ModuleReaders)+len(r.settings.ResourceReaders) > 0 {
		at := diag.Position{File: r.shown(filePlace(r.project.join(ProjectFile)))}
		return nil, engine.Refused("external readers", diag.Diagnostic{Code: diag.InvalidValue, Pos: at, Message: "a confined program cannot have external readers, which run other programs"})
	}
	program, err := r.link(ctx, entry, req.Text)
	if err == nil {
		r.fetch = fetch.Client{}
	}
	return program, err
}

func (r *resolver) entry(req engine.Request) (place, error) {
	switch {
	case req.File != "":
		r.watch(req.File)
		if disk.IsDir(req.File) {
			req.File = filepath.Join(req.File, "main.pkl")
		}
		if _, err := os.Stat(req.File); err != nil && !r.isUnsaved(req.File) {
			return place{}, fmt.Errorf("cannot read the program: %w", err)
		}
		return filePlace(req.File), nil
	case req.Text != "":
		return inline, nil
	case req.URI != "":
		return r.absolute(req.URI)
	default:
		return place{}, errors.New("there is no program: give a file, a text or a URI")
	}
}

func (r *resolver) nearestProject(dir string) string {
	for {
		name := filepath.Join(dir, ProjectFile)
		r.watch(name)
		if info, err := os.Stat(name); err == nil && !info.IsDir() || r.isUnsaved(name) {
			return dir
		}
		// A project above the cache is the host's, and no part of a download.
		if filepath.Dir(dir) == dir || dir == r.tree {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// libraryProject returns the project of a library, which never changes.
func (l *Linker) libraryProject(ctx context.Context, dir, cacheDir string) (*project, error) {
	l.mu.Lock()
	p := l.libraries[dir]
	l.mu.Unlock()
	if p != nil {
		return p, nil
	}
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot locate %s: %w", dir, err)
	}
	r := l.newResolver(fetch.Client{CacheDir: cacheDir}, nil)
	if r.remembers = fetchedTree(abs) != ""; !r.remembers { // It may be a project's models.
		r.sandbox, r.roots = l.config.Sandbox, []string{disk.Real(abs)}
	}
	if p, err = r.loadProject(ctx, abs); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.libraries[dir] = p
	return p, nil
}
