package impact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/tools/internal/composition/cases"
	"github.com/weft/weft/tools/internal/composition/compose"
	"github.com/weft/weft/tools/internal/review"
)

// A pair is one XR on both sides. Old is nil if that side lacks it.
type pair struct{ old, now *subject }

func (p pair) compare(ctx context.Context) *review.Report {
	const unknown = "cannot tell what the change does to this XR"
	var (
		before *life
		err    error
	)
	if p.old != nil {
		if before, err = p.old.live(ctx, nil, true); err != nil {
			return &review.Report{Findings: p.old.side.doubt(ctx, unknown, err)}
		}
	}
	after, err := p.now.live(ctx, before, p.now.Unchecked)
	refused := diag.Of(err)
	if err != nil && refused[0].Code == diag.NotEvaluated {
		return &review.Report{Findings: p.now.side.doubt(ctx, unknown, err)}
	}
	// What the server would refuse is shown all the same.
	if err != nil && !errors.Is(err, compose.ErrTimeout) {
		after, err = p.now.live(ctx, before, true)
	}
	if err != nil {
		return &review.Report{IsPartial: true, Findings: p.now.side.placed(ctx, refused)}
	}
	report := review.Compare(ctx, p.now.label, p.objects(before), p.objects(after), after.known)
	risks := report.Findings.Filter(func(d diag.Diagnostic) bool { return d.Code != diag.RemovesData })
	var (
		fresh  *life
		faults diag.List
	)
	if before != nil {
		fresh, faults = p.now.faults(ctx)
	} else if len(refused) == 0 {
		faults = after.faults(ctx) // This is the life of a new XR already.
	}
	report.Findings = slices.Concat(p.newOf(ctx, append(refused, faults...)), deletions(before, after), renamed(after, fresh), risks)
	if after.unsettled != nil {
		report.Findings = append(report.Findings, cmp.Or(p.old, p.now).side.doubt(ctx, "only the first reconcile of this XR is compared, as it does not settle", after.unsettled)...)
	}
	return report
}

// newOf leaves out repeats, and what the old side had too.
func (p pair) newOf(ctx context.Context, found diag.List) (news diag.List) {
	var known diag.List
	if len(found) > 0 && p.old != nil {
		_, known = p.old.faults(ctx)
	}
	for _, d := range found {
		if !slices.ContainsFunc(known, func(e diag.Diagnostic) bool {
			return e.Object == d.Object && e.Field == d.Field && e.Message == d.Message
		}) {
			known, news = append(known, d), append(news, d)
		}
	}
	if len(news) == 0 {
		return nil
	}
	return p.now.side.placed(ctx, news)
}

// objects returns those of a life, which may be nil, and what surrounds them, so that its secrets are hidden too.
func (p pair) objects(l *life) (all []review.Object) {
	docs := slices.Concat(p.now.Secrets, p.now.Required)
	if l != nil {
		for _, doc := range l.Last.Documents() {
			docs = append(docs, shown(doc))
		}
	}
	for _, doc := range docs {
		all = append(all, review.Object{Document: doc})
	}
	return all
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
	return document.Of(doc.Root.With(metadata, "metadata"))
}

// survive tries an XR that the new side has changed or lacks, since a cluster may still have one like it.
func survive(ctx context.Context, old *subject, now *side) diag.List {
	const unknown = "cannot tell what the change does to this XR as it was"
	served := cases.For(old.XR, now.definitions)
	if len(served) == 0 && len(cases.For(old.XR, old.side.definitions)) > 0 {
		return now.doubt(ctx, unknown, errors.New("no Composition serves it any more"))
	}
	if len(served) == 0 {
		return nil
	}
	before, err := old.live(ctx, nil, true)
	if err != nil {
		return old.side.doubt(ctx, unknown, err)
	}
	next := served[max(slices.IndexFunc(served, func(other *cases.Case) bool { return other.Name == old.composition }), 0)]
	next.Surroundings = old.Surroundings
	after, err := (&subject{Case: next, side: now}).live(ctx, before, true)
	if err != nil {
		return now.doubt(ctx, unknown, err)
	}
	return deletions(before, after)
}

// deletions takes nil for a life before the first.
func deletions(before, after *life) (found diag.List) {
	if before == nil {
		return nil
	}
	for _, doc := range before.Last.Documents() {
		fate := after.Fates[compose.NameOf(doc)]
		if fate != "" && after.Last.Keeps(doc) {
			fate += ", and later make it anew"
		}
		if fate != "" {
			found = append(found, diag.Diagnostic{Severity: diag.Warning, Code: diag.RemovesData, Object: objects.Named(shown(doc).Root), Message: fate})
		}
	}
	return after.Last.Hide(found)
}

// renamed finds the resources that keep a name or a namespace which a new XR's, if it has any, would not get.
func renamed(after, fresh *life) (found diag.List) {
	if fresh == nil {
		return nil
	}
	names := map[string]diag.Object{}
	for _, doc := range fresh.Last.Documents() {
		names[compose.NameOf(doc)] = objects.Named(shown(doc).Root)
	}
	for _, doc := range after.Last.Documents() {
		kept := objects.Named(shown(doc).Root)
		if other, ok := names[compose.NameOf(doc)]; ok && other != kept {
			found = append(found, diag.Diagnostic{Severity: diag.Warning, Code: diag.InexactUpdate, Object: kept, Message: fmt.Sprintf("keeps its name, while a new XR gets %s", other)})
		}
	}
	return after.Last.Hide(found)
}
