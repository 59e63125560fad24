package kcl

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"kcl-lang.io/lib/go/api"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/kclmod"
	"github.com/weft/weft/kcl/internal/link"
	"github.com/weft/weft/kcl/internal/load"
)

// inlineName is the file name of an inline program, as in the other KCL functions.
const inlineName = engine.InlineName + ".k"

// A plan is a program made ready to run.
type plan struct {
	*load.Program
	// written is the program as the user wrote it, also in the plan of a marked copy.
	written *load.Program
	engine  *Engine
	workDir string
	// scratch is the engine's scratch folder.
	scratch string
	// dir is the plan's own. inline and cell are within it, if they are set: the
	// root of an inline program, and the copy of one that is confined, unsaved or marked.
	dir, inline, cell string
	// standIn is an empty file, as which entries are parsed. At an entry's own path the
	// parser would read all that it imports, and at one that does not exist it refuses.
	standIn string

	// source is the program that the link step starts from.
	source link.Program
	// forms are the ways to run it, from the fastest to the unlinked one. A run
	// starts at first, and moves on after a failure that linking may have caused.
	forms []func() *form
	first atomic.Int32

	digest   func() string
	keys     func() *link.Keys
	readable func() *link.Demand
	twin     func() *plan
	traced   func() *plan
	purpose  purpose
	prepared atomic.Pointer[prepared]
	// doubtful lists the files of a confined program that the parser must vouch for.
	doubtful []copied

	users atomic.Int32 // The calls in progress, and the engine's cache.
}

// A purpose says what a plan is run for.
type purpose int

const (
	forResult purpose = iota
	forTests
	// forTrace repeats a failure in the copy that [link.Trace] makes.
	forTrace
	// forMarks is that of a twin.
	forMarks
)

func (p *plan) isTwin() bool { return p.purpose == forMarks }

// A form is what the runtime is given.
type form struct {
	*link.Linked

	paths    []string
	packages []*api.ExternalPkg
	// isLinked is unset if the link step had no part in it.
	isLinked bool
}

func (p *plan) build(ctx context.Context, req engine.Request) (err error) {
	if req.File == "" {
		p.inline = filepath.Join(p.dir, "inline")
		req.File = filepath.Join(p.inline, inlineName)
		if err := link.WriteFile(req.File, req.Text); err != nil {
			return err
		}
		if err := link.WriteFile(filepath.Join(p.inline, kclmod.FileName), ""); err != nil {
			return err
		}
	}
	if p.Program, err = load.Load(ctx, p.engine.config, req, p.purpose == forTests); err != nil {
		return load.Explain(confine.Note(ctx, err), p.named)
	}
	p.written = p.Program
	p.Seen.IsDir(p.dir)
	p.digest = sync.OnceValue(p.Digest)
	p.keys = sync.OnceValue(func() *link.Keys {
		texts := make([]string, len(p.Files))
		for i, file := range p.Files {
			texts[i] = file.Text
		}
		return link.ReadKeys(texts)
	})
	p.readable = sync.OnceValue(p.readableOptions)
	p.twin = sync.OnceValue(func() *plan {
		return p.rewritten(forMarks, filepath.Join(p.dir, "twin"), func(_ int, file *load.File) string { return p.keys().Mark(file.Text) })
	})
	p.traced = sync.OnceValue(func() *plan {
		return p.rewritten(forTrace, filepath.Join(p.dir, "traced"), func(_ int, file *load.File) string { return link.Trace(file.Text) })
	})
	if confine.Is(ctx) {
		if err := p.refuseLookups(); err != nil {
			return confine.Note(ctx, err)
		}
	}
	// Only the host's file module can read unsaved text.
	p.Seen.Unsaved = p.Seen.Unsaved || p.System["file"] && len(req.Overlay) > 0
	return confine.Note(ctx, p.arrange())
}

// arrange decides what the runtime is given.
func (p *plan) arrange() error {
	p.standIn = filepath.Join(p.dir, "alone", inlineName)
	if err := link.WriteFile(p.standIn, ""); err != nil {
		return err
	}
	p.source = p.Graph()
	// The runtime reads what is imported from disk, so any other text needs a copy.
	if p.Jail != nil || p.Seen.Unsaved || p.purpose != forResult {
		if err := p.confine(); err != nil {
			return err
		}
	}
	whole := newForm(&link.Linked{Entries: p.source.Entries, Packages: p.source.Packages, Options: everything}, false)
	// An override is code that the link step does not see.
	if !p.engine.unlinked && !p.ManyRoots && len(p.Settings.Overrides) == 0 {
		levels := []link.Level{link.Lean, link.Safe}
		if len(p.Settings.PathSelectors) > 0 {
			levels = []link.Level{link.Whole}
		} else if p.purpose == forTrace || p.purpose == forTests {
			levels = []link.Level{link.Safe}
		}
		for _, level := range levels {
			p.forms = append(p.forms, sync.OnceValue(func() *form { return p.link(level) }))
		}
	}
	p.forms = append(p.forms, func() *form { return whole })
	return nil
}

func (p *plan) link(level link.Level) *form {
	program := p.source
	program.Level = level
	return newForm(link.Link(program, filepath.Join(p.dir, "linked")), true)
}

func newForm(l *link.Linked, isLinked bool) *form {
	f := &form{Linked: l, isLinked: isLinked}
	for _, entry := range l.Entries {
		f.paths = append(f.paths, entry.Name(l.Packages))
	}
	for _, name := range slices.Sorted(maps.Keys(l.Packages)) {
		f.packages = append(f.packages, &api.ExternalPkg{PkgName: name, PkgPath: l.Packages[name]})
	}
	return f
}

// named names a file from the working directory, if it is in there.
func (p *plan) named(path string) string {
	if rel, err := filepath.Rel(p.workDir, path); err == nil && filepath.IsLocal(rel) && p.hideInline(path) == path {
		return rel
	}
	return p.hideInline(path)
}

func (p *plan) hideInline(message string) string {
	if p.inline == "" {
		return message
	}
	return strings.ReplaceAll(message, p.inline+string(filepath.Separator), "")
}
