package program

import (
	"slices"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/internal/check"
	"github.com/weft/weft/gen/internal/layout"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

func (l Language) root(t *gen.Type) *layout.Object {
	units := layout.Build([]*schemas.Kind{t.Source}, l.Naming, nil)
	return units[slices.IndexFunc(units, func(u *layout.Unit) bool { return u.Kind != nil })].Root
}

// Misfits returns the places where a type cannot hold a value as it is. It looks at
// shapes alone, but everywhere: the server passes over a status that the type checks.
func (l Language) Misfits(t *layout.Type, n *document.Node) (problems diag.List) {
	if n.Type() == document.Null || t.Shape == layout.Free {
		return nil
	}
	if !slices.ContainsFunc(append([]layout.Shape{t.Shape}, t.Members...), func(s layout.Shape) bool { return hasShape(n, s) }) {
		problems.Addf(n.Pos(), n.Path(), "its type does not take %s such as this", n.Type())
		return problems
	}
	if values, ok := check.Literals(t); ok && !slices.Contains(values, n.Text()) {
		problems.Addf(n.Pos(), n.Path(), "must be one of %q", values)
	}
	if t.Shape == layout.Struct {
		return l.fieldMisfits(t.Object, n)
	}
	if t.Elem != nil {
		for _, child := range n.Children() {
			if child.Type() == document.Null && !t.HoldsNull() {
				problems.Addf(child.Pos(), child.Path(), "its type does not take null in this list")
			}
			problems = append(problems, l.Misfits(t.Elem, child)...)
		}
	}
	return problems
}

func (l Language) fieldMisfits(o *layout.Object, n *document.Node) (problems diag.List) {
	for _, f := range o.Fields {
		if given := n.Get(f.Name); f.Required && (given == nil || given.Type() == document.Null && !f.Type.Nullable) {
			problems.Addf(n.Pos(), layout.FieldPath(n.Path(), f.Name), "is required")
		}
	}
	if o.IsLoose() {
		// It can be written without its class, which keeps every null.
		l.DropsNulls = false
	}
	for _, child := range n.Children() {
		switch f := o.Field(child.Key()); {
		case f == nil && !o.Open:
			problems.Addf(child.Pos(), child.Path(), "unknown field")
		case f == nil:
		case child.Type() == document.Null && l.DropsNulls && !f.Type.Nullable:
			problems.Addf(child.Pos(), child.Path(), "its type would not render this null; remove the field to get the type")
		default:
			problems = append(problems, l.Misfits(f.Type, child)...)
		}
	}
	return problems
}

func hasShape(n *document.Node, shape layout.Shape) bool {
	switch n.Type() {
	case document.Bool:
		return shape == layout.Boolean
	case document.String:
		return shape == layout.String
	case document.Number:
		_, whole := n.Value().(int64)
		return shape == layout.Number || whole && shape == layout.Integer
	case document.Array:
		return shape == layout.List
	default:
		return shape == layout.Struct || shape == layout.Map || shape == layout.FreeObject
	}
}
