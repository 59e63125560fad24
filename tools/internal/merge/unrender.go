package merge

import (
	"bytes"
	"context"
	"maps"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
)

// A Pipeline returns what the mutators of a package make of it.
type Pipeline func(context.Context, Files) (Files, error)

// Unrender returns source with the edits that were made from rendered, which is
// what the pipeline made of it, to local. What the pipeline wrote stays out, also
// from a list or a text that was edited. But an object, list or resource that it
// made is taken whole if it was edited, as a step may make one only where there
// is none; [Made] finds these. With no pipeline, a text is taken whole too.
func Unrender(ctx context.Context, source, rendered, local Files, mutate Pipeline, opts Options) (Files, error) {
	back := func(byWords bool) (Files, error) {
		m := newMerger(Options{OnConflict: Local, Registry: opts.Registry})
		m.undoing, m.holding, m.byWords = true, true, byWords
		files, _, err := m.merge(ctx, rendered, source, local)
		return files, err
	}
	whole, err := back(false)
	if err != nil || mutate == nil {
		return whole, err
	}
	parted, err := back(true)
	if err != nil || maps.EqualFunc(parted, whole, bytes.Equal) {
		return whole, err
	}
	// Parting a text is a guess. It stands unless only the whole text renders as it was written.
	var tries [2]*Edits
	for i, files := range []Files{parted, whole} {
		if files, err = mutate(ctx, files); err != nil {
			return whole, ctx.Err()
		}
		if tries[i], err = Compare(ctx, parted, whole, files, opts); err != nil {
			return nil, err
		}
	}
	rendersWhole := map[EditKey]bool{}
	for _, e := range tries[1].All {
		rendersWhole[e.Key()] = !e.Altered()
	}
	for _, e := range tries[0].All {
		if !e.Altered() || !rendersWhole[e.Key()] {
			e.set(e.before)
		}
	}
	return tries[0].Files()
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
	edits, err := Compare(ctx, more, files, rendered, opts)
	if err != nil {
		return nil, err
	}
	for _, e := range edits.All {
		if isNull(e.after) && e.before != nil && e.before.Kind != yaml.ScalarNode && is(e.result, e.before.Kind) {
			e.set(e.result)
		}
	}
	return edits.Files()
}

// Configured returns source with the inputs of its pipelines as edited has them: the
// Kptfiles, package contexts and function configs. The metadata of the last two
// stays the source's, since steps such as set-labels write there.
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
		inputs := []string{kptfile.Name, "package-context.yaml"}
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
	edits, err := Compare(ctx, source, files, files, opts)
	if err != nil {
		return nil, err
	}
	for _, e := range edits.All {
		if strings.HasPrefix(e.Field, "metadata.") && !e.InNewResource && path.Base(e.File) != kptfile.Name {
			e.Undo()
		}
	}
	return edits.Files()
}
