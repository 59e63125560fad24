package workspace

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
)

// SchemaOptions returns what opens the schemas of the options and of the project. It runs none of the project's programs.
func (w *Workspace) SchemaOptions() registry.Options {
	p := w.Project
	return registry.Options{
		Sources: slices.Concat(w.opts.paths(w.opts.Schemas), w.opts.clusters(), p.Archives(), p.AugmentSources()), Minor: w.opts.Minor, ProjectMinor: w.minor,
		Descriptions: w.opts.Descriptions, Stdin: w.opts.Stdin, Overlay: w.opts.Overlay, Programs: w.runners(w.opts.Log), Renew: w.renewals(nil),
	}
}

func (w *Workspace) renewals(programs source.Runners) func(context.Context) ([]source.Renewal, diag.List) {
	if w.opts.plan != nil {
		return w.opts.plan.Renewals
	}
	return w.Project.Renewals(programs)
}

// version returns the version of Kubernetes that the schemas have. It opens them only to ask a cluster.
func (w *Workspace) version(ctx context.Context) (builtin.Version, error) {
	v, final, err := w.versionOptions().Version()
	if final || err != nil {
		return v, err
	}
	known, _, err := w.TrustedSchemas(ctx)
	if err != nil {
		return v, err
	}
	return known.Version(), nil
}

func (w *Workspace) versionOptions() registry.Options {
	return registry.Options{Sources: slices.Concat(w.opts.Schemas, w.opts.clusters()), Minor: w.opts.Minor, ProjectMinor: w.minor}
}

// runners are [Runners] whose charts are rendered for the workspace's version.
func (w *Workspace) runners(log io.Writer) source.Runners {
	opts := Options{Log: log, Overlay: w.opts.Overlay, Limits: w.opts.Limits, reads: w.definers.add}
	// An older one cannot be asked for. It is from the environment, which the runners see too.
	if v, final, err := w.versionOptions().Version(); final && err == nil && !v.Older {
		opts.Minor = v.Text
	}
	return runners(opts)
}

// Schemas opens those schemas, and warns of what is stale.
func (w *Workspace) Schemas(ctx context.Context) (*registry.Registry, diag.List, error) {
	known, warnings, err := registry.Open(ctx, w.SchemaOptions())
	return known, append(w.Stale(), warnings.AsWarnings()...), err
}

// TrustedSchemas is [Workspace.Schemas] for a caller that runs the project's programs anyway, so
// the definitions that are programs are read as they are now. It opens them once. The caller must add nothing.
func (w *Workspace) TrustedSchemas(ctx context.Context) (known *registry.Registry, warnings diag.List, err error) {
	s := w.registries.Get(fmt.Sprintf("%q %q %v", w.minor, w.opts.clusters(), w.opts.Descriptions), func() *trustedSchemas { return new(trustedSchemas) })
	s.Lock()
	defer s.Unlock()
	if s.known == nil {
		opts := w.SchemaOptions()
		opts.Renew = w.renewals(w.runners(io.Discard))
		s.warnings = Noted(ctx, diag.Position{File: w.Project.ConfigFile()}, func(ctx context.Context) (warnings diag.List) {
			s.known, warnings, err = registry.Open(ctx, opts)
			return warnings.AsWarnings()
		})
		if ctx.Err() != nil { // A source that was cut short has left only a warning.
			s.known, err = nil, ctx.Err()
		}
	}
	return s.known, slices.Clone(s.warnings), err
}

type trustedSchemas struct {
	sync.Mutex
	known    *registry.Registry
	warnings diag.List
}

// Runners let a program stand where a file of definitions can, so that an XRD or a CRD may be written
// in either language. Each runs in a workspace of its own, so no process outlives it. What it prints goes to log.
func Runners(log io.Writer) source.Runners { return runners(Options{Log: log}) }

// RunnersOver is [Runners] for a project's plan, which has files that are not written yet.
func RunnersOver(log io.Writer) func(document.Overlay) source.Runners {
	return func(overlay document.Overlay) source.Runners { return runners(Options{Log: log, Overlay: overlay}) }
}

func runners(opts Options) source.Runners {
	run := func(ctx context.Context, file string, use func([]*document.Document, func(diag.List) diag.List)) error {
		programs := Programs{Options: opts}
		defer programs.Close()
		programs.Options.Confined = confine.Is(ctx)
		docs, err := programs.Objects(ctx, file)
		if err == nil {
			use(docs, func(found diag.List) diag.List { return programs.Place(ctx, found) })
		}
		return err
	}
	all := source.Runners{}
	for _, lang := range engines.Languages {
		all[lang.Extension()] = run
	}
	return all
}
