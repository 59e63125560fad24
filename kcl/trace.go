package kcl

import (
	"context"
	"errors"
	"path/filepath"

	"kcl-lang.io/lib/go/api"

	"github.com/weft/weft/kcl/internal/child"
	"github.com/weft/weft/kcl/internal/link"
)

// tracedPlan returns the copy that [link.Trace] makes, or nil if that cannot be written.
func (p *plan) tracedPlan(e *Engine) *plan {
	traced := &plan{
		Program: p.Program, workDir: p.workDir, scratch: p.scratch, dir: filepath.Join(p.dir, "traced"),
		inline: p.inline, standIn: p.standIn, isTraced: true,
	}
	if traced.arrange(e) != nil {
		return nil
	}
	return traced
}

// retrace repeats a failure in the traced copy, whose report says which attributes lead
// to it. The host's functions answer as before. If that goes otherwise, it returns what it was given.
func (r *run) retrace(ctx context.Context, f *form, options []*api.Argument, failed *fault) (*run, *form, *fault) {
	traced := &run{plan: r.traced(), engine: r.engine, req: r.req, answers: r.answers}
	if traced.plan == nil {
		return r, f, failed
	}
	same, tracedForm := true, traced.forms[0]()
	replay := func(_ context.Context, frame child.Frame) []byte {
		same = same && r.answers.byQuestion[questionOf(frame.Parts[:]...)] != nil
		return r.replay(frame)
	}
	err := traced.onWorker(ctx, replay, func(call caller) error {
		_, err := traced.execute(tracedForm, options, call)
		return err
	})
	if again, ok := errors.AsType[*fault](err); ok && same && again.ran != nil {
		return traced, tracedForm, again
	}
	return r, f, failed
}

// asTraced returns a source as this plan has it, if it is the traced copy.
func (p *plan) asTraced(text string) string {
	if p.isTraced {
		return link.Trace(text)
	}
	return text
}
