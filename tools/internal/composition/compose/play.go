package compose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/functions/crossplane/health"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

const (
	// maxRounds allows a chain of 49 resources that each wait for the one before.
	maxRounds = 100
	// maxIdle is how many reconciles in a row may only change what there was.
	maxIdle = 10
)

// A Play is the life of an XR in a cluster where all goes well. A resource has no status
// in the reconcile after it was first composed, and is ready in the next.
type Play struct {
	// Last is the outcome of the last reconcile, with the warnings of all. It is never nil.
	Last *Outcome
	// Rounds has a line about each reconcile.
	Rounds []string
	// Drops has an error for each resource that existed, and then was not composed.
	Drops diag.List
	// Fates says what became of those, by their names.
	Fates map[string]string

	c   *Composer
	job Job
	// phases has every resource that exists, and given those that a user described.
	phases map[string]phase
	given  map[string]*document.Document
}

// Settle reconciles until nothing changes. It goes on from where another play ended, unless that is nil. The play is never nil.
func (c *Composer) Settle(ctx context.Context, xr *document.Document, around Surroundings, after *Play) (p *Play, err error) {
	p = &Play{Last: newOutcome(), c: c, phases: map[string]phase{}, given: map[string]*document.Document{}}
	if p.job, p.Last.Warnings, err = c.admit(ctx, xr, around); err != nil {
		return p, err
	}
	for _, doc := range around.Observed {
		p.phases[NameOf(doc)], p.given[NameOf(doc)] = created, doc
	}
	if after != nil {
		p.phases, p.given, p.Last.Composed = maps.Clone(after.phases), maps.Clone(after.given), after.Last.Composed
		p.job = p.next(after.Last, p.phases)
	}
	furthest := maps.Clone(p.phases)
	for round, idle := 1, 0; ; round++ {
		before, job := p.Last, p.job
		out, err := c.reconcile(ctx, job, before.Documents())
		before.Warnings = append(before.Warnings, out.Warnings.Filter(func(d diag.Diagnostic) bool { return !before.Warnings.Has(d) })...)
		if out.Warnings = before.Warnings; err != nil && round > 1 {
			return p, during(err, fmt.Sprintf("in reconcile %d, with made-up status", round))
		} else if err != nil {
			return p, err
		}
		news := p.news(before, out)
		p.Last, p.Drops = out, append(p.Drops, drops(ctx, before, out, fmt.Sprintf("in reconcile %d", round))...)
		for _, doc := range out.dropped {
			p.Fates = with(p.Fates, NameOf(doc), out.Fate(doc))
			delete(p.phases, NameOf(doc))
		}
		if idle++; p.advance(furthest) {
			idle = 0
		}
		p.job = p.next(out, p.phases)
		name, field, isRestless := difference(job, p.job)
		if news != "" || isRestless {
			p.Rounds = append(p.Rounds, fmt.Sprintf("reconcile %d: %s", round, cmp.Or(news, "no change")))
		}
		if !isRestless {
			return p, nil
		}
		if round == maxRounds {
			return p, c.doc.Root.ProblemAt(c.field, diag.Limit, "does not settle within the limit of %d reconciles", maxRounds)
		}
		if idle == maxIdle {
			return p, out.blame(ctx, name, misfit(field, diag.NeverReady, "never settles: it still changes in reconcile %d", round))
		}
	}
}

// advance moves each resource of the last outcome to its next phase. It reports whether any is further than it ever was.
func (p *Play) advance(furthest map[string]phase) (isFurther bool) {
	next := map[string]phase{}
	for name := range p.Last.Composed {
		if _, exists := p.phases[name]; exists {
			next[name] = ready
		} else {
			next[name] = created
			delete(p.given, name)
		}
		if was, ok := furthest[name]; !ok || was < next[name] {
			furthest[name], isFurther = next[name], true
		}
	}
	p.phases = next
	return isFurther
}

// next returns the job that follows an outcome.
func (p *Play) next(out *Outcome, phases map[string]phase) Job {
	job := p.job
	job.XR, job.Observed = job.XR.DeepCopy(), nil
	job.XR.Object["status"] = document.From(out.XR.Object["status"]).Value()
	for _, name := range slices.Sorted(maps.Keys(out.Composed)) {
		job.Observed = append(job.Observed, p.c.known.observed(name, out.Composed[name], p.given[name], phases[name]))
	}
	return job
}

// difference finds a field in which two jobs differ. Name is that of its resource, or empty for the XR.
func difference(a, b Job) (name, field string, differ bool) {
	earlier := map[string]*document.Node{}
	for _, doc := range a.Observed {
		earlier[NameOf(doc)] = doc.Root
	}
	for _, doc := range b.Observed {
		if route, differ := document.Differ(earlier[NameOf(doc)], doc.Root); differ {
			return NameOf(doc), route.String(), true
		}
	}
	route, differ := document.Differ(document.From(a.XR.Object), document.From(b.XR.Object))
	return "", route.String(), differ || len(a.Observed) != len(b.Observed)
}

// news says what a reconcile does that the one before did not.
func (p *Play) news(before, out *Outcome) string {
	var added, changed, nowReady, dropped, parts []string
	for _, name := range slices.Sorted(maps.Keys(out.Composed)) {
		_, exists := p.phases[name]
		switch old := before.Composed[name]; {
		case !exists:
			added = append(added, name)
		case old != nil && !document.Equal(document.From(old.Object), document.From(out.Composed[name].Object)):
			changed = append(changed, name)
		}
		_, wasUnready := before.unready[name]
		if _, isUnready := out.unready[name]; !isUnready && (before.Composed[name] == nil || wasUnready) {
			nowReady = append(nowReady, name)
		}
	}
	for _, doc := range out.dropped {
		dropped = append(dropped, NameOf(doc))
	}
	for i, names := range [][]string{added, changed, dropped, nowReady} {
		if len(names) > 0 {
			parts = append(parts, []string{"adds ", "changes ", "deletes ", "ready: "}[i]+strings.Join(names, ", "))
		}
	}
	if out.isReady() && !before.isReady() {
		parts = append(parts, "the XR is ready")
	}
	return out.secrets.Hide(diag.Printable(strings.Join(parts, "; ")))
}

func (out *Outcome) isReady() bool { return out.XR != nil && health.Healthy(out.XR.Object) }

// drops returns the deletions of an outcome, each at the line that composed it in the one before.
func drops(ctx context.Context, before, out *Outcome, when string) (found diag.List) {
	for i, d := range out.deletions() {
		if name := NameOf(out.dropped[i]); before.Composed[name] != nil && before.steps != nil && out.Composed[name] == nil {
			found = append(found, before.blame(ctx, name, misfit("", diag.RemovesData, "exists, and is no longer composed %s, so Crossplane would delete it", when))...)
		} else {
			d.Related = []diag.Related{{Message: when}}
			found = append(found, d)
		}
	}
	return found
}

// during tells the findings of an error when they came about.
func during(err error, when string) error {
	if errors.Is(err, ErrTimeout) {
		return fmt.Errorf("%s: %w", when, err)
	}
	return diag.Of(err).Map(func(d *diag.Diagnostic) { d.Related = append(d.Related, diag.Related{Message: when}) })
}
