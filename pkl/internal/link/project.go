package link

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/pkl/internal/driver"
)

// ProjectFile makes its folder a project.
const ProjectFile = "PklProject"

const lockFile = ProjectFile + ".deps.json"

// Settings are a project's evaluatorSettings.
type Settings struct {
	Properties       map[string]string          `json:"externalProperties"`
	Env              map[string]string          `json:"env"`
	AllowedModules   []string                   `json:"allowedModules"`
	AllowedResources []string                   `json:"allowedResources"`
	ModulePath       []string                   `json:"modulePath"`
	ModuleCacheDir   string                     `json:"moduleCacheDir"`
	RootDir          string                     `json:"rootDir"`
	TimeoutSeconds   int64                      `json:"timeout"`
	HTTP             HTTP                       `json:"http"`
	ModuleReaders    map[string]driver.External `json:"externalModuleReaders"`
	ResourceReaders  map[string]driver.External `json:"externalResourceReaders"`
}

type project struct {
	dir, version string
	dependencies map[string]dependency
	settings     Settings
}

// join resolves a path in the project's settings.
func (p *project) join(name string) string { return under(p.dir, cmp.Or(name, ".")) }

// described is what project.pkl says of a project or of a remote dependency.
type described struct {
	declared
	File         string               `json:"file"`
	Dependencies map[string]described `json:"dependencies"`
	Settings     Settings             `json:"settings"`
}

// loadProject evaluates a PklProject, within the sandbox if there is one.
func (r *resolver) loadProject(ctx context.Context, dir string) (*project, error) {
	own := r.linker.newResolver(r.fetch, r.sandbox)
	own.loadingProject, own.roots, own.stamps = true, r.roots, r.stamps
	own.foreign, own.tree, own.user, own.dir, own.unsaved = r.foreign, r.tree, r.user, r.dir, r.unsaved
	program, err := own.link(ctx, filePlace(filepath.Join(dir, ProjectFile)), "")
	if err != nil {
		return nil, err
	}
	r.volatile = r.volatile || own.volatile || !program.Pure
	program.Fresh = true // A project finds its folder from its own URI.
	text, err := r.describe(ctx, program)
	if err != nil && slices.ContainsFunc(program.modules, func(m *module) bool { return setsHeaders().MatchString(m.text) }) {
		err = withoutValues(program.Name(), err)
	}
	if err != nil {
		return nil, err
	}
	var d described
	if err := json.Unmarshal([]byte(text), &d); err != nil {
		return nil, fmt.Errorf("cannot read the project in %s: %w", dir, err)
	}
	dep, err := own.declare(d, program)
	if err != nil {
		return nil, r.faultIn(program.modules[0].place, diag.InvalidValue, "%v", err)
	}
	return dep.local, nil
}

// describe evaluates a project. That takes an evaluator of its own, which would
// be much of a cold run, so the answer for a library is kept beside the library.
func (r *resolver) describe(ctx context.Context, program *Program) (string, error) {
	store, err := r.fetch.Cache()
	if err != nil || !r.remembers || !program.Pure {
		return r.linker.describe(ctx, program, engine.Request{Dir: r.dir, Fetch: r.fetch}, "projectOf")
	}
	const name = "project.json"
	key := "pkl project 2 " + program.Digest
	if dir, ok := store.FindTree(key); ok {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil && json.Valid(data) {
			return string(data), nil
		}
	}
	text, err := r.linker.describe(ctx, program, engine.Request{Dir: r.dir, Fetch: r.fetch}, "projectOf")
	if err == nil {
		// A cache that cannot be written only costs time.
		_, _ = store.Tree(ctx, key, func(dir string) error { return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644) })
	}
	return text, err
}

func (r *resolver) declare(d described, program *Program) (dep dependency, err error) {
	if d.URI != "" || d.File == "" {
		if dep, err = parsePackage(d.URI, d.Checksums.SHA256); err != nil || d.File == "" {
			return dep, err
		}
	}
	// A project can claim any folder for its own, so only one that was loaded counts.
	m := program.byURI[d.File]
	if m == nil || m.place.scheme != "file" || filepath.Base(m.place.file()) != ProjectFile {
		return dep, fmt.Errorf("%s is not a %s on this machine", d.File, ProjectFile)
	}
	dir := filepath.Dir(m.place.file())
	// The file was admitted, but a link can put its folder somewhere else.
	if !r.mayDeclare(disk.Real(dir)) {
		return dep, fmt.Errorf("cannot depend on %s: %w", dir, errOutside(dir))
	}
	// That reader is for the stock pkl. Here it would cost a process and an evaluator for each run.
	delete(d.Settings.ResourceReaders, HostScheme)
	dep.local = &project{dir: dir, version: dep.version(), settings: d.Settings, dependencies: map[string]dependency{}}
	for name, child := range d.Dependencies {
		if dep.local.dependencies[name], err = r.declare(child, program); err != nil {
			return dep, err
		}
	}
	return dep, nil
}

