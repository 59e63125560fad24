package kclmod

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/weft/weft/internal/diag"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/kcl/internal/jail"
	"github.com/weft/weft/kcl/internal/watch"
)

// A Resolver finds the dependencies of one program, each when it is first asked for.
//
// KCL has one name space for all dependencies. When two packages use one name, the
// program's own manifest decides, then its lock file (lock.go), then the first to be imported.
type Resolver struct {
	Files *watch.Set
	Fetch fetch.Client
	// Jail, if set, gains each package that is found.
	Jail *jail.Jail
	// Remote is set once a package has come through Fetch.
	Remote bool

	root     string
	lock     map[string]source
	declared map[string]*dependency
	order    []*dependency
	// rivals has the declarations of each name that came too late.
	rivals map[string][]dependency
}

type dependency struct {
	key    string
	source source
	// file declares it, unless the request does, and relative paths start at base.
	file, base string
	// local means that the user's own files declare it, so it may be anywhere on disk.
	local, direct bool
	// mapped means that a settings file declares it.
	mapped bool
	// settling means that its rivals are being looked for.
	settling bool

	dir string
	err error
}

// Open reads the manifest and the lock file in root. extra is the body of a
// dependencies table that comes before the manifest's, with paths from workDir.
func (r *Resolver) Open(root, extra, workDir string) (*Manifest, error) {
	r.root, r.declared, r.lock = root, map[string]*dependency{}, map[string]source{}
	r.rivals = map[string][]dependency{}
	const extraName = "dependencies"
	var added map[string]source
	if err := decode(extraName, extra, &added); err != nil {
		return nil, err
	}
	if err := r.declare(added, dependency{base: workDir, direct: true}); err != nil {
		return nil, err
	}
	lock, err := r.read(filepath.Join(root, lockName))
	if err != nil {
		return nil, err
	}
	for key, entry := range lock.Dependencies {
		r.lock[importName(key)] = entry
	}
	return r.open(root, dependency{local: watch.FetchedTree(root) == "", direct: true})
}

func (r *Resolver) open(dir string, from dependency) (*Manifest, error) {
	from.file, from.base = filepath.Join(dir, FileName), dir
	manifest, err := r.read(from.file)
	if err != nil {
		return nil, err
	}
	return manifest, r.declare(manifest.Dependencies, from)
}

func (r *Resolver) declare(sources map[string]source, from dependency) error {
	for _, key := range slices.Sorted(maps.Keys(sources)) {
		name, d := importName(key), from
		d.key, d.source = key, sources[key]
		if other := r.declared[name]; other != nil {
			if other.file == from.file && other.key != key {
				return d.blame(fmt.Errorf("the dependencies %s and %s are both imported as %s", other.key, key, name))
			}
			r.rivals[name] = append(r.rivals[name], d)
			continue
		}
		r.declared[name], r.order = &d, append(r.order, &d)
	}
	return nil
}

// Map declares the package that a settings file puts at a path from base. As with the
// kcl command, a later file wins over an earlier one, and the program's manifest over both.
func (r *Resolver) Map(key, path, file, base string) {
	if other := r.declared[importName(key)]; other == nil || other.mapped || !other.direct {
		d := &dependency{key: key, source: source{"path": path}, file: file, base: base, local: watch.FetchedTree(file) == "", direct: true, mapped: true}
		r.declared[importName(key)], r.order = d, append(r.order, d)
	}
}

// Find returns the folder of the package that is imported as name, or "" if no
// manifest so far declares it.
func (r *Resolver) Find(ctx context.Context, name string) (string, error) {
	d := r.declared[name]
	if d == nil {
		return "", nil
	}
	if d.dir == "" && d.err == nil && !d.settling {
		r.settle(ctx, d)
		if d.dir, d.err = r.locate(ctx, d); d.err == nil {
			r.Jail.Allow(d.dir)
			_, d.err = r.open(d.dir, dependency{local: d.local && d.source["path"] != "" && watch.FetchedTree(d.dir) == ""})
		} else {
			d.err = d.blame(d.err)
		}
	}
	return d.dir, d.err
}

// blame places an error at the declaration.
func (d *dependency) blame(err error) error {
	field := "dependencies." + d.key
	if d.mapped {
		field = "kcl_cli_configs.package_maps." + d.key
	}
	return &Error{diag.List{{Pos: diag.Position{File: d.file}, Field: field, Message: err.Error()}}, []error{err}}
}

// Search is Find for a name that only a package which is not imported may declare.
// It opens those until one does, and passes over any that cannot be had. If the caller
// has a substitute, it fetches none, unless the lock file has the name.
func (r *Resolver) Search(ctx context.Context, name string, substitute bool) (string, error) {
	for _, remote := range []bool{false, !substitute || r.lock[name] != nil} {
		for i := 0; i < len(r.order) && r.declared[name] == nil; i++ {
			if d := r.order[i]; remote || d.source["path"] != "" {
				_, _ = r.Find(ctx, importName(d.key)) // The error is kept for whoever imports it.
			}
		}
	}
	return r.Find(ctx, name)
}

// Adopt declares the dependencies of a package that was found in another way.
func (r *Resolver) Adopt(dir string) error {
	r.Jail.Allow(dir)
	_, err := r.open(dir, dependency{})
	return err
}
