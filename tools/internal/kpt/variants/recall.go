package variants

import (
	"context"
	"maps"
	"slices"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/tools/internal/kpt/upstream"
)

// recall returns the state in which the folder was last written.
func (b *builder) recall(ctx context.Context, saved []byte) (state, error) {
	if saved == nil {
		return b.adopt(ctx)
	}
	s, err := decodeState(saved)
	if err != nil || s.base != nil {
		return s, err
	}
	// The source of such a state may also hold values that the pipeline wrote beside an edit.
	if s.base = s.baseFrom(b.customized(s.origin, b.up)); slices.Contains(s.edited, kptfile.Name) {
		s.source = b.owned(s.source)
	}
	s.source, _, err = withoutVoid(ctx, s.base, s.source, b.mutate, b.opts.Merge)
	return s, err
}

// adopt takes a package, rendered or not, for its origin with the site's edits.
// That is the commit in its lock, or else today's upstream.
func (b *builder) adopt(ctx context.Context) (state, error) {
	from := b.up
	k, err := kptfile.Parse(kptfile.Name, b.found[kptfile.Name])
	if err == nil && k.UpstreamLock != nil && k.UpstreamLock.Git.Commit != "" {
		lock := k.UpstreamLock.Git
		from, err = b.opts.Sources.load(ctx, location{repo: lock.Repo, dir: lock.Directory, ref: lock.Ref, commit: lock.Commit})
	}
	if err != nil {
		return state{}, err
	}
	a, err := b.absorb(ctx, state{origin: from.Files, source: from.Files, rendered: from.Files})
	if err != nil {
		return state{}, err
	}
	// A file that has lost its stamps, as the context does in a get for deployment, is not edited for that.
	a.source = maps.Clone(a.source)
	stamped, err := upstream.Stamp(b.dir, a.source)
	for name := range a.origin {
		if stamped[name] != nil {
			a.source[name] = stamped[name]
		}
	}
	a.base, a.source, a.rendered, a.adopted = b.owned(a.origin), b.owned(a.source), b.found, true
	return a.state, err
}

// owned returns files with what is never the site's: the names, the upstream, and the variant's functions and conditions.
func (b *builder) owned(files kptfile.Files) kptfile.Files {
	e := b.editor
	e.settings = Settings{Pipeline: b.settings.Pipeline, DeletionPolicy: b.settings.DeletionPolicy}
	edited, files := e.customized(files, b.up), maps.Clone(files)
	for _, name := range []string{kptfile.Name, kptfile.ContextFile} {
		if edited[name] != nil {
			files[name] = edited[name]
		}
	}
	return files
}