// adopt makes a project's folder, and those of its local dependencies, part of the program.
func (r *resolver) adopt(p *project) {
	actual := disk.Real(p.dir)
	if r.locals[actual] != nil {
		return
	}
	r.locals[actual], r.roots = p, append(r.roots, actual)
	for _, dep := range p.dependencies {
		if dep.local != nil {
			r.adopt(dep.local)
		}
	}
}

var dependencyLine = lazy.Regexp(`^"?([^\s"=/]+)"?\s*=\s*"([^"]*)"$`)

func parseDependencies(text string) (map[string]dependency, error) {
	all := map[string]dependency{}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' || strings.HasPrefix(line, "//") {
			continue
		}
		found := dependencyLine().FindStringSubmatch(line)
		if found == nil {
			return nil, fmt.Errorf(`dependencies, line %d: want NAME = "package://HOST/PATH@VERSION"`, i+1)
		}
		dep, err := parsePackage(found[2], "")
		if err != nil {
			return nil, fmt.Errorf("dependencies, line %d: %w", i+1, err)
		}
		all[found[1]] = dep
	}
	return all, nil
}

// dependency returns the root of what @name means in the module at from.
func (r *resolver) dependency(ctx context.Context, from place, name string) (place, error) {
	scope := r.dependencies
	switch from.scheme {
	case "package":
		pkg, err := r.open(ctx, from.root)
		if err != nil {
			return place{}, err
		}
		scope = pkg.dependencies
	case "file":
		actual, nearest := disk.Real(from.file()), ""
		for dir, p := range r.locals {
			if disk.Contains(dir, actual) && len(dir) > len(nearest) {
				if nearest, scope = dir, p.dependencies; p == r.project {
					scope = r.dependencies
				}
			}
		}
	}
	dep, ok := scope[name]
	if !ok && r.linker.config.Libraries[name] != nil {
		return r.library(ctx, name)
	}
	if !ok {
		return place{}, lasting{fmt.Errorf("no dependency is named `%s`; declare it in %s, or in the function's dependencies", name, ProjectFile)}
	}
	if err := r.choose(ctx); err != nil {
		return place{}, err
	}
	if chosen, ok := r.chosen[dep.series()]; ok && dep.local == nil && (chosen.local != nil || newer(chosen, dep)) {
		dep = chosen
	}
	if dep.local != nil {
		r.adopt(dep.local)
		return filePlace(dep.local.dir), nil
	}
	return place{scheme: "package", root: dep.root, path: "/"}, r.pin(dep)
}

func newer(a, b dependency) bool { return semver.Compare("v"+a.version(), "v"+b.version()) > 0 }

// choose picks the newest version that is asked for in each series, as "pkl
// project resolve" does. What the lock file has settled needs no download.
func (r *resolver) choose(ctx context.Context) error {
	if r.chosen != nil {
		return nil
	}
	chosen, err := r.locked()
	if err != nil {
		return err
	}
	var visit func(map[string]dependency)
	visit = func(dependencies map[string]dependency) {
		for _, name := range slices.Sorted(maps.Keys(dependencies)) {
			dep := dependencies[name]
			if dep.local != nil {
				chosen[dep.series()] = dep
				visit(dep.local.dependencies)
			} else if old, ok := chosen[dep.series()]; !ok || old.local == nil && newer(dep, old) {
				chosen[dep.series()] = dep
				// A package that cannot be had is reported where it is imported.
				if r.pin(dep) != nil {
					continue
				}
				if pkg, err := r.open(ctx, dep.root); err == nil {
					visit(pkg.dependencies)
				}
			}
		}
	}
	visit(r.dependencies)
	r.chosen = chosen
	return nil
}

// locked returns the remote packages of the project's lock file, if it has one.
func (r *resolver) locked() (map[string]dependency, error) {
	chosen := map[string]dependency{}
	if r.project == nil {
		return chosen, nil
	}
	at := filePlace(r.project.join(lockFile))
	data, err := readFile(confined{r, r.project.dir}, lockFile)
	if errors.Is(err, os.ErrNotExist) {
		return chosen, nil
	}
	var lock struct {
		Version  int `json:"schemaVersion"`
		Resolved map[string]struct {
			declared
			Type string `json:"type"`
		} `json:"resolvedDependencies"`
	}
	if err != nil {
		return nil, r.faultIn(at, diag.InvalidInput, "cannot read it: %v", err)
	}
	if json.Unmarshal(data, &lock) != nil || lock.Version != 1 {
		return nil, r.faultIn(at, diag.InvalidInput, `it is not a lock file of schemaVersion 1; "pkl project resolve" writes it again`)
	}
	for _, entry := range lock.Resolved {
		dep, err := parsePackage(entry.URI, entry.Checksums.SHA256)
		if err == nil && entry.Type == "remote" {
			chosen[dep.series()], err = dep, r.pin(dep)
		}
		if err != nil {
			return nil, r.faultIn(at, diag.InvalidValue, "%v", err)
		}
	}
	return chosen, nil
}
