package suite

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/tools/internal/composition/cases"
	"github.com/weft/weft/tools/internal/composition/compose"
)

// rendererFor returns the renderer with a test's timeout, if that is the shorter, and a log of its own.
func (r *run) rendererFor(c *cases.Case, log io.Writer) *compose.Renderer {
	own := *r.renderer
	if own.Workspace.Log = log; c.Timeout > 0 && c.Timeout < own.Workspace.Limits.Timeout {
		own.Workspace.Limits.Timeout, own.TimeoutName = c.Timeout, "timeoutSeconds"
	}
	return &own
}

// try runs the test of a Composition or an Operation.
func (r *run) try(ctx context.Context, c *cases.Case) (result Result, isLoaded bool) {
	result = Result{File: c.File, Name: c.Name, Skip: c.Skip}
	if c.Skip != "" {
		return result, false
	}
	var log strings.Builder
	start := time.Now()
	err := c.Load(ctx, r.renderer)
	if result.Findings = diag.Of(err); err == nil {
		result.Findings = r.check(ctx, &log, c)
	}
	result.Findings, result.Output, result.Duration = c.Place(ctx, r.renderer, result.Findings), log.String(), time.Since(start)
	return result, err == nil
}

// check holds the assertions to the XR as it is written, and then judges it as a cluster would have it.
func (r *run) check(ctx context.Context, log io.Writer, c *cases.Case) diag.List {
	if c.XR == nil {
		out, err := r.rendererFor(c, log).Operate(ctx, c.Pipeline, c.Watched, c.Surroundings, c.Unchecked)
		return slices.Concat(out.Warnings.AsWarnings(), diag.Of(err), mismatches(c, out))
	}
	composer, err := r.rendererFor(c, log).Composer(ctx, c.Pipeline, c.XRD)
	if err != nil {
		return diag.Of(err)
	}
	out, err := literally(ctx, *composer, c)
	if err != nil && !c.Unchecked {
		// A step that fails on an invalid XR is not at fault.
		warnings, refusal := composer.Admit(ctx, c.XR, c.Surroundings)
		out.Warnings, err = append(warnings, out.Warnings...), cmp.Or(refusal, err)
	}
	if err != nil {
		return slices.Concat(out.Warnings.AsWarnings(), diag.Of(err))
	}
	unmet := mismatches(c, out)
	// What steps print is kept only once.
	if composer, err = r.rendererFor(c, io.Discard).Composer(ctx, c.Pipeline, c.XRD); err != nil {
		return diag.Of(err)
	}
	if composer.Unchecked = c.Unchecked; !c.Unchecked {
		out, err = composer.Reconcile(ctx, c.XR, c.Surroundings)
	}
	if r.UntilReady && err == nil && len(unmet) == 0 {
		_, err = composer.UntilReady(ctx, c.XR, c.Surroundings)
	}
	return slices.Concat(out.Warnings.AsWarnings(), diag.Of(err), unmet)
}

// literally reconciles a test's XR as it is written.
func literally(ctx context.Context, composer compose.Composer, c *cases.Case) (*compose.Outcome, error) {
	composer.Unchecked, composer.Literal = true, true
	return composer.Reconcile(ctx, c.XR, c.Surroundings)
}

// Unmet returns the assertions of a test that fail, for a caller that has an outcome of it. Only if that one
// does not meet them does the XR run again as it is written. The composer is nil for an Operation.
func Unmet(ctx context.Context, composer *compose.Composer, c *cases.Case, out *compose.Outcome) diag.List {
	unmet := mismatches(c, out)
	if len(unmet) > 0 && composer != nil && !composer.Literal {
		out, _ = literally(ctx, *composer, c) // An outcome that has failed has no mismatch.
		unmet = mismatches(c, out)
	}
	return unmet.Errors()
}

func mismatches(c *cases.Case, out *compose.Outcome) (found diag.List) {
	if out.XR == nil || len(c.Asserts) == 0 {
		return nil
	}
	m := newMatcher(out)
	for _, want := range c.Asserts {
		found = append(found, out.Hide(m.match(want.Root))...)
	}
	if len(found) > 0 {
		found = append(found, out.Notes()...)
	}
	return found
}
