package compose

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/functions/crossplane/health"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// UntilReady is [Composer.Settle] for a Composition that must drop nothing and become ready, and that must
// then keep all its resources whichever turns unready again.
func (c *Composer) UntilReady(ctx context.Context, xr *document.Document, around Surroundings) (*Play, error) {
	p, err := c.Settle(ctx, xr, around, nil)
	switch {
	case len(p.Drops) > 0:
		return p, p.Drops
	case err != nil:
		return p, err
	case !p.Last.isReady():
		return p, p.neverReady(ctx)
	}
	return p, p.Relapse(ctx)
}

func (p *Play) neverReady(ctx context.Context) (found diag.List) {
	for _, doc := range p.job.Observed {
		stated, isUnready := p.Last.unready[NameOf(doc)]
		why := "no step says that it is ready; end the pipeline with function-auto-ready, or set its readiness"
		if fields, _ := doc.Value().(map[string]any); stated {
			why = "a step says that it is not ready"
		} else if !health.Healthy(fields) {
			why = "it has no Ready condition and no health check, so a step must say that it is ready"
		}
		if isUnready {
			found = append(found, p.Last.blame(ctx, NameOf(doc), misfit("", diag.NeverReady, "keeps the XR unready: %s", why))...)
		}
	}
	if len(found) == 0 {
		d := p.c.doc.Root.ProblemAt(p.c.field, diag.NeverReady, "a step keeps the XR unready, though all that is composed is ready")
		for _, e := range p.Last.Events {
			if e.Reason == crossplane.HeldBack {
				d.Related = append(d.Related, diag.Related{Message: e.Message})
			}
		}
		found = diag.List{d}
	}
	return found
}

// Relapse reconciles a settled play with some resources unready again, and fails if that drops any. It
// tries all at once, and halves that are chosen so that each resource is once unready while any other is ready.
func (p *Play) Relapse(ctx context.Context) error {
	all := slices.Sorted(maps.Keys(p.phases))
	groups := [][]string{all}
	for bit := range bits.Len(uint(max(len(all)-1, 0))) {
		var halves [2][]string
		for i, name := range all {
			halves[i>>bit&1] = append(halves[i>>bit&1], name)
		}
		groups = append(groups, halves[:]...)
	}
	for _, names := range groups {
		if err := p.relapse(ctx, names); err != nil {
			return err
		}
	}
	return nil
}

// relapse blames as few of the resources as it can find by halving.
func (p *Play) relapse(ctx context.Context, names []string) error {
	phases := maps.Clone(p.phases)
	for _, name := range names {
		phases[name] = relapsed
	}
	job := p.next(p.Last, phases)
	if _, _, differ := difference(p.job, job); !differ {
		return nil
	}
	out, err := p.c.reconcile(ctx, job, p.Last.Documents())
	if err == nil && len(out.dropped) == 0 {
		return nil
	}
	when := fmt.Sprintf("while %q is unready again", names[0])
	if half := len(names) / 2; half > 0 && !errors.Is(err, ErrTimeout) {
		for _, fewer := range [][]string{names[:half], names[half:]} {
			if err := p.relapse(ctx, fewer); err != nil {
				return err
			}
		}
		when = fmt.Sprintf("while %q and %s are unready again", names[0], diag.Count(len(names)-1, "other"))
	}
	if err != nil {
		return during(err, when)
	}
	return drops(ctx, p.Last, out, when)
}
