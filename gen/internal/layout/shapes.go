package layout

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/weft/weft/schemas"
)

var scalarShapes = map[schemas.Type]Shape{
	schemas.Boolean: Boolean,
	schemas.Integer: Integer,
	schemas.Number:  Number,
	schemas.String:  String,
}

// ScalarShape returns the shape of a scalar type, and false for any other type.
func ScalarShape(t schemas.Type) (Shape, bool) {
	shape, ok := scalarShapes[t]
	return shape, ok
}

func shapeOf(s *schemas.Schema) Shape {
	if len(unionMembers(s)) > 0 {
		return Union
	}
	if shape, ok := scalarShapes[s.Type]; ok {
		return shape
	}
	switch {
	case s.Type == schemas.Array:
		return List
	case s.Type != schemas.Object:
		return Free
	case len(s.Properties) > 0 || s.EmbeddedResource:
		return Struct
	case s.AdditionalProperties != nil:
		return Map
	case s.PreserveUnknownFields:
		return FreeObject
	default:
		return Struct // The server keeps none of its fields.
	}
}

// unionMembers returns the scalar shapes between which s lets a value choose.
func unionMembers(s *schemas.Schema) []Shape {
	if s.IntOrString {
		return []Shape{Integer, String}
	}
	if s.Type != schemas.Untyped {
		return nil
	}
	var members []Shape
	for _, branch := range slices.Concat(s.AnyOf, s.OneOf) {
		shape, ok := scalarShapes[branch.Resolved().Type]
		if !ok {
			return nil
		}
		members = append(members, shape)
	}
	slices.Sort(members)
	return slices.Compact(members)
}

// A shapeID is equal for two schemas of a unit when one type can serve both.
type shapeID int

type shapes struct {
	byKey    map[string]shapeID
	bySchema map[*schemas.Schema]shapeID
	texts    map[string]int
}

func newShapes() *shapes {
	return &shapes{byKey: map[string]shapeID{}, bySchema: map[*schemas.Schema]shapeID{}, texts: map[string]int{}}
}

// of ignores positions, and what belongs to the place where s is used rather
// than to its type: its description, default and nullability.
func (x *shapes) of(s *schemas.Schema) shapeID {
	if id, ok := x.bySchema[s]; ok {
		return id
	}
	key := ownKeywords(s)
	for _, p := range s.Properties {
		key = x.appendChild(appendText(key, p.Name), p.Schema)
	}
	for _, children := range [][]*schemas.Schema{{s.Items, s.AdditionalProperties, s.Not}, s.AllOf, s.AnyOf, s.OneOf} {
		key = append(key, '|')
		for _, child := range children {
			key = x.appendChild(key, child)
		}
	}
	id := x.intern(key)
	x.bySchema[s] = id
	return id
}

func (x *shapes) intern(key []byte) shapeID {
	id, ok := x.byKey[string(key)]
	if !ok {
		id = shapeID(len(x.byKey))
		x.byKey[string(key)] = id
	}
	return id
}

// text numbers a description, which is too long to copy into a key.
func (x *shapes) text(description string) int {
	id, ok := x.texts[description]
	if !ok {
		id = len(x.texts)
		x.texts[description] = id
	}
	return id
}

func (x *shapes) appendChild(key []byte, child *schemas.Schema) []byte {
	if child == nil {
		return append(key, ';')
	}
	key = strconv.AppendInt(key, int64(x.of(child)), 10)
	key = strconv.AppendBool(key, child.Nullable)
	key = strconv.AppendInt(key, int64(x.text(child.Description)), 10)
	if child.Default != nil {
		key = fmt.Appendf(key, "%#v", child.Default)
	}
	return append(key, ';')
}

// ownKeywords encodes s without its children and annotations. It goes through
// JSON so that a keyword added to the model cannot be forgotten here.
func ownKeywords(s *schemas.Schema) []byte {
	if OnlyTyped(s) {
		return append(make([]byte, 0, 64), s.Type...)
	}
	own := *s
	own.Description, own.Default, own.Nullable = "", nil, false
	own.Properties, own.Items, own.AdditionalProperties = nil, nil, nil
	own.AllOf, own.AnyOf, own.OneOf, own.Not = nil, nil, nil, nil
	key, err := json.Marshal(&own)
	if err != nil {
		return fmt.Appendf(nil, "%p", s) // Shared with nothing, which is always correct.
	}
	if s.Ref != nil {
		key = appendText(key, s.Ref.Name)
	}
	return key
}

// OnlyTyped reports whether s demands nothing of a value but a type, and what the
// schemas of its fields and elements do. Most are like that, so it pays to set them
// aside early, and without reflection. A test holds this list to the model.
func OnlyTyped(s *schemas.Schema) bool {
	return s.Ref == nil && s.Format == "" && !s.Deprecated && s.Enum == nil && s.Extensions == nil &&
		s.Minimum == nil && s.Maximum == nil && !s.ExclusiveMinimum && !s.ExclusiveMaximum && s.MultipleOf == nil &&
		s.MinLength == nil && s.MaxLength == nil && s.Pattern == "" &&
		s.MinItems == nil && s.MaxItems == nil && !s.UniqueItems && s.ListType == "" && s.ListMapKeys == nil && !s.MayRepeat &&
		s.Required == nil && s.MinProperties == nil && s.MaxProperties == nil && s.MapType == "" &&
		s.AllOf == nil && s.AnyOf == nil && s.OneOf == nil && s.Not == nil && s.Rules == nil &&
		!s.IntOrString && !s.PreserveUnknownFields && !s.EmbeddedResource
}

func appendText(key []byte, text string) []byte {
	key = strconv.AppendInt(append(key, ' '), int64(len(text)), 10)
	return append(append(key, ':'), text...)
}
