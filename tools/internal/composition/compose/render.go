package compose

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/tools/internal/workspace"
)

// Options name the inputs of a render, as the flags of crossplane render do.
type Options struct {
	// Workspace has the schemas and the limits. Its timeout is also that of the pipeline.
	Workspace workspace.Options
	// XR, Composition and XRD are YAML files or programs. The last may be left out.
	XR, Composition, XRD string

	Functions, Observed, Required, Credentials []string
	// OpenAPI is a folder.
	OpenAPI string
	// ContextFiles and ContextValues are as for [ReadContext].
	ContextFiles, ContextValues []string
	// Addresses are by function, and Annotations are for all functions.
	Addresses, Annotations map[string]string

	// Strict makes a kind without a schema an error, and Unchecked judges nothing.
	Strict, Unchecked bool
}

// A render is one call of [Render].
type render struct {
	Options

	programs  workspace.Programs
	job       Job
	functions *Functions
	known     *Schemas
	warnings  diag.List
	// stopped is why the context of a pipeline that failed had ended, if it had.
	stopped error
}

// Render runs a Composition for an XR, and judges what goes in and comes out. There may be warnings even after an error.
func Render(ctx context.Context, opts Options) (out *Outcome, warnings diag.List, err error) {
	r := &render{Options: opts, programs: workspace.Programs{Options: opts.Workspace}}
	defer r.programs.Close()
	out, err = r.run(ctx)
	switch err.(type) { //nolint:errorlint // A wrapper has words of its own.
	case diag.List, diag.Diagnostic:
		err = r.programs.Place(ctx, diag.Of(err))
	}
	if errors.Is(r.stopped, context.DeadlineExceeded) {
		err = fmt.Errorf("stopped after %s (--timeout): %w", opts.Workspace.Limits.Timeout, err)
	}
	return out, append(r.programs.Stale, r.programs.Place(ctx, r.warnings)...), cmp.Or(ctx.Err(), err)
}

func (r *render) run(ctx context.Context) (*Outcome, error) {
	if err := r.readSurroundings(); err != nil {
		return nil, err
	}
	docs, err := r.documents(ctx, r.Composition)
	if err != nil {
		return nil, err
	}
	if r.job.Composition, err = FindComposition(r.Composition, docs); err != nil {
		return nil, err
	}
	if err := r.readXR(ctx); err != nil {
		return nil, err
	}

	// A step's source, project and dependencies begin at the Composition's folder.
	r.job.Dir = workspace.FolderOf(r.Composition)
	both := engines.New(engines.Options{Dir: r.job.Dir, Config: engine.Config{Limits: r.Workspace.Limits}})
	defer both.Close()
	r.functions.Own = crossplane.New(crossplane.Options{Engines: both, Output: r.Workspace.Log}).RunFunction
	r.job.Runner = r.functions
	limited, cancel := context.WithTimeout(ctx, r.Workspace.Limits.Timeout)
	defer cancel()
	out, err := r.job.Run(limited)
	for _, e := range out.Events {
		if e.Severity == Warning {
			r.warnings = append(r.warnings, diag.Diagnostic{Severity: diag.Warning, Message: e.Message})
		}
	}
	if err != nil {
		r.stopped = limited.Err()
		return nil, err
	}
	if r.Unchecked {
		return out, nil
	}
	return out, r.settle(r.known.Judge(ctx, out))
}

// readSurroundings reads what stands in for the cluster.
func (r *render) readSurroundings() (err error) {
	read := func(paths []string) []*document.Document {
		docs, failure := Read(paths...)
		err = errors.Join(err, failure)
		return docs
	}
	r.job.Context, err = ReadContext(r.ContextFiles, r.ContextValues)
	r.job.Observed, r.job.Required, r.job.Secrets = read(r.Observed), read(r.Required), read(r.Credentials)
	declared := read(r.Functions)
	if err == nil && r.OpenAPI != "" {
		r.job.OpenAPI, err = ReadOpenAPI(r.OpenAPI)
	}
	r.functions = &Functions{Addresses: r.Addresses, Handles: crossplane.Handles}
	return errors.Join(err, r.functions.Declare(declared, r.Annotations))
}

// readXR gives the job its XR, defaulted and judged by the schemas of the Composition's project.
func (r *render) readXR(ctx context.Context) error {
	docs, err := r.documents(ctx, r.XR)
	if err != nil {
		return err
	}
	if len(docs) != 1 {
		return fmt.Errorf("%s must hold one XR, not %d", r.XR, len(docs))
	}
	if r.job.XR, err = ObjectOf(docs[0]); err != nil {
		return err
	}
	w, err := r.programs.Workspace(r.Composition)
	if err != nil {
		return err
	}
	known, warnings, err := w.TrustedSchemas(ctx)
	if r.known, r.warnings = (&Schemas{Registry: known, Workspace: w, Strict: r.Strict}), append(r.warnings, warnings...); err != nil {
		return err
	}
	if r.XRD != "" {
		definitions, err := r.documents(ctx, r.XRD)
		if err != nil {
			return err
		}
		if err := r.known.Define(r.XRD, definitions, r.job.XR); err != nil {
			return err
		}
		if err := Misnamed(definitions...).Err(); err != nil && !r.Unchecked {
			return err
		}
	}
	if r.job.Legacy, err = r.known.Default(r.job.XR); err != nil || r.Unchecked {
		return err
	}
	return r.settle(r.known.JudgeXR(ctx, docs[0]))
}

// documents reads a file, or runs it if it is a program.
func (r *render) documents(ctx context.Context, file string) ([]*document.Document, error) {
	if engines.LanguageOf(file) == nil {
		return Read(file)
	}
	return r.programs.Objects(ctx, file)
}

// settle keeps the warnings, and returns the errors.
func (r *render) settle(found diag.List) error {
	r.warnings = append(r.warnings, found.Warnings()...)
	return found.Errors().Err()
}
