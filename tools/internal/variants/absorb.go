package variants

import (
	"context"
	"slices"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/tools/internal/merge"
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
	if s, _, err = s.with(ctx, withoutState(files), nil, opts); err != nil || s.made == nil {
		return s.base, s.source, err
	}
	before, _, err = merge.Follow(ctx, s.bare, s.made, s.base, taking(merge.Local, opts))
	return before, s.source, err
}

// taking returns options for a merge whose conflicts are nobody's concern.
func taking(side merge.Side, opts merge.Options) merge.Options {
	return merge.Options{OnConflict: side, Registry: opts.Registry}
}

// recall returns the saved state. A package that has none is taken for its origin, rendered
// or not, with the site's edits. That is the commit in its lock, or else today's upstream.
func (b *builder) recall(ctx context.Context, saved []byte) (state, error) {
	// The names, the upstream and the variant's functions are never the site's.
	own := b.editor
	own.Variant = &Variant{Kind: b.Kind, Metadata: b.Metadata}
	own.Spec.Downstream, own.settings = b.Spec.Downstream, Settings{Pipeline: b.settings.Pipeline, DeletionPolicy: b.settings.DeletionPolicy}
	if saved != nil {
		s, err := decodeState(saved)
		if err == nil && s.base == nil {
			s.base = s.baseFrom(b.customized(s.origin, b.up))
			if slices.Contains(s.edited, kptfile.Name) {
				s.source = own.customized(s.source, b.up)
			}
		}
		return s, err
	}
	from := b.up
	k, err := kptfile.Parse(kptfile.Name, b.found[kptfile.Name])
	if err == nil && k.UpstreamLock != nil && k.UpstreamLock.Git.Commit != "" {
		lock := k.UpstreamLock.Git
		from, err = b.opts.Sources.load(ctx, location{repo: lock.Repo, dir: lock.Directory, ref: lock.Ref, commit: lock.Commit})
	}
	if err != nil {
		return state{}, err
	}
	s, _, err := b.absorb(ctx, state{origin: from.Files, source: from.Files, rendered: from.Files})
	s.base, s.source, s.rendered = own.customized(s.origin, b.up), own.customized(s.source, b.up), b.found
	return s, err
}

// absorb is [state.with] for what the folder holds.
func (b *builder) absorb(ctx context.Context, s state) (state, kptfile.Files, error) {
	if !same(s.rendered, b.found) {
		if _, err := kptfile.Open(b.dir, b.found); err != nil {
			return s, nil, err
		}
	}
	return s.with(ctx, b.found, b.mutate, b.opts.Merge)
}

// with returns the state with the new edits of local in its source. They are the
// difference from its rendered package to seen. The pipeline may be nil.
func (s state) with(ctx context.Context, local kptfile.Files, mutate merge.Pipeline, opts merge.Options) (_ state, seen kptfile.Files, _ error) {
	if same(s.rendered, local) {
		return s, local, nil
	}
	source, err := merge.Unrender(ctx, s.source, s.rendered, local, mutate, opts)
	if err != nil {
		return s, nil, err
	}
	// What the pipeline writes with the site's new settings is no edit, also if someone has rendered in the folder.
	configured, err := merge.Configured(ctx, s.source, source, opts)
	if err == nil && mutate != nil && (!same(configured, s.source) || same(s.source, s.rendered)) {
		if rendered, failure := mutate(ctx, configured); failure == nil {
			if local, _, err = merge.Follow(ctx, s.rendered, rendered, local, taking(merge.Local, opts)); err == nil {
				s.source, s.rendered = configured, rendered
				source, err = merge.Unrender(ctx, s.source, s.rendered, local, mutate, opts)
			}
		}
	}
	if err != nil {
		return s, nil, err
	}
	made, err := merge.Made(ctx, s.source, source, s.rendered, opts)
	switch {
	case err != nil || same(made, s.source):
	case s.made == nil:
		s.bare, s.made = s.source, made
	default:
		s.made, _, err = merge.Follow(ctx, s.source, made, s.made, taking(merge.Upstream, opts))
	}
	s.source = source
	return s, local, err
}
