package variants

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/tools/internal/kpt/merge"
)

// update returns the next state, but for its rendered package: today's upstream, with the variant's
// edits and those that the site has in edited. Both states are empty for a new folder.
func (b *builder) update(ctx context.Context, old, edited state) (now state, err error) {
	now.origin = b.up.Files
	base, unmet, err := b.customize(b.up.Files, b.up)
	if now.base, now.source, b.out.unmet = base, base, unmet; same(edited.base, edited.source) {
		return now, b.traced(b.up.Files, err)
	}
	if err != nil { // Perhaps the site's edits make the package fit the variant.
		now.base = b.up.Files
	}
	source := edited.source
	if !same(edited.base, now.base) {
		// With the variant's edits on all three sides, they cannot conflict. Its functions come back afterwards.
		e := b.editor
		e.settings.Pipeline.Mutators, e.settings.Pipeline.Validators = nil, nil
		local := e.customized(source, b.up)
		merged, conflicts, err := merge.Package(ctx, e.customized(edited.base, b.up), e.customized(now.base, b.up), local, b.deciding(local))
		if err != nil {
			return now, err
		}
		source, b.out.Conflicts = merged, b.placed(local, conflicts...)
		if now.base, err = b.withoutClaims(ctx, now.base, edited); err != nil {
			return now, err
		}
	}
	if now.source, b.out.unmet, err = b.customize(source, b.up); err != nil {
		return now, b.traced(source, err)
	}
	if now.bare, now.made = edited.bare, edited.made; same(now.source, old.source) && b.found != nil && same(old.rendered, b.found) {
		return now, nil
	}
	return now, b.remake(ctx, &now)
}

// withoutClaims returns base without the values that the site had before the variant came to set the same. They stay its edits.
func (b *builder) withoutClaims(ctx context.Context, base kptfile.Files, old state) (kptfile.Files, error) {
	customized := b.customized(old.base, b.up)
	if old.adopted || same(customized, old.base) {
		return base, nil
	}
	edits, err := merge.Compare(ctx, old.base, old.source, customized, b.opts.Merge)
	if err != nil {
		return nil, err
	}
	claims := map[merge.EditKey]bool{}
	for _, e := range edits.All {
		claims[e.Key()] = !e.Altered()
	}
	return merge.Revise(ctx, old.base, base, base, b.opts.Merge, func(e *merge.Edit) {
		if claims[e.Key()] {
			e.Undo()
		}
	})
}

func (b *builder) traced(files kptfile.Files, err error) error {
	if err == nil {
		return nil
	}
	return b.tracer(files).trace(err, nil)
}

// remake merges what the pipeline would make today into the things that it made and the site
// has edited. Those that have no edit left leave the source.
func (b *builder) remake(ctx context.Context, s *state) error {
	if s.made == nil {
		return nil
	}
	opts := b.opts.Merge
	bare, _, err := merge.Package(ctx, s.made, s.bare, s.source, taking(merge.Upstream, opts))
	if err != nil {
		return err
	}
	rendered, err := b.mutate(ctx, bare)
	if err != nil { // The pipeline needs the site's version, or rendering will fail too.
		return ctx.Err()
	}
	before, err := merge.Made(ctx, bare, s.made, s.made, opts)
	if err != nil {
		return err
	}
	made, err := merge.Made(ctx, bare, s.made, rendered, opts)
	if err != nil {
		return err
	}
	source, conflicts, err := merge.Follow(ctx, before, made, s.source, b.deciding(s.source))
	if err != nil {
		return err
	}
	b.out.Conflicts = slices.Concat(b.out.Conflicts, b.placed(s.source, conflicts...))
	if s.source, _, err = merge.Package(ctx, made, bare, source, taking(merge.Local, opts)); err != nil {
		return err
	}
	s.bare = bare
	if s.made, err = merge.Made(ctx, bare, s.source, made, opts); same(s.made, bare) {
		s.bare, s.made = nil, nil
	}
	return err
}

// placed returns conflicts of a version of the package with their places in the folder.
func (b *builder) placed(files kptfile.Files, conflicts ...merge.Conflict) []merge.Conflict {
	conflicts = slices.Clone(conflicts)
	for i, c := range conflicts {
		if conflicts[i].File = filepath.Join(b.dir, c.File); len(files[c.File]) == 0 {
			continue
		}
		version := &files[c.File][0]
		if b.lines[version] == nil {
			b.lines[version] = merge.LinesIn(files[c.File], b.found[c.File])
		}
		conflicts[i].Line = b.lines[version](c.Line)
	}
	return conflicts
}

// deciding returns the options for a merge into files, whose conflicts are decided as they will be shown.
func (b *builder) deciding(files kptfile.Files) merge.Options {
	return merge.Options{Registry: b.opts.Merge.Registry, Choose: func(c merge.Conflict) merge.Side {
		return b.opts.Merge.Decide(b.placed(files, c)[0])
	}}
}
