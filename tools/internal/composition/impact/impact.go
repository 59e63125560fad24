// Package impact says what a change of a project does to the resources that its XRs have composed.
//
// The XRs are those of its examples and tests (side.go). Each is reconciled with the old project until it settles,
// and from there with the new one, as it would be in a cluster (life.go). It is also made anew on both (compare.go).
package impact

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/tools/internal/review"
	"github.com/weft/weft/tools/internal/workspace"
)

// A Change is from one state of a project to another. It must be closed.
type Change struct {
	old, now *side
	// strict makes an error of a deletion, and of an XR that is not compared.
	strict bool
}

// Open finds the XRs of two sides. A side that has Compositions and no targets gets its definitions as targets.
func Open(ctx context.Context, old, now *workspace.Side, strict bool) *Change {
	c := &Change{open(ctx, old), open(ctx, now), strict}
	hasStep := c.old.hasStep() || c.now.hasStep()
	c.old.retarget(hasStep)
	c.now.retarget(hasStep)
	return c
}

// Close ends the engines' processes.
func (c *Change) Close() {
	c.old.renderer.Close()
	c.now.renderer.Close()
}

// Compare returns the changes for each XR, under the name of its file or its test.
func (c *Change) Compare(ctx context.Context, progress func(done, total int)) *review.Report {
	pairs, left := c.pairs()
	reports := make([]*review.Report, len(pairs)+len(left))
	workspace.InTurns(len(reports), progress, func(i int) {
		var of *subject
		if i < len(pairs) {
			of, reports[i] = pairs[i].now, pairs[i].compare(ctx)
		} else {
			of = left[i-len(pairs)]
			reports[i] = &review.Report{Findings: survive(ctx, of, c.now)}
		}
		reports[i].Findings = reports[i].Findings.Map(func(d *diag.Diagnostic) { d.Target = of.label })
	})
	all := &review.Report{}
	if len(reports) > 0 || c.now.isCrossplane() || c.now.hasStep() {
		all.Findings = slices.Concat(c.old.doubts, c.now.doubts, c.untried())
	}
	isSaid := map[string]bool{}
	for _, report := range reports {
		report.Findings = report.Findings.Filter(func(d diag.Diagnostic) bool {
			defer func() { isSaid[d.Error()] = true }()
			return !isSaid[d.Error()]
		})
		all.Add(report)
	}
	all.Findings = all.Findings.Silenced(c.now.Project.Config.Ignore).Map(func(d *diag.Diagnostic) {
		all.IsPartial = all.IsPartial || d.Code == diag.NotCompared
		if c.strict && (d.Code == diag.RemovesData || d.Code == diag.NotCompared) {
			d.Severity = diag.Error
		}
	})
	return all
}

// pairs matches each XR of the new side with the old side's: by where it is written, or else by its name.
// Left are the old ones that are changed or gone.
func (c *Change) pairs() (pairs []pair, left []*subject) {
	for _, now := range c.now.subjects {
		pairs = append(pairs, pair{now: now})
	}
	unmatched := slices.Clone(c.old.subjects)
	for _, isSamePlace := range []bool{true, false} {
		for i, p := range pairs {
			j := slices.IndexFunc(unmatched, func(old *subject) bool {
				return p.old == nil && objects.Named(old.XR.Root) == objects.Named(p.now.XR.Root) && (!isSamePlace || old.place == p.now.place)
			})
			if j < 0 {
				continue
			}
			if pairs[i].old = unmatched[j]; !document.Equal(unmatched[j].XR.Root, p.now.XR.Root) {
				left = append(left, unmatched[j])
			}
			unmatched = slices.Delete(unmatched, j, j+1)
		}
	}
	return pairs, append(left, unmatched...)
}

// untried warns of each Composition that no XR goes with.
func (c *Change) untried() (found diag.List) {
	for _, source := range c.now.definitions {
		for _, doc := range source.Docs {
			name := objects.Named(doc.Root).Name
			if doc.Kind == "Composition" && !slices.ContainsFunc(c.now.subjects, func(s *subject) bool { return s.composition == name }) {
				message := fmt.Sprintf("what the Composition %s composes is not compared, as no example or test has an XR for it", diag.Printable(name))
				found = append(found, diag.Diagnostic{Severity: diag.Warning, Code: diag.NotCompared, Pos: diag.Position{File: source.File}, Message: message})
			}
		}
	}
	return found
}
