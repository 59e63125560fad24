package workspace

import (
	"context"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/source"
)

// Files are manifests to check. A path is as for [source.Inputs].
type Files struct {
	Paths []string
	// Old holds the objects that those of Paths replace.
	Old []string
	// Strict makes a kind without a schema an error.
	Strict bool
}

// Validate gives emit each verdict as it comes. It fails only if ctx ends: all else is a finding.
func (w *Workspace) Validate(ctx context.Context, files Files, emit func(diag.Verdict)) (summary diag.Summary, err error) {
	count := func(v diag.Verdict) {
		summary.Add(v)
		emit(v)
	}
	reading := source.Options{Stdin: w.opts.Stdin, Overlay: w.opts.Overlay}
	inputs, problems := source.Inputs(ctx, w.opts.paths(files.Paths), reading)
	if len(inputs) == 0 && len(problems) == 0 {
		for _, path := range files.Paths {
			problems.Addf(diag.Position{File: path}, "", "there is no .yaml, .yml or .json file to check")
		}
	}
	old, unreadable := source.Inputs(ctx, w.opts.paths(files.Old), reading)
	count(diag.Verdict{Findings: append(problems, unreadable...)})

	known, warnings, err := w.Schemas(ctx)
	if err != nil {
		// Verdicts from some of the schemas would mislead.
		count(diag.Verdict{Findings: diag.Of(err).Coded(diag.InvalidSchema)})
		return summary, ctx.Err()
	}
	count(diag.Verdict{Findings: warnings})
	checked, err := w.Checker(known, check.Options{Strict: files.Strict}).Run(ctx, objects.Set{}.And(inputs...), objects.Set{}.And(old...), count)
	// This is what a command that failed earlier in a pipeline leaves.
	if summary.KindsCompiled = checked.KindsCompiled; summary.Objects()+summary.Errors == 0 {
		count(diag.Verdict{Findings: diag.List{{Severity: diag.Warning, Code: diag.NoManifest, Message: "the input holds no manifest"}}})
	}
	return summary, err
}
