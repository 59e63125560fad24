package kcl

import (
	"context"
	"errors"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/report"
)

// Compile implements [engine.Engine]: it finds faults of syntax, imports, names and types. A folder's
// files are compiled together, and a file of tests with the rest of its folder, as in [Engine.Test].
func (e *Engine) Compile(ctx context.Context, req engine.Request) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p, err := e.planToCompile(ctx, req)
	if err != nil {
		return err
	}
	defer p.release()
	r := &run{plan: p, req: req, answers: &transcript{}}
	defer r.reportSources()
	// A refusal may be the link step's doing, so only that of the last form counts.
	var refused *fault
	for _, form := range p.forms[p.first.Load():] {
		r.form = form()
		err = r.onWorker(ctx, r.answer, func(call caller) error {
			if err := r.vouch(call); err != nil {
				return err
			}
			return r.compile(call)
		})
		if !errors.As(err, &refused) {
			return err
		}
		// The compiler alone refuses what a run only frowns on.
		if report.OnlyWarns(r.restore(refused)) {
			return nil
		}
	}
	return engine.Conceal(r.explain(ctx, refused), r.secrets(ctx))
}

func (e *Engine) planToCompile(ctx context.Context, req engine.Request) (*plan, error) {
	if !IsTest(req.File) {
		return e.plan(ctx, req)
	}
	req, err := settle(req)
	if err != nil {
		return nil, err
	}
	return e.newPlan(ctx, req, forTests)
}
