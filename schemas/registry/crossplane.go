package registry

import (
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/builtin"
)

const crossplanePlace = "Crossplane " + builtin.CrossplaneVersion

// crossplane returns one of Crossplane's own kinds, unless another layer has any version of it.
func (r *Registry) crossplane(id ID) (*schemas.Kind, error) {
	if !builtin.IsCrossplaneGroup(schemas.Group(id.APIVersion)) || slices.ContainsFunc(r.catalog.List(), id.SameKind) {
		return nil, nil
	}
	a, err := builtin.OpenCrossplane()
	if err != nil || !a.Has(id) {
		return nil, err
	}
	k, err := a.Kind(id.APIVersion, id.Kind)
	if err != nil {
		return nil, err
	}
	placed := *k
	placed.Pos.File = crossplanePlace
	return &placed, nil
}

// crossplaneKinds lists those that [Registry.crossplane] returns, given the kinds of the other layers.
func crossplaneKinds(others []ID) []ID {
	a, err := builtin.OpenCrossplane()
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(a.List(), func(id ID) bool { return slices.ContainsFunc(others, id.SameKind) })
}

// Dropped warns of an object's fields that only Crossplane 1 has. They pass
// unchecked, since nothing says which release the cluster runs.
func (r *Registry) Dropped(doc *document.Document) (warnings diag.List) {
	k, _ := r.crossplane(ID{APIVersion: doc.APIVersion, Kind: doc.Kind}) // Validation reports an error.
	if k == nil || k.Schema.Property("spec") == nil {
		return nil
	}
	for _, field := range doc.Root.Get("spec").Fields() {
		if s := k.Schema.Property("spec").Property(field.Key()); s != nil && s.Deprecated {
			warnings = append(warnings, field.Problem(diag.Deprecated, "is not checked, and Crossplane 2 has dropped it; for Crossplane 1, give its CRDs to --schema"))
		}
	}
	return warnings.AsWarnings()
}
