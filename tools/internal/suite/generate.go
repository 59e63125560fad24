package suite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/example"
	"github.com/weft/weft/tools/internal/composition/cases"
	"github.com/weft/weft/tools/internal/composition/compose"
	"github.com/weft/weft/tools/internal/workspace"
)

const (
	// MaxGenerated is the most XRs that can be asked for.
	MaxGenerated = 10_000
	// maxFaults is how many different failures of one Composition are shown, and maxShrinks how many smaller XRs are tried for each.
	maxFaults  = 3
	maxShrinks = 500
)

// generate tries a test's Composition with XRs that have the metadata of the test's, and what that can require.
func (r *run) generate(ctx context.Context, c *cases.Case) (result Result) {
	start := time.Now()
	result = Result{File: c.Pipeline.File, Name: "generated XRs"}
	defer func() { result.Findings, result.Duration = r.renderer.Place(ctx, result.Findings), time.Since(start) }()
	composer, err := r.rendererFor(c, io.Discard).Composer(ctx, c.Pipeline, c.XRD)
	if result.Findings = diag.Of(err); err != nil {
		return result
	}
	kind := composer.Kind(c.XR)
	if kind == nil || kind.Schema.Property("spec") == nil {
		result.Findings = diag.List{c.XR.Root.ProblemAt("kind", diag.NoSchema, "no XR can be made without the XRD of %s; name it in the test's xrdPath", c.XR.Kind)}
		return result
	}
	maker := example.New(kind, r.Seed)
	var xrs []*document.Node
	for xr := range maker.Series(ctx, document.From(c.XR.Value()).With(nil, "status"), compose.UsersSpec(kind)) {
		if xrs = append(xrs, xr); len(xrs) == r.Generate {
			break
		}
	}
	if result.Name = diag.Count(len(xrs), "generated XR"); len(xrs) == 0 {
		result.Findings = diag.List{c.XR.Root.ProblemAt("kind", diag.TestFailed, "found no %s with this metadata that meets the rules of its XRD", c.XR.Kind)}
		return result
	}

	around := c.Surroundings
	around.Observed = nil
	try := func(xr *document.Node) (play *compose.Play, err error) {
		doc := document.Of(document.Rooted(xr))
		if r.UntilReady {
			return composer.UntilReady(ctx, doc, around)
		}
		if play, err = composer.Settle(ctx, doc, around, nil); len(play.Drops) > 0 {
			err = play.Drops
		}
		return play, err
	}
	var isStuck atomic.Bool
	failures, warnings := make([]error, len(xrs)), make([]diag.List, len(xrs))
	workspace.InTurns(len(xrs), r.Progress("XRs"), func(i int) {
		if !isStuck.Load() {
			play, err := try(xrs[i])
			if failures[i], warnings[i] = err, play.Last.Warnings; errors.Is(err, compose.ErrTimeout) {
				isStuck.Store(true)
			}
		}
	})
	// Of the warnings, only these say that something was not looked at.
	result.Findings = slices.Concat(warnings...).Filter(func(d diag.Diagnostic) bool { return d.Code == diag.NoSchema })
	result.Findings = slices.CompactFunc(result.Findings.Sorted(), func(a, b diag.Diagnostic) bool { return a.Message == b.Message })

	var shown []string
	for i, failure := range failures {
		if failure == nil || len(shown) == maxFaults || slices.Contains(shown, gist(failure)) {
			continue
		}
		tries, small := 0, xrs[i]
		if shown = append(shown, gist(failure)); !errors.Is(failure, compose.ErrTimeout) {
			small = example.Shrink(small, func(xr *document.Node) bool {
				if tries >= maxShrinks || len(maker.Faults(ctx, xr)) > 0 {
					return false
				}
				_, err := try(xr)
				if tries++; err == nil || gist(err) != gist(failure) {
					return false
				}
				failure = err
				return true
			})
		}
		text, _ := document.FormatYAML(small) // It was made of plain values.
		first := diag.Of(failure)[0]
		first.Related = append(first.Related, diag.Related{Message: fmt.Sprintf("for this XR, shrunk from number %d of --seed %d:", i+1, r.Seed)})
		for line := range strings.Lines(string(text)) {
			first.Related = append(first.Related, diag.Related{Message: "  " + diag.Printable(strings.TrimSuffix(line, "\n"))})
		}
		result.Findings = append(result.Findings, first)
	}
	return result
}

// gist is the same for failures with one cause.
func gist(failure error) string {
	first := diag.Of(failure)[0]
	field, _, _ := strings.Cut(first.Field, "[")
	return fmt.Sprint(first.Code, first.Pos, field)
}
