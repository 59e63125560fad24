package workspace

import (
	"context"
	"io"
	"slices"

	"github.com/weft/weft/functions/engines"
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
		Sources: slices.Concat(w.opts.paths(w.opts.Schemas), w.opts.clusters(), p.Archives(), p.AugmentSources()), Minor: w.opts.Minor, ProjectMinor: p.Config.K8s,
		Descriptions: w.opts.Descriptions, Stdin: w.opts.Stdin, Overlay: w.opts.Overlay, Programs: w.runners(w.opts.Log), Renew: p.Renewals(nil),
	}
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
	return registry.Options{Sources: slices.Concat(w.opts.Schemas, w.opts.clusters()), Minor: w.opts.Minor, ProjectMinor: w.Project.Config.K8s}
}

// runners are [Runners] whose charts are rendered for the workspace's version.
func (w *Workspace) runners(log io.Writer) source.Runners {
	opts := Options{Log: log}
	// An older one cannot be asked for. It is from the environment, which the runners see too.
	if v, final, err := w.versionOptions().Version(); final && err == nil && !v.Older {
		opts.Minor = v.Text
	}
	return runners(opts)
}

// Schemas opens those schemas, and warns of what is stale.
func (w *Workspace) Schemas(ctx context.Context) (*registry.Registry, diag.List, error) {
	known, warnings, err := registry.Open(ctx, w.SchemaOptions())
	return known, append(w.Project.Stale(), warnings.AsWarnings()...), err
}

// TrustedSchemas is [Workspace.Schemas] for a caller that runs the project's programs anyway, so
// the definitions that are programs are read as they are now. It opens them once. The caller must add nothing.
func (w *Workspace) TrustedSchemas(ctx context.Context) (known *registry.Registry, warnings diag.List, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.known == nil {
		opts := w.SchemaOptions()
		opts.Renew = w.Project.Renewals(w.runners(io.Discard))
		w.known, w.warnings, err = registry.Open(ctx, opts)
	}
	return w.known, w.warnings.AsWarnings(), err
}

// Runners let a program stand where a file of definitions can, so that an XRD or a CRD may be written
// in either language. Each runs in a workspace of its own, so no process outlives it. What it prints goes to log.
func Runners(log io.Writer) source.Runners { return runners(Options{Log: log}) }

func runners(opts Options) source.Runners {
	run := func(ctx context.Context, file string, use func([]*document.Document, func(diag.List) diag.List)) error {
		programs := Programs{Options: opts}
		defer programs.Close()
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
