package impact

import (
	"cmp"
	"context"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/tools/internal/composition/compose"
)

// A life is what became of an XR.
type life struct {
	*compose.Play
	known *registry.Registry
	// unsettled is why it had only one reconcile, if it did.
	unsettled error
}

// live reconciles an XR until it settles, from where an earlier life ended unless that is nil. A first life that
// does not settle, as may be due to made-up status, has one reconcile instead, and so does what follows it.
func (s *subject) live(ctx context.Context, before *life, unchecked bool) (*life, error) {
	c, err := s.side.renderer.Composer(ctx, s.Pipeline, s.XRD)
	if err != nil {
		return nil, err
	}
	c.Unchecked, before = unchecked, cmp.Or(before, &life{})
	l := &life{known: c.Known(), unsettled: before.unsettled}
	if l.unsettled == nil {
		if l.Play, err = c.Settle(ctx, s.XR, s.Surroundings, before.Play); err == nil || before.Play != nil {
			return l, err
		}
		l.unsettled = err
	}
	out, err := c.Reconcile(ctx, s.XR, s.Surroundings)
	if l.Play = (&compose.Play{Last: out, Fates: map[string]string{}}); before.Play != nil {
		for _, doc := range before.Last.Documents() {
			if !out.Keeps(doc) {
				l.Fates[compose.NameOf(doc)] = out.Fate(doc)
			}
		}
	}
	return l, err
}

// faults returns the life of a new XR, unless it fails, and what goes wrong in it.
func (s *subject) faults(ctx context.Context) (*life, diag.List) {
	l, err := s.live(ctx, nil, s.Unchecked)
	if err != nil {
		return nil, diag.Of(err)
	}
	return l, l.faults(ctx)
}

// faults returns what goes wrong in a first life. What it would delete is a warning.
func (l *life) faults(ctx context.Context) diag.List {
	if l.unsettled != nil {
		return diag.Of(l.unsettled)
	}
	return append(l.Drops, diag.Of(l.Relapse(ctx))...).Map(func(d *diag.Diagnostic) {
		if d.Code == diag.RemovesData {
			d.Severity = diag.Warning
		}
	})
}
