package variants

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/tools/internal/kpt/merge"
)

// A guard lists the edits of a site that a run would lose. One edit may show in several versions of the package.
type guard struct {
	*builder
	listed map[spot]merge.Side
	// shown has the new edits as the folder has them.
	shown map[spot]merge.Conflict
}

// A spot is the place of an edit, with either its line or its resource, as the pipeline may change both.
type spot struct {
	file, field, resource string
	line                  int
}

// protect lists the site's edits that the next state has lost, and takes those that are given up out of it.
func (b *builder) protect(ctx context.Context, now *state, old state, edited absorbed) error {
	if same(edited.rendered, edited.seen) && same(edited.base, edited.source) ||
		same(old.rendered, b.found) && same(old.base, now.base) && same(old.source, now.source) && same(old.rendered, now.rendered) {
		return nil
	}
	defer func() { merge.Conceal(b.out.Overwritten, old.rendered, now.rendered, b.found) }()
	g := guard{b, map[spot]merge.Side{}, map[spot]merge.Conflict{}}
	if err := g.newEdits(ctx, old, edited, now.rendered); err != nil {
		return err
	}
	if err := g.fromVariant(ctx, edited.state); err != nil {
		return err
	}
	return g.fromPipeline(ctx, now, old)
}

// newEdits checks those that only the folder shows, as they are to what the pipeline wrote.
func (g guard) newEdits(ctx context.Context, old state, edited absorbed, rendered kptfile.Files) error {
	if same(edited.rendered, edited.seen) {
		return nil
	}
	// One that the site's own pipeline leaves is in the source, where it is merged and checked.
	kept := map[merge.EditKey]bool{}
	if edited.effect != nil {
		edits, err := merge.Compare(ctx, edited.rendered, edited.seen, edited.effect, g.opts.Merge)
		if err != nil {
			return err
		}
		for _, e := range edits.All {
			kept[e.Key()] = !e.Lost()
		}
	}
	edits, err := g.editsOf(ctx, old)
	if err != nil {
		return err
	}
	undoes := map[[3]string]bool{}
	for _, e := range edits.All {
		undoes[[3]string{e.File, e.Field, e.Origin.Text}] = e.Upstream == e.Local
	}
	if edits, err = merge.Compare(ctx, edited.rendered, edited.seen, rendered, g.opts.Merge); err != nil {
		return err
	}
	for _, e := range edits.All {
		c := g.placed(edited.seen, e.Conflict)[0]
		for _, s := range spotsOf(c) {
			g.shown[s] = c
		}
		if e.Lost() && !e.InNewResource && !kept[e.Key()] && !undoes[[3]string{e.File, e.Field, e.Local.Text}] {
			g.list(edited.seen, e)
		}
	}
	return nil
}

func (g guard) fromVariant(ctx context.Context, s state) error {
	edits, err := merge.Compare(ctx, s.base, s.source, g.customized(s.source, g.up), g.opts.Merge)
	if err != nil {
		return err
	}
	for _, e := range edits.All {
		// An annotation with expressions moves with its function.
		if e.Altered() && !e.InNewResource && !strings.Contains(e.Field, kptfile.ExpressionsPrefix) {
			g.list(s.source, e)
		}
	}
	return nil
}

func (g guard) fromPipeline(ctx context.Context, now *state, old state) error {
	edits, err := g.editsOf(ctx, *now)
	if err != nil {
		return err
	}
	lost, err := edits.Overwritten(ctx, g.mutate, (*merge.Edit).Altered)
	if err != nil || len(lost) == 0 {
		return err
	}
	follows, err := g.following(ctx, old, lost)
	if err != nil {
		return err
	}
	givenUp := false
	for _, e := range lost {
		side, listed := g.find(now.source, e)
		if !listed && !follows(e) {
			side = g.list(now.source, e)
		}
		if side == merge.Upstream {
			e.Undo()
			givenUp = true
		}
	}
	if !givenUp {
		return nil
	}
	if now.source, err = edits.Files(); err != nil {
		return err
	}
	if err := g.remake(ctx, now); err != nil {
		return err
	}
	return g.render(ctx, now, old)
}

func (g guard) editsOf(ctx context.Context, s state) (*merge.Edits, error) {
	unedited, err := s.unedited(ctx, g.opts.Merge)
	if err != nil {
		return nil, err
	}
	return merge.Compare(ctx, unedited, s.source, s.rendered, g.opts.Merge)
}

// following returns a test of whether one of some edits is the pipeline's to change. That is a value that
// a new resource comes with, such as its namespace, or one that the pipeline set in the old state too.
func (g guard) following(ctx context.Context, old state, some []*merge.Edit) (func(*merge.Edit) bool, error) {
	edits, err := g.editsOf(ctx, old)
	if err != nil {
		return nil, err
	}
	wanted, set, own := map[merge.EditKey]bool{}, map[merge.EditKey]bool{}, map[[2]string]bool{}
	for _, e := range some {
		wanted[e.Key()] = true
	}
	for _, e := range edits.All {
		// A resource that the upstream has dropped is new from then on, but for the fields that the site had edited.
		if e.Field != "" {
			own[[2]string{e.Resource, e.Field}] = true
		}
		if e.InNewResource {
			own[[2]string{e.Resource}] = true
		}
	}
	// Outside new items, a value that the pipeline set from the start never got into the source.
	void, err := edits.Overwritten(ctx, g.mutate, func(e *merge.Edit) bool { return wanted[e.Key()] && (e.InNewItem || e.Altered()) })
	for _, e := range void {
		set[e.Key()] = true
	}
	return func(e *merge.Edit) bool {
		return set[e.Key()] || e.InNewResource && !own[[2]string{e.Resource}] && !own[[2]string{e.Resource, e.Field}]
	}, err
}

// list lists an edit in a version of the package, if that is still to do, and returns the side that decides it.
func (g guard) list(files kptfile.Files, e *merge.Edit) merge.Side {
	if side, listed := g.find(files, e); listed {
		return side
	}
	c := g.placed(files, e.Conflict)[0]
	spots := spotsOf(c)
	c = cmp.Or(g.shown[spots[0]], g.shown[spots[1]], c)
	if g.opts.Merge.Decide(c) == merge.Upstream {
		c.Taken = merge.Upstream
	}
	g.out.Overwritten = append(g.out.Overwritten, c)
	for _, s := range append(spots, spotsOf(c)...) {
		g.listed[s] = c.Taken
	}
	return c.Taken
}

func (g guard) find(files kptfile.Files, e *merge.Edit) (side merge.Side, listed bool) {
	listed = slices.ContainsFunc(spotsOf(g.placed(files, e.Conflict)[0]), func(s spot) (ok bool) {
		side, ok = g.listed[s]
		return ok
	})
	return side, listed
}

func spotsOf(c merge.Conflict) []spot {
	if c.Remark != "" { // A resource may have several comments.
		c.Field += c.Local.Text
	}
	return []spot{{file: c.File, field: c.Field, resource: c.Resource}, {file: c.File, field: c.Field, line: c.Line}}
}
