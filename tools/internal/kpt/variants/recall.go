package variants

import (
	"context"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"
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
	unedited, err := injectedAs(b.customized(s.origin, b.up), s.source)
	if err != nil {
		return s, err
	}
	// The source of such a state may also hold values that the pipeline wrote beside an edit.
	if s.base = s.baseFrom(unedited); slices.Contains(s.edited, kptfile.Name) {
		s.source = b.owned(s.source)
	}
	s.source, _, err = withoutVoid(ctx, s.base, s.source, b.mutate, b.opts.Merge)
	return s, err
}

// injectedAs returns files with the values that were injected into source. Injection replaces
// a whole field, so they are never the site's, whatever the injected objects hold today.
func injectedAs(files, source kptfile.Files) (kptfile.Files, error) {
	files, source = maps.Clone(files), maps.Clone(source)
	injected := map[diag.Object]*yaml.Node{}
	err := eachPoint(source, func(_ string, n *yaml.Node) error {
		if yamllayout.Get(n, "metadata", "annotations", injectedNote) != nil {
			injected[yamllayout.Named(n)] = n
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return files, eachPoint(files, func(_ string, n *yaml.Node) error {
		point := object{Object: yamllayout.Named(n)}
		if was := injected[point.Object]; was != nil && yamllayout.Get(was, point.injected()) != nil {
			yamllayout.Set(n, point.injected(), yaml.CopyYNode(yamllayout.Get(was, point.injected())))
			yamllayout.Put(n, yamllayout.Text(was, "metadata", "annotations", injectedNote), "metadata", "annotations", injectedNote)
		}
		return nil
	})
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
