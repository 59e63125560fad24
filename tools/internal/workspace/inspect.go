package workspace

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/review"
)

// An Inspection is a verdict, with what it depends on beside the [Workspace.Basis]. To make one writes nothing.
type Inspection struct {
	// Findings include why it has failed. They name files from the current folder.
	Findings diag.List
	// Parts are the absolute paths that its objects are made from, and Context those of what the cluster has already.
	Parts, Context []string
	// IsPartial means that it has failed before all parts were known, and IsVolatile that it may depend on more than files.
	IsPartial, IsVolatile bool
	// HasObjects means that a program has yielded some.
	HasObjects bool
}

// Defaults returns what weft render does without arguments: the project's targets, or else its main program, if it has one.
func (w *Workspace) Defaults(flags Target) []Target {
	targets, _ := w.Targets(nil, flags) // No name is asked for.
	if flags.Program = programAt(w.Project.Root); len(targets) == 0 && flags.Program != "" {
		return []Target{flags}
	}
	return targets
}

// Inspect is [Workspace.Render] for a target of weft.yaml, or any other.
func (w *Workspace) Inspect(ctx context.Context, t Target) Inspection {
	scoped, t, err := w.scope(t)
	r := scoped.newRendering(t)
	if err == nil {
		r, err = scoped.Render(ctx, t)
	}
	r.inputs.add(scoped.opts.path(cmp.Or(t.Program, t.Path)))
	in := scoped.inspection(t, r.Findings, r.inputs, err)
	in.HasObjects = len(r.Objects) > 0
	return in
}

// InspectFile is [Workspace.Validate] for one file, with [Workspace.TrustedSchemas]. It knows the fixtures of Compositions.
func (w *Workspace) InspectFile(ctx context.Context, file string, strict bool) Inspection {
	var (
		found diag.List
		read  inputs
	)
	read.add(file)
	fixtures := w.fixtures(file)
	_, err := w.validate(ctx, w.TrustedSchemas, Files{Paths: []string{file}, Strict: strict}, read.add, func(v diag.Verdict) { found = append(found, fixtures.findings(v)...) })
	// That is about a pipeline of commands.
	found = found.Filter(func(d diag.Diagnostic) bool { return d.Code != diag.NoManifest })
	return w.inspection(Target{}, found, &read, err)
}

// Compile finds the faults of a program's file or folder that show without running it.
func (w *Workspace) Compile(ctx context.Context, lang *engines.Language, path string) Inspection {
	var read inputs
	read.add(path)
	err := w.Engines.For(lang).Compile(ctx, engine.Request{File: path, Dir: w.opts.Dir, Overlay: w.opts.Overlay, Fetch: w.opts.Fetch, Source: read.add})
	return w.inspection(Target{}, nil, &read, err)
}

// InspectProject finds what is stale, and what is wrong with the schemas. Its context is the basis.
func (w *Workspace) InspectProject(ctx context.Context) Inspection {
	_, warnings, err := w.TrustedSchemas(ctx)
	found := slices.Concat(w.Stale(), warnings.Silenced(w.Project.Config.Ignore), diag.Of(err).Coded(diag.InvalidSchema))
	return Inspection{Findings: found, Context: w.Basis()}
}

func (w *Workspace) inspection(t Target, found diag.List, read *inputs, err error) Inspection {
	var existing inputs
	for _, path := range w.opts.paths(w.opts.Existing) {
		if project.IsLocal(path) {
			existing.addTree(path)
		}
	}
	w.existingInputs.tell(existing.add)
	hasFailed := err != nil && !errors.Is(err, ErrInvalid)
	if hasFailed {
		found = append(found, diag.Of(err)...)
	}
	found = w.labelled(t, found)
	// What is no fault of the input, such as a missing pkl, may be mended outside it.
	isVolatile := read.volatile.Load() || hasFailed && !errors.As(err, new(diag.List))
	parts := read.list()
	// A program that cannot be loaded has told of nothing.
	isPartial := hasFailed && len(parts) <= 1
	for _, d := range found {
		if file, err := filepath.Abs(d.Pos.File); err == nil && isPartial && d.Pos.File != "" {
			parts = append(parts, file)
		}
	}
	return Inspection{Findings: found, Parts: parts, Context: existing.list(), IsPartial: isPartial, IsVolatile: isVolatile}
}

// Objects returns those of a target, unchecked, and those of its program's files.
func (w *Workspace) Objects(ctx context.Context, t Target) ([]review.Object, error) {
	s := (&Side{Workspace: w}).run(ctx, &t, true)
	return s.objects, s.labelled(t, diag.Of(s.err)).Err()
}

// Described returns the schemas of a target with their descriptions. The zero target stands for the project.
func (w *Workspace) Described(ctx context.Context, t Target) (*registry.Registry, error) {
	opts := w.opts
	opts.Descriptions = true
	known, _, err := w.with(opts, cmp.Or(t.K8s, w.minor)).TrustedSchemas(ctx)
	if err != nil {
		return nil, err
	}
	type described struct{ *registry.Registry }
	return keep(w.kept, described{known}, func() (*registry.Registry, error) {
		return known.Preferring(w.Project.DescribedKinds(ctx, w.runners(io.Discard))), ctx.Err()
	})
}
