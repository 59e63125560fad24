package compose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/validate"
)

// ErrTimeout is in the error of a pipeline that ran past its time.
var ErrTimeout = errors.New("stopped")

// A Composer runs one Composition, for any number of XRs at once.
type Composer struct {
	stage
	*Composition
	// Literal takes an XR as it is written, as the tests of Upbound's CLI expect: steps see no uid
	// that it lacks, it keeps any namespace, and a composed resource may have any name.
	Literal bool

	xrd Source
}

// Composer returns that of the Composition in a source. The XRD may be empty.
func (r *Renderer) Composer(ctx context.Context, composition, xrd Source) (c *Composer, err error) {
	c = &Composer{xrd: xrd}
	if c.Composition, err = FindComposition(composition.File, composition.Docs); err != nil {
		return nil, err
	}
	r.draft.adopt(&c.steps)
	c.stage, err = r.stage(ctx, composition.File, xrd)
	c.job.Composition = c.Composition
	return c, err
}

// Known returns the schemas that objects are judged by.
func (s stage) Known() *registry.Registry { return s.known.Registry }

// Kind returns the schema of a kind, or nil.
func (s stage) Kind(doc *document.Document) *schemas.Kind {
	k, _ := s.known.Kind(validate.ID{APIVersion: doc.APIVersion, Kind: doc.Kind}) // The check reports an error.
	return k
}

// Reconcile runs the pipeline once, and judges what goes in and comes out. The outcome is never nil.
func (c *Composer) Reconcile(ctx context.Context, xr *document.Document, around Surroundings) (*Outcome, error) {
	job, warnings, err := c.admit(ctx, xr, around)
	out := newOutcome()
	if err == nil {
		out, err = c.reconcile(ctx, job, nil)
	}
	if out.Warnings = append(warnings, out.Warnings...); err == nil && !out.Partial {
		err = c.settle(out, c.losses(out.deletions()))
	}
	return out, err
}

// Admit judges what would go into the pipeline, and runs nothing.
func (c *Composer) Admit(ctx context.Context, xr *document.Document, around Surroundings) (warnings diag.List, err error) {
	_, warnings, err = c.admit(ctx, xr, around)
	return warnings, err
}

// admit returns the job for an XR, which is defaulted and judged as it was written.
func (c *Composer) admit(ctx context.Context, doc *document.Document, around Surroundings) (job Job, warnings diag.List, err error) {
	job = c.job
	job.Surroundings, job.literal = around, c.Literal
	if len(c.unknown) > 0 && !c.Unchecked {
		return job, nil, c.unknown.Err()
	}
	if job.XR, err = ObjectOf(doc); err != nil {
		return job, nil, err
	}
	if c.xrd.File != "" && !c.known.defines(job.XR) {
		return job, nil, doc.Root.ProblemAt("kind", diag.UnknownKind, "%s does not define %s (%s)", c.xrd.File, doc.Kind, doc.APIVersion)
	}
	if err := Misnamed(c.xrd.Docs...).Err(); err != nil && !c.Unchecked {
		return job, nil, err
	}
	namespace := job.XR.GetNamespace()
	if job.Legacy, err = c.known.Default(job.XR); c.Literal {
		job.XR.SetNamespace(namespace)
	}
	if err != nil || c.Unchecked {
		return job, c.unknown.AsWarnings(), err
	}
	found := append(c.known.JudgeXR(ctx, doc), c.known.judgeObserved(ctx, around.Observed)...)
	return job, found.Warnings(), found.Errors().Err()
}

// reconcile judges what a job composes as updates of what was applied before. It leaves deletions to its caller.
func (c *Composer) reconcile(ctx context.Context, job Job, applied []*document.Document) (*Outcome, error) {
	out, err := c.timed(ctx, job.Run)
	if err != nil || out.Partial {
		return c.settlePatches(ctx, out, err)
	}
	var found diag.List
	if kind, _ := c.known.kindOf(job.XR); out.hasDetails && !job.Legacy && (kind != nil || job.XR.GetNamespace() != "") {
		found = c.losses(diag.List{c.doc.Root.ProblemAt(c.field, diag.WrongScope,
			"gives the XR connection details, which Crossplane drops, as only an XR with the scope LegacyCluster has a connection secret; compose a Secret that holds them")})
	}
	if !c.Unchecked {
		found = append(found, c.known.Judge(ctx, out, applied)...)
	}
	return out, c.settle(out, found)
}

// Operate runs the Operation in a source, and judges what it would apply. Watched may be nil. The outcome is never nil.
func (r *Renderer) Operate(ctx context.Context, source Source, watched *document.Document, around Surroundings, unchecked bool) (*Outcome, error) {
	op, err := findOperation(source, watched)
	if err != nil {
		return newOutcome(), err
	}
	if r.draft.adopt(&op.steps); len(op.unknown) > 0 && !unchecked {
		return newOutcome(), op.unknown.Err()
	}
	s, err := r.stage(ctx, source.File, Source{})
	if err != nil {
		return newOutcome(), err
	}
	if s.job.Surroundings = around; watched != nil {
		s.job.Required = append(slices.Clip(around.Required), watched)
	}
	out, err := s.timed(ctx, func(ctx context.Context) (*Outcome, error) { return s.job.operate(ctx, op) })
	s.Unchecked = unchecked
	return s.settlePatches(ctx, out, err)
}

// settlePatches judges what may be only parts of objects. A pipeline may fail merely because a step was passed over.
func (s stage) settlePatches(ctx context.Context, out *Outcome, err error) (*Outcome, error) {
	switch {
	case out.Partial && err != nil:
		return out, nil //nolint:nilerr // Compile finds what is certain.
	case err != nil || s.Unchecked:
		return out, err
	}
	return out, s.settle(out, s.known.JudgePatches(ctx, out))
}

// timed runs a pipeline within the time limit, and makes warnings of its events.
func (s stage) timed(ctx context.Context, run func(context.Context) (*Outcome, error)) (*Outcome, error) {
	limit := s.Workspace.Limits.Timeout
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	out, err := run(limited)
	out.known = s.known
	for _, e := range out.Events {
		if e.Severity == Warning && !out.Partial {
			out.Warnings = append(out.Warnings, diag.Diagnostic{Severity: diag.Warning, Pos: e.Pos, Message: e.String()})
		}
	}
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		err = fmt.Errorf("%w after %s (%s): %s", ErrTimeout, limit, cmp.Or(s.TimeoutName, "--timeout"), s.Place(ctx, diag.Of(err)).Error())
	}
	return out, err
}

// losses returns the findings that are not silenced, which fail only a strict run.
func (s stage) losses(found diag.List) diag.List {
	if !s.Strict {
		found = found.AsWarnings()
	}
	return found.Silenced(s.w.Project.Config.Ignore)
}

// settle keeps the warnings, and returns the errors.
func (s stage) settle(out *Outcome, found diag.List) error {
	out.Warnings = append(out.Warnings, found.Warnings()...)
	return found.Errors().Err()
}
