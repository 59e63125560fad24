// Package schemas is the one model that every schema source is loaded into.
//
// Loaders such as crd and xrd produce a [Kind] for each served version of a
// resource. Generators and validators read kinds and never see the source. The
// model says what the source says: it does not add the fields that the API
// server implies, such as a resource's metadata.
//
// Values of the model are shared, and must not be changed once a loader has
// returned them.
package schemas

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
)

// A Position is a place in a source.
type Position = diag.Position

// A Value is decoded JSON as Kubernetes holds it: nil, bool, int64, float64,
// string, []any or map[string]any.
type Value = any

// A Type is a JSON Schema type. The zero value puts no limit on the type.
type Type string

// The types that a schema can name.
const (
	Untyped Type = ""
	Boolean Type = "boolean"
	Integer Type = "integer"
	Number  Type = "number"
	String  Type = "string"
	Array   Type = "array"
	Object  Type = "object"
)

// A ListType says how the items of a list are told apart.
type ListType string

// The values of x-kubernetes-list-type.
const (
	ListAtomic ListType = "atomic"
	ListSet    ListType = "set"
	ListMap    ListType = "map"
)

// A Schema describes one value. Its JSON form is that of OpenAPI v3, except
// that properties are a list and references are left to the encoder.
type Schema struct {
	Pos Position `json:"-"`

	// Ref is the shared definition that gives this value its shape. Only the
	// annotations (description, default, nullable, extensions) are set beside
	// it. References may form cycles; nothing else does.
	Ref *Definition `json:"-"`

	Type        Type    `json:"type,omitempty"`
	Format      string  `json:"format,omitempty"`
	Description string  `json:"description,omitempty"`
	Deprecated  bool    `json:"deprecated,omitempty"`
	Nullable    bool    `json:"nullable,omitempty"`
	Default     Value   `json:"default,omitempty"` // A null default is no default.
	Enum        []Value `json:"enum,omitempty"`

	// The server holds bounds as float64, so the model does too.
	Minimum          *float64 `json:"minimum,omitempty"`
	Maximum          *float64 `json:"maximum,omitempty"`
	ExclusiveMinimum bool     `json:"exclusiveMinimum,omitempty"`
	ExclusiveMaximum bool     `json:"exclusiveMaximum,omitempty"`
	MultipleOf       *float64 `json:"multipleOf,omitempty"`

	MinLength *int64 `json:"minLength,omitempty"`
	MaxLength *int64 `json:"maxLength,omitempty"`
	Pattern   string `json:"pattern,omitempty"` // RE2, not anchored.

	Items       *Schema `json:"items,omitempty"`
	MinItems    *int64  `json:"minItems,omitempty"`
	MaxItems    *int64  `json:"maxItems,omitempty"`
	UniqueItems bool    `json:"uniqueItems,omitempty"`

	Properties    []Property `json:"properties,omitempty"` // Sorted by name.
	Required      []string   `json:"required,omitempty"`   // Sorted.
	MinProperties *int64     `json:"minProperties,omitempty"`
	MaxProperties *int64     `json:"maxProperties,omitempty"`
	// AdditionalProperties describes the values of a map. It is nil where the
	// source says false or nothing, and an empty schema where it says true.
	AdditionalProperties *Schema `json:"additionalProperties,omitempty"`

	AllOf []*Schema `json:"allOf,omitempty"`
	AnyOf []*Schema `json:"anyOf,omitempty"`
	OneOf []*Schema `json:"oneOf,omitempty"`
	Not   *Schema   `json:"not,omitempty"`

	IntOrString           bool     `json:"x-kubernetes-int-or-string,omitempty"`
	PreserveUnknownFields bool     `json:"x-kubernetes-preserve-unknown-fields,omitempty"`
	EmbeddedResource      bool     `json:"x-kubernetes-embedded-resource,omitempty"`
	ListType              ListType `json:"x-kubernetes-list-type,omitempty"`
	ListMapKeys           []string `json:"x-kubernetes-list-map-keys,omitempty"`
	MapType               string   `json:"x-kubernetes-map-type,omitempty"`
	Rules                 []Rule   `json:"x-kubernetes-validations,omitempty"`

	// MayRepeat means that the list type only says how to merge. The server does
	// not check it in a built-in kind, and real manifests repeat an env entry.
	MayRepeat bool `json:"mayRepeat,omitempty"`

	// Extensions holds every x- keyword that has no field above.
	Extensions map[string]Value `json:"extensions,omitempty"`
}

// A Property is a declared field of an object.
type Property struct {
	Name   string  `json:"name"`
	Schema *Schema `json:"schema"`
}

// A Rule is one entry of x-kubernetes-validations.
type Rule struct {
	Pos               Position `json:"-"`
	Rule              string   `json:"rule"`
	Message           string   `json:"message,omitempty"`
	MessageExpression string   `json:"messageExpression,omitempty"`
	Reason            string   `json:"reason,omitempty"`
	FieldPath         string   `json:"fieldPath,omitempty"`
	OptionalOldSelf   bool     `json:"optionalOldSelf,omitempty"`
}

// A Definition is a named schema that several kinds can share.
type Definition struct {
	// Name is the dotted OpenAPI name, such as
	// io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta.
	Name   string
	Schema *Schema
}

// Resolved returns the schema that gives s its shape: s, unless it is a reference.
func (s *Schema) Resolved() *Schema {
	for s.Ref != nil {
		s = s.Ref.Schema
	}
	return s
}

// Property returns the schema of a declared field, or nil.
func (s *Schema) Property(name string) *Schema {
	i, found := slices.BinarySearchFunc(s.Properties, name, func(p Property, name string) int {
		return strings.Compare(p.Name, name)
	})
	if !found {
		return nil
	}
	return s.Properties[i].Schema
}

// Requires reports whether name is among the required fields.
func (s *Schema) Requires(name string) bool {
	_, found := slices.BinarySearch(s.Required, name)
	return found
}

// PropertyNames returns the names of the declared fields, in their order.
func (s *Schema) PropertyNames() []string {
	names := make([]string, len(s.Properties))
	for i, p := range s.Properties {
		names[i] = p.Name
	}
	return names
}
