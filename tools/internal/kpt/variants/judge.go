package variants

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/objects"
)

// judge refuses a change after which the cluster would no longer take an object. In any other object an
// error is only a warning, as kpt and Porch take packages with patches and with blanks that are filled in later.
func (b *builder) judge(ctx context.Context, now, old state) error {
	if same(now.rendered, old.rendered) {
		return nil
	}
	refused, takenNow, err := b.verdicts(ctx, now.rendered)
	if err != nil || len(refused) == 0 {
		return err
	}
	_, taken, err := b.verdicts(ctx, old.rendered)
	if err != nil {
		return err
	}
	t, rendered := b.tracer(now.source), newVersion(b.dir, now.rendered)
	var broken []string
	for _, r := range refused {
		if t.isComputed(r, rendered) {
			r.Message += "\n    a step of the pipeline writes this"
		}
		// Namesakes are counted, as a step may move an object to another namespace.
		if key := (kindAndName{r.Resource.Kind, r.Resource.Name}); takenNow[key] < taken[key] {
			broken = append(broken, t.finding(r).cause)
			continue
		}
		r.Severity = diag.Warning
		b.out.warnings = append(b.out.warnings, t.finding(r))
	}
	if len(broken) == 0 {
		return nil
	}
	if note := t.upstreamNote(); note != "" {
		broken = append(broken, note)
	}
	return errors.New("the cluster would refuse what it takes now:\n  " + strings.Join(broken, "\n  "))
}

type kindAndName struct{ kind, name string }

// verdicts returns the errors in those resources of a rendered package that go to the cluster, and counts those without any.
func (b *builder) verdicts(ctx context.Context, files kptfile.Files) (refused []diag.Result, taken map[kindAndName]int, _ error) {
	if files == nil {
		return nil, nil, nil
	}
	checker, err := b.checker()
	if err != nil {
		return nil, nil, err
	}
	tree, err := kptfile.Open(b.dir, files)
	if err != nil {
		return nil, nil, err
	}
	var sent []*document.Document
	places, taken := map[diag.Position]*diag.ResultFile{}, map[kindAndName]int{}
	for _, name := range slices.Sorted(maps.Keys(tree.Streams)) {
		docs, _ := document.Read(filepath.Join(b.dir, name), files[name]) // It has just been opened.
		for i, doc := range docs {
			if !objects.IsLocalConfig(doc.Root) {
				sent, places[doc.Root.Pos()] = append(sent, doc), &diag.ResultFile{Path: name, Index: i}
			}
		}
	}
	_, err = checker.Run(ctx, objects.Of(sent...), objects.Set{}, func(v diag.Verdict) {
		switch {
		case v.Status == diag.Valid:
			taken[kindAndName{v.Object.Kind, v.Object.Name}]++
		case v.Status == diag.Invalid && v.Object != diag.Object{}:
			for _, d := range v.Findings.Errors() {
				refused = append(refused, d.Result(places[v.Pos]))
			}
		}
	})
	if err != nil {
		return nil, nil, fmt.Errorf("cannot validate the package: %w", err)
	}
	return refused, taken, nil
}

// isComputed reports whether the field of a result is one that the pipeline has added or changed.
func (t *tracer) isComputed(r diag.Result, rendered version) bool {
	_, root := t.resource(r)
	if root == nil || r.Field == nil {
		return false
	}
	after, missing := rendered.roots(r.File.Path)[r.File.Index].Locate(r.Field.Path)
	before, absent := root.Locate(r.Field.Path)
	return missing == "" && (absent != "" || len(after.Children()) == 0 && !document.Equal(before, after))
}
