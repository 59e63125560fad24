package workspace

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/registry"
)

// Files are manifests to check. A path is as for [source.Inputs].
type Files struct {
	Paths []string
	// Old holds the objects that those of Paths replace.
	Old []string
	// Strict makes errors of what is not checked, and of a broken link.
	Strict bool
}

// Validate gives emit each verdict as it comes. It fails only if ctx ends: all else is a finding.
func (w *Workspace) Validate(ctx context.Context, files Files, emit func(diag.Verdict)) (summary diag.Summary, err error) {
	return w.validate(ctx, w.Schemas, files, nil, emit)
}

type openSchemas func(context.Context) (*registry.Registry, diag.List, error)

// validate tells reads, which may be nil, of the files that kustomizations use.
func (w *Workspace) validate(ctx context.Context, open openSchemas, files Files, reads func(path string), emit func(diag.Verdict)) (summary diag.Summary, err error) {
	count := func(v diag.Verdict) {
		summary.Add(v)
		emit(v)
	}
	report := func(found diag.List) { count(diag.Verdict{Findings: found.Silenced(w.Project.Config.Ignore)}) }
	known, warnings, err := open(ctx)
	var existing check.Existing
	if err != nil {
		err = diag.Of(err).Coded(diag.InvalidSchema)
	} else {
		existing, err = w.Existing(ctx, known)
	}
	if err != nil {
		// Verdicts from a part of what the cluster has would mislead.
		count(diag.Verdict{Findings: diag.Of(err)})
		return summary, ctx.Err()
	}
	set, old := w.manifests(ctx, files.Paths, known, reads), w.manifests(ctx, files.Old, known, nil)
	if set.files == 0 && len(set.problems) == 0 {
		set.problems = noFiles(files.Paths)
	}
	report(slices.Concat(set.problems, old.problems, warnings).Map(func(d *diag.Diagnostic) {
		if d.Code == diag.NotEvaluated && d.Severity.Fails() && !files.Strict {
			d.Severity = diag.Warning
		}
	}))
	opts := check.Options{Existing: existing, Strict: files.Strict}
	if len(set.built) > 1 {
		opts.Apart = set.built
	}
	checked, err := w.Checker(known, opts).Run(ctx, set.Set, old.Set, func(v diag.Verdict) {
		if v.Findings = w.existing.place(set.place(v.Findings)); v.Pos.Ordinal > 0 {
			v.Pos = set.place(diag.List{{Pos: v.Pos}})[0].Pos
		}
		count(v)
	})
	// This is what a command that failed earlier in a pipeline leaves.
	if summary.KindsCompiled = checked.KindsCompiled; summary.Objects()+summary.Errors == 0 {
		report(diag.List{{Severity: diag.Warning, Code: diag.NoManifest, Message: "the input holds no manifest"}})
	}
	return summary, err
}
