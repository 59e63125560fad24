package variants

import (
	"context"
	"path"
	"strings"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/tools/internal/kpt/merge"
)

// SiteEdits returns the unrendered package of a variant's folder without and with
// the site's own edits. It reads no upstream, and runs no function.
func SiteEdits(ctx context.Context, files kptfile.Files, opts merge.Options) (before, after kptfile.Files, err error) {
	s, err := decodeState(files[StateName])
	if err != nil {
		return nil, nil, err
	}
	if s.base == nil {
		s.base = s.baseFrom(s.origin)
	}
	edited, err := s.with(ctx, withoutState(files), nil, opts)
	if err != nil {
		return nil, nil, err
	}
	before, err = edited.unedited(ctx, opts)
	return before, edited.source, err
}

// unedited returns the source without the site's edits: the base, with the things that the pipeline made and the source holds.
func (s state) unedited(ctx context.Context, opts merge.Options) (kptfile.Files, error) {
	if s.made == nil {
		return s.base, nil
	}
	files, _, err := merge.Follow(ctx, s.bare, s.made, s.base, taking(merge.Local, opts))
	return files, err
}

// taking returns options for a merge whose conflicts are nobody's concern.
func taking(side merge.Side, opts merge.Options) merge.Options {
	return merge.Options{OnConflict: side, Registry: opts.Registry}
}

// An absorbed state has the new edits of a folder in its source.
type absorbed struct {
	state
	// The new edits lead from the state's rendered package to seen.
	seen kptfile.Files
	// effect is what the pipeline makes of the source, or nil if that is not known.
	effect kptfile.Files
}

// absorb is [state.with] for what the folder holds.
func (b *builder) absorb(ctx context.Context, s state) (absorbed, error) {
	if !same(s.rendered, b.found) {
		if _, err := kptfile.Open(b.dir, b.found); err != nil {
			return absorbed{}, err
		}
	}
	return s.with(ctx, b.found, b.mutate, b.opts.Merge)
}

// with takes in the new edits of local. The pipeline may be nil.
func (s state) with(ctx context.Context, local kptfile.Files, mutate merge.Pipeline, opts merge.Options) (absorbed, error) {
	a := absorbed{state: s, seen: local}
	if same(s.rendered, local) {
		return a, nil
	}
	source, held, err := merge.Unrender(ctx, a.source, a.rendered, a.seen, mutate, opts)
	if err == nil && mutate != nil && a.catchUp(ctx, source, mutate, opts) {
		source, held, err = merge.Unrender(ctx, a.source, a.rendered, a.seen, mutate, opts)
	}
	if err != nil {
		return a, err
	}
	unedited, err := a.hold(ctx, held, opts)
	if a.source = source; err == nil && mutate != nil {
		a.source, a.effect, err = withoutVoid(ctx, unedited, source, mutate, opts)
	}
	return a, err
}

// catchUp renders the source with the settings that edited has, and reports whether it had to.
// What the pipeline writes with those is no edit, even if the folder has it already.
func (a *absorbed) catchUp(ctx context.Context, edited kptfile.Files, mutate merge.Pipeline, opts merge.Options) bool {
	source, err := merge.Configured(ctx, a.source, edited, opts)
	if err != nil || same(source, a.source) && !same(a.source, a.rendered) {
		return false
	}
	rendered, err := mutate(ctx, source)
	if err != nil { // The run's own render will say why.
		return false
	}
	seen, _, err := merge.Follow(ctx, a.rendered, rendered, a.seen, taking(merge.Local, opts))
	if err == nil {
		a.source, a.rendered, a.seen = source, rendered, seen
	}
	return err == nil
}

// hold notes the things that the pipeline made, and that edited has although the source has not. It returns the source with those.
func (s *state) hold(ctx context.Context, edited kptfile.Files, opts merge.Options) (kptfile.Files, error) {
	made, err := merge.Made(ctx, s.source, edited, s.rendered, opts)
	switch {
	case err != nil || same(made, s.source):
	case s.made == nil:
		s.bare, s.made = s.source, made
	default:
		s.made, _, err = merge.Follow(ctx, s.source, made, s.made, taking(merge.Upstream, opts))
	}
	return made, err
}

// withoutVoid returns after without those edits since before that the pipeline would make by itself, and what it makes of that.
func withoutVoid(ctx context.Context, before, after kptfile.Files, mutate merge.Pipeline, opts merge.Options) (source, effect kptfile.Files, _ error) {
	effect, err := mutate(ctx, after)
	if err != nil {
		return after, nil, ctx.Err()
	}
	source, err = merge.WithoutVoid(ctx, before, after, effect, mutate, opts, func(e *merge.Edit) bool {
		return path.Base(e.File) != kptfile.Name || strings.HasPrefix(e.Field, "metadata.labels") || strings.HasPrefix(e.Field, "metadata.annotations")
	})
	return source, effect, err
}
