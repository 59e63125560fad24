package check

import (
	"context"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/validate"
)

// composite finds a Composition whose kind of XR is not known, but is near one that is. The server takes it, and no XR ever uses it.
func composite(ctx context.Context, p *pass, doc *document.Document) diag.List {
	if doc.Kind != "Composition" || !strings.HasPrefix(doc.APIVersion, "apiextensions.crossplane.io/") || doc.Root.Get("spec", "compositeTypeRef") == nil {
		return nil
	}
	ref := document.Of(doc.Root.Get("spec", "compositeTypeRef"))
	if kind, _ := p.known.Kind(validate.ID{APIVersion: ref.APIVersion, Kind: ref.Kind}); kind != nil {
		return nil
	}
	r := p.validator.Admit(ctx, ref, nil, nil)
	found := r.Errors
	if r.NoSchema != nil {
		found = append(found, *r.NoSchema)
	}
	return found.Filter(func(d diag.Diagnostic) bool { return d.Fix.InValue }).Map(func(d *diag.Diagnostic) { d.Code = diag.NearMiss })
}
