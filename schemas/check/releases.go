package check

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/crd"
	"github.com/weft/weft/schemas/gitops"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/validate"
)

// An Installer returns what the chart of a release makes, if that can be known, and what is wrong with the release.
// The file of each object's position is its template.
type Installer func(context.Context, gitops.Release) ([]*document.Node, diag.List)

// findSources reads the set once more, so it waits for a HelmRelease.
func findSources(ctx context.Context, p *pass) diag.List {
	kinds := []validate.ID{{APIVersion: gitops.SourceGroup + "/v1", Kind: "HelmRepository"}, {APIVersion: gitops.SourceGroup + "/v1", Kind: "OCIRepository"}}
	p.sources = sync.OnceValue(func() []*document.Document {
		return slices.Concat(p.ofKinds(ctx, p.set, "Repository", kinds), p.ofKinds(ctx, p.opts.Existing.Objects, "Repository", kinds))
	})
	return nil
}

// sourceOf returns the spec of the source that a release names. It is nil if there is none, or several that differ.
func (p *pass) sourceOf(release *document.Document, id diag.Object) (spec *document.Node) {
	var own, others []*document.Node
	for _, doc := range p.sources() {
		switch have := objects.Named(doc.Root); {
		case have.Kind != id.Kind || have.Name != id.Name || cmp.Or(have.Namespace, id.Namespace) != cmp.Or(id.Namespace, have.Namespace):
		case doc.Root.Pos().File == release.Root.Pos().File:
			own = append(own, doc.Root.Get("spec"))
		case p.realm(doc) == "":
			others = append(others, doc.Root.Get("spec"))
		}
	}
	if len(own) == 0 {
		own = others
	}
	if own = slices.CompactFunc(own, document.Equal); len(own) != 1 {
		return nil
	}
	return own[0]
}

// release finds what Helm, and then the server, would make of a HelmRelease's values. To the server alone they are any object.
func release(ctx context.Context, p *pass, doc *document.Document) diag.List {
	r, ok := gitops.ReleaseOf(doc, func(id diag.Object) *document.Node { return p.sourceOf(doc, id) })
	if !ok || p.opts.Install == nil {
		return nil
	}
	made, found := p.opts.Install(ctx, r)
	var (
		computed document.Computed
		secrets  conceal.Set // A chart may put one into any field, or even a key.
	)
	secrets.AddValue(doc.Root.Get("spec", "values").Value())
	for _, object := range made {
		for _, o := range computed.Add(object, nil) {
			if crd.Is(o) { // No value is to blame for a schema.
				continue
			}
			for _, d := range p.validator.Validate(ctx, o, nil).Errors {
				wrong, _ := o.Root.Locate(d.Field)
				problem := doc.Root.ProblemAt(causeOf(wrong, doc.Root.Get("spec", "values")), d.Code, "makes %s, which is refused: %s",
					objects.Named(o.Root), secrets.Hide(diag.Diagnostic{Field: d.Field, Message: d.Message}.Error()))
				problem.Related = []diag.Related{{Message: "rendered by the template", Pos: diag.Position{File: object.Pos().File}}}
				found = append(found, problem)
			}
		}
	}
	if r.Repository == "" { // It may be another chart of that name.
		return found.AsWarnings()
	}
	return found
}

// causeOf returns the path of the one value that a chart seems to have copied into an object, or else that of all values.
func causeOf(made, values *document.Node) string {
	var same []*document.Node
	values.Any(func(n *document.Node) bool {
		if document.Equal(n, made) || n.Spelling() != "" && n.Spelling() == made.Spelling() {
			same = append(same, n)
		}
		return false
	})
	if len(same) > 1 {
		same = slices.DeleteFunc(same, func(n *document.Node) bool { return n.Key() != made.Key() })
	}
	if len(same) != 1 || made == nil {
		return "spec.values"
	}
	return same[0].Path()
}
