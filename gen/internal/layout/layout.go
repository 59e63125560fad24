// Package layout decides what a generated package holds, in no language yet:
// its units (a kind or a shared definition each), their object types, and the
// names of both. Start at [Build].
package layout

import (
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
)

// A Unit is a kind or a shared definition, with the types that only it uses.
type Unit struct {
	// Dir is the unit's folder below the package root. Segments are identifiers.
	Dir []string
	// OtherDir, if set, is a second folder from which the programs of a Crossplane project import it.
	OtherDir []string
	// Name is the name of Root, unique in Dir whatever the case of its letters.
	Name string
	// Kind is nil for a definition.
	Kind *schemas.Kind
	// Definition is nil for a kind.
	Definition *schemas.Definition
	Root       *Object
	// Nested lists the other objects, shallowest first.
	Nested []*Object
	// IsValues marks the values of a chart; see [BuildValues].
	IsValues bool

	builtin bool
}

// An Object is a named type with declared fields. A shape that repeats within
// a unit is one Object.
type Object struct {
	Unit *Unit
	Name string
	// Aliases name the same shape where it appears under other field names.
	Aliases []string
	// Path is the first place where the shape appears. It is empty for a root.
	Path   string
	Doc    string
	Schema *schemas.Schema
	Fields []*Field
	// Open means that fields beyond the declared ones are kept.
	Open bool
	// Embedded means that the object is a whole resource inside another.
	Embedded bool
	// Values holds the augments' rules for fields that a root does not declare.
	Values []augment.ValueRule
}

// A Field is a declared field of an object.
type Field struct {
	Owner *Object
	Name  string
	Doc   string
	Type  *Type
	// Required means that the author must set the field: it has no default.
	Required bool
	// Const is the fixed value of a kind's apiVersion or kind, else empty.
	Const string
	// Implied means that the server adds the field whatever the schema says.
	Implied bool
}

// A Shape is the form of a value.
type Shape int

// The shapes.
const (
	Free       Shape = iota // Any JSON value.
	FreeObject              // An object with any fields.
	Boolean
	Integer
	Number
	String
	Union // One of Members, which are scalars.
	List
	Map
	Struct
)

// A Type is the type of a value at one place.
type Type struct {
	Shape   Shape
	Members []Shape // Of a Union.
	Elem    *Type   // Of a List or a Map.
	Object  *Object // Of a Struct.
	// Name is the name or alias by which this place knows Object.
	Name string
	// Kind is the built-in kind that Object is the embedded form of, or nil. The
	// place takes either.
	Kind *Object
	// Quantity marks a resource quantity, which also takes the language's own sizes.
	Quantity bool

	// Schema holds the keywords of the value, with references resolved.
	Schema *schemas.Schema
	// Narrowing holds what this place demands beyond Schema, such as the syntax
	// of a kind's metadata.name.
	Narrowing []*schemas.Schema
	// Values holds the augments' rules, with paths that start here.
	Values []augment.ValueRule

	Path       string
	Pos        schemas.Position
	Nullable   bool
	Default    schemas.Value
	Deprecated bool
}

// Field returns the declared field of that name, or nil.
func (o *Object) Field(name string) *Field {
	for _, f := range o.Fields {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// IsRoot reports whether o is the root of its unit.
func (o *Object) IsRoot() bool { return o == o.Unit.Root }

// IsKind reports whether o is a resource of its own.
func (o *Object) IsKind() bool { return o.IsRoot() && o.Unit.Kind != nil }

// IsLoose reports whether a value of o may be given untyped, because it keeps
// unknown fields or is a resource whose own type lives elsewhere.
func (o *Object) IsLoose() bool { return !o.IsKind() && (o.Open || o.Embedded) }

// Type returns the type of a value that is known to be an o.
func (o *Object) Type() *Type {
	return &Type{Shape: Struct, Object: o, Name: o.Name, Schema: o.Schema, Path: o.Path, Pos: o.Schema.Pos}
}

// IsBuiltin reports whether the unit lies where the official k8s packages have it.
func (u *Unit) IsBuiltin() bool { return u.builtin }

// Objects returns the root and then the nested objects.
func (u *Unit) Objects() []*Object {
	return append([]*Object{u.Root}, u.Nested...)
}

// Innermost returns the type of the values at the bottom of nested lists and maps.
func (t *Type) Innermost() *Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

// KeepsNulls reports whether t is a map whose null values the server does not drop.
func (t *Type) KeepsNulls() bool {
	return t.Shape == Map && (t.Elem.Nullable || t.Elem.Default != nil)
}

// HoldsNull reports whether t, a list or a map, takes null as an element. The
// server takes one in any map, if only to drop it.
func (t *Type) HoldsNull() bool {
	return t.Shape == Map || t.Elem.Nullable || t.Elem.Shape == Free || t.Elem.Default != nil
}
