// Package impact says what a change of a project does to the resources that its XRs have composed.
//
// The XRs are those of its examples and tests (side.go). Each is reconciled with the old project until it
// settles, and from there with the new one, as it would be in a cluster (life.go).
package impact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/tools/internal/composition/cases"
	"github.com/weft/weft/tools/internal/composition/compose"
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
	return &Change{open(ctx, old), open(ctx, now), strict}
}

// Close ends the engines' processes.
func (c *Change) Close() {
	c.old.renderer.Close()
	c.now.renderer.Close()
}

// Compare returns the changes for each XR, under the name of its file or its test.
func (c *Change) Compare(ctx context.Context, progress func(done, total int)) *review.Report {
	pairs := make([][2]*subject, len(c.now.subjects))
	left := slices.Clone(c.old.subjects)
	for i, now := range c.now.subjects {
		pairs[i][1] = now
		if j := slices.IndexFunc(left, func(old *subject) bool { return old.key == now.key }); j >= 0 {
			pairs[i][0] = left[j]
			if document.Equal(left[j].XR.Root, now.XR.Root) {
				left = slices.Delete(left, j, j+1)
			}
		}
	}
	reports := make([]*review.Report, len(pairs)+len(left))
	workspace.InTurns(len(reports), progress, func(i int) {
		if i < len(pairs) {
			reports[i] = c.compare(ctx, pairs[i][0], pairs[i][1])
		} else {
			reports[i] = c.survive(ctx, left[i-len(pairs)])
		}
	})
	all := &review.Report{}
	if len(reports) > 0 || c.now.isCrossplane() {
		all.Findings = slices.Concat(c.old.doubts, c.now.doubts)
		all.IsPartial = len(all.Findings) > 0
	}
	for _, report := range reports {
		report.Findings = report.Findings.Filter(func(d diag.Diagnostic) bool { return !all.Findings.Has(d) })
		all.Add(report)
	}
	all.Findings = all.Findings.Silenced(c.now.Project.Config.Ignore).Map(func(d *diag.Diagnostic) {
		if c.strict && (d.Code == diag.RemovesData || d.Code == diag.NotCompared) {
			d.Severity = diag.Error
		}
	})
	return all
}

// compare takes nil for an XR that the old side lacks.
func (c *Change) compare(ctx context.Context, old, now *subject) (report *review.Report) {
	defer func() { report.Findings = report.Findings.Map(func(d *diag.Diagnostic) { d.Target = now.label }) }()
	const unknown = "cannot tell what the change does to this XR"
	var (
		before *life
		err    error
	)
	if old != nil {
		if before, err = old.live(ctx, nil, true); err != nil {
			return &review.Report{IsPartial: true, Findings: old.side.doubt(ctx, unknown, err)}
		}
	}
	after, err := now.live(ctx, before, now.Unchecked)
	if err != nil && diag.Of(err)[0].Code == diag.NotEvaluated {
		return &review.Report{IsPartial: true, Findings: now.side.doubt(ctx, unknown, err)}
	}
	// What the server would refuse is shown all the same. It is no finding if it was so before.
	var refused diag.List
	if err != nil {
		refused = now.side.placed(ctx, err)
		if errors.Is(err, compose.ErrTimeout) {
			return &review.Report{IsPartial: true, Findings: refused}
		}
		if after, err = now.live(ctx, before, true); err != nil {
			return &review.Report{IsPartial: true, Findings: refused}
		}
		if old != nil {
			earlier := old.refusals(ctx)
			refused = refused.Filter(func(d diag.Diagnostic) bool {
				return !slices.ContainsFunc(earlier, func(e diag.Diagnostic) bool {
					return e.Object == d.Object && e.Field == d.Field && e.Message == d.Message
				})
			})
		}
	}
	// What stays is given too, so that its secrets are hidden in what changes.
	sides := [2][]review.Object{}
	for i, play := range []*life{before, after} {
		docs := slices.Concat(now.Secrets, now.Required)
		if play != nil {
			for _, doc := range play.Last.Documents() {
				docs = append(docs, shown(doc))
			}
		}
		for _, doc := range docs {
			sides[i] = append(sides[i], review.Object{Document: doc})
		}
	}
	report = review.Compare(ctx, now.label, sides[0], sides[1], after.known)
	report.Findings = slices.Concat(refused, deletions(before, after), report.Findings.Filter(func(d diag.Diagnostic) bool { return d.Code != diag.RemovesData }))
	if after.unsettled != nil {
		report.IsPartial = true
		report.Findings = append(report.Findings, cmp.Or(old, now).side.doubt(ctx, "only the first reconcile of this XR is compared, as it does not settle", after.unsettled)...)
	}
	return report
}

// shown returns a composed resource without what derives from the XR's uid, which a cluster has another of.
// If its name does, it goes by its name in the Composition, in brackets.
func shown(doc *document.Document) *document.Document {
	metadata := doc.Root.Get("metadata")
	owners := slices.DeleteFunc(slices.Clone(metadata.Get("ownerReferences").Items()), func(owner *document.Node) bool { return owner.Get("controller").Bool() })
	if metadata = metadata.With(nil, "ownerReferences"); len(owners) > 0 {
		metadata = metadata.With(document.NewArray(owners...), "ownerReferences")
	}
	if metadata.Get("generateName") != nil {
		metadata = metadata.With(nil, "generateName").With(document.NewString("["+compose.NameOf(doc)+"]"), "name")
	}
	return compose.DocumentOf(doc.Root.With(metadata, "metadata"))
}

// survive tries an XR that the new side has changed or lacks, since a cluster may still have one like it.
func (c *Change) survive(ctx context.Context, old *subject) *review.Report {
	report := &review.Report{}
	served := cases.For(old.XR, c.now.definitions)
	i := slices.IndexFunc(served, func(other *cases.Case) bool { return other.Name == old.composition })
	if i < 0 {
		return report
	}
	before, err := old.live(ctx, nil, true)
	if err != nil {
		return report
	}
	served[i].Surroundings = old.Surroundings
	if after, err := (&subject{Case: served[i], side: c.now}).live(ctx, before, true); err != nil {
		report.Findings = c.now.doubt(ctx, "cannot tell what the change does to this XR as it was", err)
	} else {
		report.Findings = deletions(before, after)
	}
	report.Findings = report.Findings.Map(func(d *diag.Diagnostic) { d.Target = old.label })
	return report
}

// deletions takes nil for a life before the first.
func deletions(before, after *life) (found diag.List) {
	if before == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(after.Dropped)) {
		o := before.Last.Composed[name]
		if o == nil || !after.Dropped[name] {
			continue
		}
		d := diag.Diagnostic{Code: diag.RemovesData, Object: objects.Named(shown(compose.DocumentOf(document.From(o.Object))).Root), Message: fmt.Sprintf("Crossplane deletes it, as no step composes %q any more", name)}
		if after.Last.Composed[name] != nil {
			d.Message = fmt.Sprintf("Crossplane deletes it and makes it anew, as for a while no step composes %q", name)
		}
		found = append(found, d)
	}
	return after.Last.Hide(found.AsWarnings())
}
