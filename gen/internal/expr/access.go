package expr

import (
	"maps"
	"slices"

	"github.com/weft/weft/gen/internal/layout"
	"github.com/weft/weft/schemas"
)

// A Read is a field or an element as the server sees it, after defaulting.
type Read struct {
	// Value may be evaluated only where NotNull holds.
	Value   *Expr
	NotNull *Expr
	// Exists holds if the key is there, even with null.
	Exists *Expr
}

// Written returns a field of an object as its author wrote it.
func Written(object *Expr, f *layout.Field) *Expr {
	return node(Expr{Op: OpField, Name: f.Name, Args: []*Expr{object}, Field: f})
}

// View returns a value that was written for t in the form that operations take.
func View(written *Expr, t *layout.Type) *Expr {
	switch t.Shape {
	case layout.Boolean, layout.Integer, layout.Number, layout.String, layout.Union, layout.Struct:
		return written
	default:
		return node(Expr{Op: OpView, Args: []*Expr{written}, Type: t})
	}
}

// Conforms returns the test of a value that was written for a loose object.
func Conforms(written *Expr, t *layout.Type) *Expr {
	return node(Expr{Op: OpConforms, Args: []*Expr{written}, Type: t})
}

// ReadField reads a declared field of an object.
func ReadField(object *Expr, f *layout.Field) Read {
	if f.Const != "" {
		return Read{Value: Const(f.Const), NotNull: True, Exists: True}
	}
	t, written := f.Type, Written(object, f)
	if !t.Nullable {
		r := ReadElement(written, t)
		if t.Default == nil && !f.Required {
			r.NotNull = New(OpNotNull, written)
		}
		r.Exists = r.NotNull
		return r
	}
	isSet, notNull := New(OpIsSet, written), New(OpNotNull, written)
	if t.Default != nil {
		return Read{Value: View(withDefault(written, t), t), NotNull: Or(notNull, Not(isSet)), Exists: True}
	}
	return Read{Value: View(written, t), NotNull: notNull, Exists: isSet}
}

// ReadElement reads an item of a list or a value of a map.
func ReadElement(written *Expr, t *layout.Type) Read {
	if t.Nullable || t.Shape == layout.Free && t.Default == nil {
		return Read{Value: View(written, t), NotNull: New(OpNotNull, written), Exists: True}
	}
	return Read{Value: View(withDefault(written, t), t), NotNull: True, Exists: True}
}

func withDefault(written *Expr, t *layout.Type) *Expr {
	switch t.Default.(type) {
	case nil:
		return written
	case []any, map[string]any:
		return New(OpOrElse, written, node(Expr{Op: OpDefault, Value: t.Default, Type: t}))
	default:
		return New(OpOrElse, written, Const(t.Default))
	}
}

// Length returns the size of a list or a map, without spelling out a default.
func Length(e *Expr) *Expr {
	if e.Op == OpView && e.Args[0].Op == OpOrElse {
		written, fallback := e.Args[0].Args[0], e.Args[0].Args[1]
		if items, isList := fallback.Value.([]any); isList {
			return If(New(OpNotNull, written), New(OpLength, View(written, e.Type)), Int(int64(len(items))))
		}
	}
	return New(OpLength, e)
}

// Plain returns a JSON value as constants, lists and maps.
func Plain(v schemas.Value) *Expr {
	var args []*Expr
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			args = append(args, Plain(item))
		}
		return New(OpList, args...)
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			args = append(args, Const(key), Plain(v[key]))
		}
		return New(OpDict, args...)
	default:
		return Const(v)
	}
}

// Comparable returns a form of a viewed value that is equal for two values of t
// exactly when the server, having applied defaults, holds them to be the same JSON.
// It reports false for a type whose unknown fields lie beside defaulted ones.
func Comparable(value *Expr, t *layout.Type) (*Expr, bool) {
	return comparableForm(value, t, 0)
}

const maxComparableDepth = 16 // Definitions can recur.

func comparableForm(value *Expr, t *layout.Type, depth int) (*Expr, bool) {
	element := func(r Read, t *layout.Type) (*Expr, bool) {
		form, ok := comparableForm(r.Value, t, depth+1)
		return If(r.NotNull, form, Null), ok
	}
	switch {
	case t.Shape != layout.Struct && t.Elem == nil:
		return value, true
	case t.Shape == layout.List:
		item := &Var{Hint: "item"}
		form, ok := element(ReadElement(Ref(item), t.Elem), t.Elem)
		return Loop(OpMap, item, value, form), ok
	case !Reaches(t, func(below *layout.Type) bool { return below != t && below.Default != nil }):
		return Call("plain", value), true
	case t.Shape == layout.Map || t.Object.Open || depth > maxComparableDepth:
		return Call("plain", value), false
	}
	var fields []*Expr
	exact := true
	for _, f := range t.Object.Fields {
		r := ReadField(value, f)
		form, ok := element(r, f.Type)
		fields, exact = append(fields, form), exact && ok
		if f.Type.Nullable {
			fields = append(fields, r.Exists)
		}
	}
	return New(OpList, fields...), exact
}

// Reaches reports whether test holds for t or a type below it.
func Reaches(t *layout.Type, test func(*layout.Type) bool) bool {
	seen := map[*layout.Object]bool{}
	var visit func(t *layout.Type) bool
	visit = func(t *layout.Type) bool {
		switch {
		case test(t):
			return true
		case t.Elem != nil:
			return visit(t.Elem)
		case t.Object == nil || seen[t.Object]:
			return false
		}
		seen[t.Object] = true
		return slices.ContainsFunc(t.Object.Fields, func(f *layout.Field) bool { return visit(f.Type) })
	}
	return visit(t)
}
