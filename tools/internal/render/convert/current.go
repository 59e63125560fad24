package convert

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/project"
)

// judgeByCurrent warns of the project's stale packages, and of what their local sources
// now refuse, as a render will. It leaves out what the types have refused already.
func judgeByCurrent(ctx context.Context, p *project.Project, docs []*document.Document, refusals diag.List) (diag.List, error) {
	renewals, warnings := p.Renewals(nil)(ctx)
	warnings = append(p.Stale(), warnings...)
	var kinds []*schemas.Kind
	for _, r := range renewals {
		kinds = append(kinds, r.Kinds...)
	}
	known, _, err := registry.Open(ctx, registry.Options{Renew: func(context.Context) ([]source.Renewal, diag.List) { return renewals, nil }})
	if err != nil {
		return nil, err
	}
	checker := check.New(known, check.Options{})
	for _, doc := range docs {
		if slices.ContainsFunc(kinds, func(k *schemas.Kind) bool { return k.Name == doc.Kind }) {
			warnings = append(warnings, slices.DeleteFunc(refusalsOf(ctx, checker, doc), refusals.Has)...)
		}
	}
	return warnings, nil
}
