package check

import (
	"slices"

	"github.com/weft/weft/gen/internal/expr"
	"github.com/weft/weft/gen/internal/layout"
	"github.com/weft/weft/schemas"
)

// member reads a key of any kind of object, declared or not.
func member(v subject, name string) (expr.Read, *layout.Type) {
	x, t := v.x, freeType
	switch v.t.Shape {
	case layout.Struct:
		if f := v.t.Object.Field(name); f != nil {
			return expr.ReadField(x, f), f.Type
		}
		if !v.t.Object.Open {
			return expr.Read{Value: expr.Null, NotNull: expr.False, Exists: expr.False}, t
		}
		x = expr.Call("plain", x)
	case layout.Map:
		t = v.t.Elem
	default:
	}
	read := expr.ReadElement(expr.New(expr.OpIndex, x, expr.Const(name)), t)
	read.Exists = expr.New(expr.OpHasKey, x, expr.Const(name))
	read.NotNull = expr.And(read.Exists, read.NotNull)
	return read, t
}

func (s *site) required(names []string, v subject) []Check {
	return as(v, schemas.Object, func(v subject) []Check {
		checks := make([]Check, len(names))
		for i, name := range names {
			read, _ := member(v, name)
			checks[i] = demand(read.Exists, name+" is required")
		}
		return checks
	})
}

// nullableFields returns what a type cannot say of a field that takes null:
// that it must be written, or that its enum refuses null after all.
func nullableFields(o *layout.Object) []Check {
	var checks []Check
	for _, f := range o.Fields {
		if !f.Type.Nullable {
			continue
		}
		read := expr.ReadField(expr.Self, f)
		if f.Required {
			checks = append(checks, demand(read.Exists, f.Name+" is required, though it may be null"))
		}
		if refusesNull(f.Type.Schema) {
			checks = append(checks, demand(expr.Implies(read.Exists, read.NotNull), f.Name+" must not be null, which is not in its enum"))
		}
	}
	return checks
}

// nullableElements says the same of the enum of a list's items or a map's values.
func nullableElements(v subject) []Check {
	if !refusesNullElements(v.t) {
		return nil
	}
	element := &expr.Var{Hint: "item"}
	elements, written := v.x, expr.Ref(element)
	if v.t.Shape == layout.Map {
		element.Hint = "key"
		elements, written = expr.Call("keysOf", v.x), expr.New(expr.OpIndex, v.x, written)
	}
	return []Check{demand(expr.New(expr.OpNotNull, written), "must not hold null, which is not in its enum").ForEach(element, elements)}
}

func refusesNullElements(t *layout.Type) bool {
	return t.Elem != nil && (t.Elem.Nullable || t.Shape == layout.List && t.Elem.Shape == layout.Free && t.Elem.Default == nil) && refusesNull(t.Elem.Schema)
}

func refusesNull(schema *schemas.Schema) bool {
	return len(schema.Enum) > 0 && !slices.Contains(schema.Enum, nil)
}

func propertyCounts(schema *schemas.Schema, v subject) []Check {
	if schema.MinProperties == nil && schema.MaxProperties == nil {
		return nil
	}
	return counts("Properties", propertyCount(v), schema.MinProperties, schema.MaxProperties, "field")
}

func propertyCount(v subject) *expr.Expr {
	if v.t.Shape != layout.Struct {
		return expr.New(expr.OpLength, v.x)
	}
	var present, names []*expr.Expr
	for _, f := range v.t.Object.Fields {
		present, names = append(present, expr.ReadField(v.x, f).Exists), append(names, expr.Const(f.Name))
	}
	count := expr.Call("countTrue", expr.New(expr.OpList, present...))
	if !v.t.Object.Open {
		return count
	}
	key := &expr.Var{Hint: "key"}
	undeclared := expr.Not(expr.New(expr.OpIn, expr.Ref(key), expr.New(expr.OpList, names...)))
	others := expr.Loop(expr.OpFilter, key, expr.Call("keysOf", expr.Call("plain", v.x)), undeclared)
	return expr.New(expr.OpAdd, count, expr.New(expr.OpLength, others))
}

// descend returns the checks that a schema makes of a value's fields and items.
func (s *site) descend(schema *schemas.Schema, v subject) []Check {
	below := func(schema *schemas.Schema, read expr.Read, t *layout.Type, step string) []Check {
		if read.Exists.Same(expr.False) {
			return nil
		}
		checks := s.all(schema, subject{x: read.Value, t: t})
		for i, c := range checks {
			checks[i] = c.Under(read.NotNull).Below(step)
		}
		if refusesNull(schema) || schema.Type != schemas.Untyped && !schema.Nullable {
			checks = append(checks, demand(expr.Implies(read.Exists, read.NotNull), "must not be null").Below(step))
		}
		return checks
	}
	fields := as(v, schemas.Object, func(v subject) (checks []Check) {
		for _, p := range schema.Properties {
			read, t := member(v, p.Name)
			checks = append(checks, below(p.Schema, read, t, p.Name)...)
		}
		if schema.AdditionalProperties != nil {
			s.leaveOut("additionalProperties", "it is not the value's own")
		}
		return checks
	})
	if schema.Items == nil {
		return fields
	}
	return append(fields, as(v, schemas.Array, func(v subject) []Check {
		item := &expr.Var{Hint: "item"}
		return forEach(below(schema.Items, expr.ReadElement(expr.Ref(item), v.t.Elem), v.t.Elem, "[]"), item, v.x)
	})...)
}
