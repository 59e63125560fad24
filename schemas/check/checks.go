package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/validate"
)

// A row is one check: of the whole set, or of each object. The latter runs on many goroutines.
type row struct {
	set    func(context.Context, *pass) diag.List
	object func(context.Context, *pass, *document.Document) diag.List
}

var checks = []row{
	{set: augments},
	{set: repeats},
	{set: loadAdmission},
	{set: indexExisting},
	{set: findSources},
	{object: server},
	{object: composite},
	{object: release},
	{object: func(_ context.Context, p *pass, doc *document.Document) diag.List { return p.known.Dropped(doc) }},
}

// augments finds those of the user's that do not fit the kinds which they are about.
func augments(_ context.Context, p *pass) diag.List {
	return p.known.CheckAugments().Coded(diag.InvalidSchema)
}

// repeats finds the objects that would overwrite another.
func repeats(_ context.Context, p *pass) (found diag.List) {
	if !p.opts.Distinct {
		return nil
	}
	docs := p.set.Held()
	for i, j := range objects.Repeats(docs) {
		first, again := docs[i].Root, docs[j].Root
		route, differ := document.Differ(first, again)
		where := route.String()
		if !differ && first.String() == again.String() {
			continue
		} else if !differ {
			where = "the order of their keys"
		}
		at, _ := again.Locate(route.String())
		other, _ := first.Locate(route.String())
		silences, _ := silencesOf(again)
		found = append(found, diag.List{{
			Code: diag.DuplicateObject, Pos: at.Pos(), Object: objects.Named(again), Related: []diag.Related{{Message: "the other is at", Pos: other.Pos()}},
			Message: fmt.Sprintf("manifests %d and %d are the same object, but differ at %s", i+1, j+1, where),
		}}.Silenced(silences)...)
	}
	return found
}

// server gives the API server's answer to a request for the object.
func server(ctx context.Context, p *pass, doc *document.Document) diag.List {
	old, notes := p.old.find(doc)
	var r validate.Result
	if def := p.defined[doc.Root.Pos()]; def != nil && doc.APIVersion != "" {
		r = p.definition(ctx, doc, def, old)
	} else {
		r = p.validator.Admit(ctx, doc, old, p.admission[p.realm(doc)])
	}
	found := slices.Concat(r.Errors, r.Warnings.AsWarnings(), r.SchemaErrors.Map(func(d *diag.Diagnostic) { d.Code = diag.UnusableSchema }))
	if r.NoSchema != nil {
		return append(found, *r.NoSchema)
	}
	return append(found, notes.Coded(diag.InexactUpdate).AsWarnings()...)
}
