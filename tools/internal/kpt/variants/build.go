package variants

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"

	"github.com/weft/weft/functions/expr"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/tools/internal/kpt/merge"
)

// A builder computes the folder of one variant.
type builder struct {
	editor
	opts Options
	up   *source
	// found is what the folder holds, but for its state.
	found kptfile.Files
	out   Outcome
	// checker is shared by the variants of a run.
	checker func() (*check.Checker, error)
	// lines maps those of a version of a file to the folder's, by the first byte of that version.
	lines map[*byte]func(int) int
}

func (in *Input) builder(v *Variant, opts Options) *builder {
	dir := filepath.Join(opts.Dir, filepath.FromSlash(v.folder()))
	return &builder{editor: editor{Variant: v, in: in, dir: dir}, opts: opts, out: Outcome{Folder: v.folder()}, lines: map[*byte]func(int) int{}}
}

// prepare resolves the variant's settings, and gets its upstream.
func (b *builder) prepare(ctx context.Context) (err error) {
	r := &resolver{ctx: ctx, known: expr.Vars{
		"variant":    metadata{b.Metadata.Name, b.Metadata.Namespace, b.Spec.Labels, b.Spec.Annotations}.summary(),
		"downstream": map[string]string{"repo": b.Spec.Downstream.Repo, "package": b.Spec.Downstream.Package},
	}}
	if b.settings = r.settings(b.Spec.Settings); r.err != nil {
		return r.err
	}
	b.up, err = b.opts.Sources.get(ctx, b.in, b.Metadata.Namespace, b.Spec.Upstream)
	return err
}

// build fills in the outcome. Undecided conflicts keep their local values, so that there are edits to show.
func (b *builder) build(ctx context.Context) error {
	if err := b.prepare(ctx); err != nil {
		return err
	}
	before, err := b.read()
	if err != nil {
		return err
	}
	b.found = withoutState(before)
	var old state
	var edited absorbed
	if before != nil {
		if old, err = b.recall(ctx, before[StateName]); err != nil {
			return err
		}
		if edited, err = b.absorb(ctx, old); err != nil {
			return err
		}
	}
	now, err := b.update(ctx, old, edited.state)
	if err == nil {
		err = b.render(ctx, &now, old)
	}
	if err == nil {
		err = b.protect(ctx, &now, old, edited)
	}
	if err == nil && b.out.Sound() {
		err = b.judge(ctx, now, old)
	}
	if err != nil && len(merge.Undecided(b.out.Conflicts)) > 0 { // They may well be the cause.
		return ctx.Err()
	} else if err != nil {
		return err
	}
	return b.plan(before, now)
}

// plan gives the outcome the edits that lead to a state.
func (b *builder) plan(before kptfile.Files, now state) (err error) {
	after, out := maps.Clone(now.rendered), &b.out
	if after[StateName], err = now.encode(); err != nil {
		return err
	}
	out.Edits, out.private = before.Edits(after), now.private()
	for i, e := range out.Edits {
		if e.Path == StateName && out.private[StateName] != nil {
			out.Edits[i].Mode = 0o600
		} else if e.Old == nil {
			out.Edits[i].Mode = b.up.mode(e.Path)
		}
	}
	if out.Action = Updated; before == nil {
		out.Action = Created
	} else if len(out.Edits) == 0 {
		out.Action = Unchanged
	}
	return nil
}

// customize returns a copy of files with the variant's edits and its upstream, and the gates that are not met.
func (e editor) customize(files kptfile.Files, up *source) (_ kptfile.Files, unmet []finding, err error) {
	if files, unmet, err = e.edit(files); err != nil {
		return nil, nil, err
	}
	return files, unmet, up.record(files, path.Base(e.folder()))
}

// customized is customize for a version that stays as it is if it cannot take the edits.
func (e editor) customized(files kptfile.Files, up *source) kptfile.Files {
	if edited, _, err := e.customize(files, up); err == nil {
		return edited
	}
	return files
}

// read returns the folder's files if the variant may change them, and nil if there are none.
func (b *builder) read() (kptfile.Files, error) {
	if entries, err := os.ReadDir(b.dir); errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil, nil
	}
	files, err := kptfile.ReadDir(b.dir, true)
	if err != nil {
		return nil, err
	}
	k, err := kptfile.Parse(filepath.Join(b.dir, kptfile.Name), files[kptfile.Name])
	if err != nil {
		return nil, err
	}
	switch owner := k.Metadata.Annotations[ownerNote]; {
	case owner == b.owner() || b.settings.AdoptionPolicy == adoptExisting:
		return files, nil
	case owner == "":
		return nil, errors.New("a package that no variant made is there; to take it over, set adoptionPolicy: adoptExisting")
	default:
		return nil, fmt.Errorf("the package there belongs to %s; to take it over, set adoptionPolicy: adoptExisting", owner)
	}
}

// render gives a state its rendered package. An error tells where its cause is written.
func (b *builder) render(ctx context.Context, now *state, old state) error {
	var steps []pipeline.Report
	var err error
	if now.rendered, steps, err = b.run(ctx, now.source); err != nil {
		return b.explain(ctx, b.tracer(now.source), err, steps, old)
	}
	b.out.warnings = b.tracer(now.source).warnings(steps)
	return nil
}

// run returns the reports of the steps also after an error, as the renderer's log would mix all variants.
func (b *builder) run(ctx context.Context, files kptfile.Files) (kptfile.Files, []pipeline.Report, error) {
	tree, err := kptfile.Open(b.dir, files)
	if err != nil {
		return nil, nil, err
	}
	result, err := b.opts.Renderer.Render(ctx, tree)
	if err != nil {
		return nil, result.Steps, err
	}
	files, err = result.Files()
	return files, result.Steps, err
}

func (b *builder) mutate(ctx context.Context, files kptfile.Files) (kptfile.Files, error) {
	return b.opts.Renderer.Mutate(ctx, b.dir, files)
}
