package link

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/pkl/internal/scan"
)

// maxModules bounds a program.
const maxModules = 50_000

// A Program is a module with all that it imports. It does not change.
type Program struct {
	engine.Facts
	// Fresh means that it needs an evaluator of its own for each run, because it
	// can see its modules' URIs, or has readers that the host does not serve.
	Fresh bool

	resolver *resolver
	modules  []*module // The entry is first.
	byPlace  map[place]*module
	byURI    map[string]*module
	// warm changes with all that an evaluator keeps from one run to the next.
	warm string
	// properties are the names of those that warm modules read.
	properties []string
	// library is the folder or archive of the modules that have a directURI. It is whole as long as the file libraryMark exists.
	library, libraryMark string
}

type module struct {
	index     int
	place     place
	uri, text string
	uses      []use
	importers []*module
	// directURI is set if pkl can read it from its module path.
	directURI string
	// perRun means that it may hold something of a request.
	perRun bool
	// err is reported only if pkl loads the module, as an import may go unused.
	err error
}

type use struct {
	scan.Use
	// targets has one module for an import, and one for each of keys for a glob.
	// It is empty for an import that pkl resolves.
	targets []*module
	keys    []string
	failed  bool
}

// property returns the external property that a read names outright, if it does.
func (u use) property() (string, bool) {
	name, ok := strings.CutPrefix(u.Target, "prop:")
	return name, ok && u.Kind == scan.Read && u.Keyword != "read*" && !strings.Contains(name, "%")
}

// Reads reports whether the program can read an external property. Those under pkl. are read by Pkl's library.
func (p *Program) Reads(property string) bool {
	reads := func(u use) bool {
		if name, ok := u.property(); ok || u.Kind != scan.Read {
			return ok && name == property
		}
		known := u.Prefix
		if wild := strings.IndexAny(known, `*?[{\%`); wild >= 0 {
			known = known[:wild]
		}
		return strings.HasPrefix("prop:"+property, known)
	}
	return strings.HasPrefix(property, "pkl.") || slices.ContainsFunc(p.modules, func(m *module) bool { return slices.ContainsFunc(m.uses, reads) })
}

func (p *Program) current() bool {
	for name, s := range p.resolver.stamps {
		if !s.holds(name) {
			return false
		}
	}
	return true
}

// Name says where the program is.
func (p *Program) Name() string { return p.resolver.shown(p.modules[0].place) }

// Settings returns those of the program's project.
func (r *Run) Settings() Settings { return r.program.resolver.settings }

func (r *resolver) link(ctx context.Context, entry place, text string) (*Program, error) {
	p := &Program{resolver: r, byPlace: map[place]*module{}, byURI: map[string]*module{}}
	p.Fresh = len(r.settings.ModuleReaders)+len(r.settings.ResourceReaders) > 0
	p.Pure = !p.Fresh
	first := p.add(ctx, entry, text)
	if first.err != nil {
		return nil, first.err
	}
	first.perRun = true
	for i := 0; i < len(p.modules); i++ {
		if i > maxModules {
			return nil, r.faultIn(entry, diag.Limit, "it imports more than %d modules", maxModules)
		}
		p.follow(ctx, p.modules[i])
	}
	var parts []string
	// Inline programs have one place, and may be of different parties.
	warm := []string{first.uri, text, fmt.Sprint(r.settings)}
	perRun := p.withImporters(func(m *module) bool { return m.perRun })
	for _, m := range p.modules {
		m.perRun = perRun[m.index]
		if parts = append(parts, m.uri, m.text); !m.perRun {
			warm = append(warm, m.uri, m.text)
		}
		for _, u := range m.uses {
			parts = append(parts, u.keys...)
			if !m.perRun {
				warm = append(warm, u.keys...)
			}
			for _, target := range u.targets {
				if parts = append(parts, strconv.Itoa(target.index)); !m.perRun {
					warm = append(warm, target.uri)
				}
			}
			if name, ok := u.property(); ok && !m.perRun {
				p.properties = append(p.properties, name)
			}
		}
	}
	p.Digest = hash(append(parts, fmt.Sprint(r.settings))...)
	p.warm = hash(warm...)
	p.leaveToPkl(ctx)
	return p, nil
}

// withImporters says, by index, which modules pass a test or import one that does, directly or not.
func (p *Program) withImporters(test func(*module) bool) []bool {
	found := make([]bool, len(p.modules))
	queue := slices.DeleteFunc(slices.Clone(p.modules), func(m *module) bool { return !test(m) })
	for ; len(queue) > 0; queue = queue[1:] {
		if m := queue[0]; !found[m.index] {
			found[m.index], queue = true, append(queue, m.importers...)
		}
	}
	return found
}

