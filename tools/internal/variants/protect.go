package variants

import (
	"context"
	"slices"
	"strings"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/tools/internal/merge"
)

// protect lists the site's edits that the next state has lost, and takes those that are given up out of it.
// The new edits lead from edited's rendered package to seen.
func (b *builder) protect(ctx context.Context, now *state, old, edited state, seen kptfile.Files) error {
	if same(edited.rendered, seen) && same(edited.base, edited.source) ||
		same(old.rendered, b.found) && same(old.base, now.base) && same(old.source, now.source) && same(old.rendered, now.rendered) {
		return nil
	}
	defer func() { merge.Conceal(b.out.Overwritten, old.rendered, now.rendered, b.found) }()
	// Only the folder shows an edit to what the pipeline wrote.
	edits, err := merge.Compare(ctx, edited.rendered, seen, now.rendered, b.opts.Merge)
	if err != nil {
		return err
	}
	for _, e := range edits.All {
		decided := func(c merge.Conflict) bool {
			return c.Taken == merge.Upstream && b.placed(seen, e.Conflict)[0].Within(c)
		}
		if e.Lost() && !e.InNewResource && !slices.ContainsFunc(b.out.Conflicts, decided) {
			b.overwrite(seen, e)
		}
	}
	if edits, err = merge.Compare(ctx, edited.base, edited.source, b.customized(edited.source, b.up), b.opts.Merge); err != nil {
		return err
	}
	for _, e := range edits.All {
		// An annotation with expressions moves with its function.
		if e.Altered() && !e.InNewResource && !strings.Contains(e.Field, kptfile.ExpressionsPrefix) {
			b.overwrite(edited.source, e)
		}
	}
	return b.protectFromPipeline(ctx, now, old)
}

func (b *builder) protectFromPipeline(ctx context.Context, now *state, old state) error {
	edits, err := merge.Compare(ctx, now.base, now.source, now.rendered, b.opts.Merge)
	if err != nil {
		return err
	}
	lost, err := edits.Overwritten(ctx, b.mutate, (*merge.Edit).Altered)
	if err != nil || len(lost) == 0 {
		return err
	}
	held, err := b.heldBefore(ctx, old, lost)
	if err != nil {
		return err
	}
	givenUp := false
	for _, e := range lost {
		listed := b.listed(now.source, e)
		// The pipeline may change what a new resource comes with, such as its namespace.
		if was, known := held[e.Key()]; listed == nil && (was || !known && !e.InNewResource) {
			listed = b.overwrite(now.source, e)
		}
		if listed != nil && listed.Taken == merge.Upstream {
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
	if err := b.remake(ctx, now); err != nil {
		return err
	}
	return b.render(ctx, now, old)
}

// heldBefore tells for each of some edits that the old state has whether it had effect there.
// If not, the value was the pipeline's all along, and goes on following it.
func (b *builder) heldBefore(ctx context.Context, old state, some []*merge.Edit) (map[merge.EditKey]bool, error) {
	edits, err := merge.Compare(ctx, old.base, old.source, old.rendered, b.opts.Merge)
	if err != nil {
		return nil, err
	}
	wanted, held := map[merge.EditKey]bool{}, map[merge.EditKey]bool{}
	for _, e := range some {
		wanted[e.Key()] = true
	}
	for _, e := range edits.All {
		held[e.Key()] = true
	}
	void, err := edits.Overwritten(ctx, b.mutate, func(e *merge.Edit) bool { return wanted[e.Key()] })
	for _, e := range void {
		held[e.Key()] = false
	}
	return held, err
}

// overwrite lists an edit in a version of the package, unless it is listed as another version has it.
func (b *builder) overwrite(files kptfile.Files, e *merge.Edit) *merge.Conflict {
	if listed := b.listed(files, e); listed != nil {
		return listed
	}
	c := b.placed(files, e.Conflict)[0]
	if b.opts.Merge.Decide(c) == merge.Upstream {
		c.Taken = merge.Upstream
	}
	b.out.Overwritten = append(b.out.Overwritten, c)
	return &c
}

func (b *builder) listed(files kptfile.Files, e *merge.Edit) *merge.Conflict {
	c := b.placed(files, e.Conflict)[0]
	for _, other := range b.out.Overwritten {
		if other.File == c.File && other.Field == c.Field && (other.Line == c.Line || other.Resource == c.Resource) && (other.Local == c.Local || !strings.HasSuffix(c.Field, "(comment)")) {
			return &other
		}
	}
	return nil
}
