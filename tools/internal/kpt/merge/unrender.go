package merge

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/yamllayout"
)

// A Pipeline returns what the mutators of a package make of it.
type Pipeline func(context.Context, Files) (Files, error)

// Unrender returns source with the edits that were made from rendered, which is what the pipeline made of it, to local.
//
// What the pipeline wrote stays out, also from a list or a text that was edited. But a step may make an object, list or
// resource only where there is none. So an edited one is taken whole if the pipeline leaves it alone, or is nil.
// Held is the result without the edits to other things that the pipeline made.
func Unrender(ctx context.Context, source, rendered, local Files, mutate Pipeline, opts Options) (carried, held Files, err error) {
	c := &carrying{whole: map[contested]bool{}, noting: true}
	carry := func() (Files, error) {
		m := newMerger(Options{OnConflict: Local, Registry: opts.Registry})
		m.undoing, m.carrying = true, c
		files, _, err := m.merge(ctx, rendered, source, local)
		return files, err
	}
	if carried, err = carry(); err != nil || len(c.whole) == 0 && !c.parted {
		return carried, carried, err
	}
	if c.noting = false; mutate != nil && len(c.whole) > 0 {
		if carried, err = c.verify(ctx, carried, local, mutate, carry); err != nil {
			return nil, nil, err
		}
	}
	c.dropping = true
	held, err = carry()
	return carried, held, err
}

// verify leaves those values whole that must be, for the package to render as local has it, and returns that package.
func (c *carrying) verify(ctx context.Context, allWhole, local Files, mutate Pipeline, carry func() (Files, error)) (Files, error) {
	wanted := census(local)
	asWritten := func(files Files) func(contested) bool {
		files, err := mutate(ctx, files)
		got := census(files)
		return func(v contested) bool {
			return err == nil && got[v.local] >= wanted[v.local] && got[v.rendered] <= wanted[v.rendered]
		}
	}
	rendersWhole, texts := asWritten(allWhole), false
	for v := range c.whole {
		c.whole[v], texts = !v.text && rendersWhole(v), texts || v.text && rendersWhole(v)
	}
	parted, err := carry()
	if err != nil || !texts {
		return parted, cmp.Or(err, ctx.Err())
	}
	// Parting a text is a guess. It stands unless only the whole text renders as it was written.
	rendersParted := asWritten(parted)
	for v := range c.whole {
		c.whole[v] = rendersWhole(v) && (!v.text || !rendersParted(v))
	}
	return carry()
}

// A carrying says what a merge for [Unrender] does with the values that the pipeline made or changed, and that were edited.
type carrying struct {
	// whole tells which keep their local version. With noting set all do, and are added.
	whole  map[contested]bool
	noting bool
	// Of any other list or object only the edits are taken, and with dropping set not even those.
	dropping bool
	// parted means that there was such a one while noting.
	parted bool
}

// A contested value is known by the sums of its two versions.
type contested struct {
	rendered, local uint64
	text            bool
}

func (m *merger) takesWhole(rendered, local *yaml.Node) bool {
	c, v := m.carrying, contested{m.sum(rendered).value, m.sum(local).value, isString(local)}
	if c.noting {
		c.whole[v] = true
	}
	return c.whole[v]
}

// census counts the values of a package's resources, at all depths, by their sums.
func census(files Files) map[uint64]int {
	h, counts := newHasher(), map[uint64]int{}
	docs, _ := resourcesOf(files)
	for _, d := range docs {
		h.sum(d.node)
	}
	for _, s := range h.sums {
		counts[s.value]++
	}
	return counts
}

// Follow is [Package] for an upstream that is a later output of a pipeline than the origin.
// All lists and maps merge by their parts, and resources are also matched by their likeness.
func Follow(ctx context.Context, origin, upstream, local Files, opts Options) (Files, []Conflict, error) {
	m := newMerger(opts)
	m.undoing = true
	return m.merge(ctx, origin, upstream, local)
}

// Made returns files with each object, list and resource that it lacks and that more has, as rendered has it.
func Made(ctx context.Context, files, more, rendered Files, opts Options) (Files, error) {
	return Revise(ctx, more, files, rendered, opts, func(e *Edit) {
		if yamllayout.IsNull(e.after) && e.before != nil && e.before.Kind != yaml.ScalarNode && is(e.result, e.before.Kind) {
			e.set(e.result)
		}
	})
}

// Configured returns source with the inputs of its pipelines as edited has them: the
// Kptfiles, package contexts and function configs. Their metadata stays the source's,
// since steps such as set-labels write there, but for the annotations that steer a render.
func Configured(ctx context.Context, source, edited Files, opts Options) (Files, error) {
	files := maps.Clone(source)
	for name, data := range edited {
		if path.Base(name) != kptfile.Name {
			continue
		}
		k, err := kptfile.Parse(name, data)
		if err != nil {
			return nil, err
		}
		inputs := []string{kptfile.Name, kptfile.ContextFile}
		for _, f := range k.Functions() {
			inputs = append(inputs, f.ConfigPath)
		}
		for _, input := range inputs {
			if input = path.Join(path.Dir(name), input); edited[input] != nil {
				files[input] = edited[input]
			}
		}
	}
	if maps.EqualFunc(source, files, bytes.Equal) {
		return files, nil
	}
	return Revise(ctx, source, files, files, opts, func(e *Edit) {
		isName := e.Field == "metadata.name" && path.Base(e.File) == kptfile.Name // That is the package's own.
		if strings.HasPrefix(e.Field, "metadata.") && !isName && !e.InNewResource && !strings.Contains(e.Field, "weft.dev/") && !strings.Contains(e.Field, "kpt.dev/") {
			e.Undo()
		}
	})
}