// add returns the module at a place, and loads it if it is new.
func (p *Program) add(ctx context.Context, at place, text string) *module {
	r, identity := p.resolver, at
	if m := p.byPlace[at]; m != nil {
		return m
	}
	// Two paths to one file are one module, so that its classes are the same.
	if at.scheme == "file" {
		identity = filePlace(disk.Real(at.file()))
		if m := p.byPlace[identity]; m != nil {
			r.watch(at.file())
			return m
		}
	}
	m := &module{index: len(p.modules), place: at, uri: at.served(), text: text}
	p.modules, p.byPlace[at], p.byPlace[identity], p.byURI[m.uri] = append(p.modules, m), m, m, m
	if at != inline {
		var data []byte
		if m.err = allowed(r.settings.AllowedModules, "allowedModules", at.names()...); m.err == nil {
			data, m.err = r.content(ctx, at)
		}
		if at.scheme == "file" && errors.Is(m.err, fs.ErrNotExist) {
			m.err = fmt.Errorf("%w%s", m.err, disk.Hint(strings.TrimSuffix(at.file(), ".pkl"), ".pkl", r.readable))
		}
		m.text = string(data)
	}
	// Pkl would complain of an identifier that cannot be seen.
	if !utf8.ValidString(m.text) || strings.HasPrefix(m.text, document.BOM) {
		m.text, m.err = "", r.faultIn(at, diag.CompileError, "a Pkl file must be saved as UTF-8 without a byte order mark")
	}
	// A stamp tells when a file appears, and a package never changes.
	if m.err != nil && (at.scheme != "file" && at.scheme != "package" || !errors.Is(m.err, fs.ErrNotExist)) {
		r.volatile = true
	}
	return m
}

// A lasting error follows from the request and from files that have stamps, so linking again would only repeat it.
type lasting struct{ error }

func (e lasting) Unwrap() error { return e.error }

// broken returns a module that stands for an import which cannot be resolved.
func (p *Program) broken(err error) *module {
	at := place{scheme: "missing", path: "/" + strconv.Itoa(len(p.modules))}
	m := &module{index: len(p.modules), place: at, uri: at.served(), err: err}
	p.modules, p.byURI[m.uri] = append(p.modules, m), m
	if !errors.As(err, new(lasting)) {
		p.resolver.volatile = true
	}
	return m
}

func (p *Program) follow(ctx context.Context, m *module) {
	r, found := p.resolver, scan.Source(m.text)
	p.Fresh = p.Fresh || found.Locates
	for _, s := range found.Uses {
		u := use{Use: s}
		scheme := strings.TrimSuffix(schemePrefix().FindString(u.Target), ":")
		_, external := r.settings.ModuleReaders[scheme]
		switch {
		case u.Kind == scan.Trace:
			m.perRun = true
		case u.Kind == scan.Read:
			_, isProperty := u.property()
			m.perRun = m.perRun || !isProperty || r.settings.AllowedResources != nil
			p.Pure = p.Pure && (scheme == "prop" || scheme == "crossplane" || strings.HasPrefix(u.Target, inputPrefix))
		case r.standIn && u.Target == settingsModule:
			u.targets = []*module{{uri: EnginePrefix + "settings.pkl"}}
		case scheme == "pkl" || external:
			continue
		case u.Kind == scan.Import:
			u.targets = []*module{p.imported(ctx, m, u.Target)}
		default:
			var err error
			if u.keys, err = r.glob(ctx, m.place, u.Target); err != nil {
				u.failed, u.targets = true, []*module{p.broken(err)}
			}
			for _, key := range u.keys {
				u.targets = append(u.targets, p.imported(ctx, m, key))
			}
		}
		for _, target := range u.targets {
			target.importers = append(target.importers, m)
		}
		m.uses = append(m.uses, u)
	}
}

func (p *Program) imported(ctx context.Context, from *module, ref string) *module {
	at, err := p.resolver.locate(ctx, from.place, ref)
	if downloaded := from.place.remote() || from.place.scheme == "package"; downloaded && (at.scheme == "file" || at.scheme == "modulepath") && ref[0] != '@' {
		err = lasting{fmt.Errorf("a downloaded module may not import the file `%s`", ref)}
	}
	if err != nil {
		return p.broken(err)
	}
	return p.add(ctx, at, "")
}

// Bundled implements [engine.Engine.Bundled] for the program.
func (p *Program) Bundled(name string) ([]engine.File, error) {
	var local []string
	roots := map[string]bool{}
	for _, m := range p.modules {
		switch {
		case m.err != nil:
		case m.place.scheme == "package":
			roots[m.place.root] = true
		case m.place.scheme == "file":
			local = append(local, disk.Real(m.place.file()))
		}
	}
	files, err := engine.Bundled(ProjectFile, name, local)
	if err != nil {
		return nil, err
	}
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		at := place{scheme: "package", root: root, path: path.Join("/", name)}
		if data, err := readFile(p.resolver.packages[root].files, name); err == nil {
			files = append(files, engine.File{Place: at.String(), Data: data})
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("cannot read %s: %w", at, err)
		}
	}
	return files, nil
}
