package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/gen/internal/expr"
	"github.com/weft/weft/gen/internal/layout"
	"github.com/weft/weft/schemas"
)

// own returns the checks of a value's own schema that its type does not make.
func (s *site) own(v subject) []Check {
	schema := v.t.Schema
	var checks []Check
	if _, isLiteral := Literals(v.t); !isLiteral {
		checks = s.enum(schema, v)
	}
	undeclared := slices.DeleteFunc(slices.Clone(schema.Required), func(name string) bool {
		return v.t.Object != nil && v.t.Object.Field(name) != nil
	})
	return slices.Concat(checks, s.required(undeclared, v), s.local(schema, v))
}

// all returns every check of a schema that the value's type knows nothing of:
// a branch of a junctor, or a narrowing.
func (s *site) all(schema *schemas.Schema, v subject) []Check {
	if schema.Ref != nil {
		s.leaveOut("the reference to "+schema.Ref.Name, "it is not the value's own type")
		return nil
	}
	return slices.Concat(typeOf(schema, v), s.enum(schema, v), s.required(schema.Required, v), s.local(schema, v), s.descend(schema, v))
}

func (s *site) local(schema *schemas.Schema, v subject) []Check {
	return slices.Concat(
		as(v, schemas.Number, func(v subject) []Check { return numbers(schema, v) }),
		as(v, schemas.String, func(v subject) []Check { return s.texts(schema, v) }),
		as(v, schemas.Array, func(v subject) []Check { return s.lists(schema, v) }),
		as(v, schemas.Object, func(v subject) []Check { return propertyCounts(schema, v) }),
		s.junctors(schema, v),
		s.rules(schema, v),
	)
}

var freeType = &layout.Type{Shape: layout.Free, Schema: &schemas.Schema{}}

// A jsonType says how to find out whether a value has a type, and what it is then.
type jsonType struct {
	shapes     []layout.Shape
	test, cast string
	narrowed   layout.Shape
}

var jsonTypes = map[schemas.Type]jsonType{
	schemas.Boolean: {shapes: []layout.Shape{layout.Boolean}, test: "isBoolean"},
	schemas.Integer: {shapes: []layout.Shape{layout.Integer}, test: "isInteger"},
	schemas.Number:  {shapes: []layout.Shape{layout.Integer, layout.Number}, test: "isNumber", cast: "asNumber", narrowed: layout.Number},
	schemas.String:  {shapes: []layout.Shape{layout.String}, test: "isString", cast: "asString", narrowed: layout.String},
	schemas.Array:   {shapes: []layout.Shape{layout.List}, test: "isList", narrowed: layout.List},
	schemas.Object:  {shapes: []layout.Shape{layout.Map, layout.Struct, layout.FreeObject}, test: "isObject", narrowed: layout.FreeObject},
}

// is returns the condition that v has a JSON type.
func is(v subject, name schemas.Type) *expr.Expr {
	t := jsonTypes[name]
	has := func(shape layout.Shape) bool { return slices.Contains(t.shapes, shape) }
	wholeNumber := name == schemas.Integer && (v.t.Shape == layout.Number || slices.Contains(v.t.Members, layout.Number))
	if v.t.Shape == layout.Free || slices.ContainsFunc(v.t.Members, has) || wholeNumber {
		return expr.Call(t.test, v.x)
	}
	return expr.Const(has(v.t.Shape))
}

// as returns the checks of keywords that apply only to values of one JSON type.
func as(v subject, name schemas.Type, checksOf func(subject) []Check) []Check {
	guard := is(v, name)
	if guard.Same(expr.False) {
		return nil
	}
	if guard.Same(expr.True) {
		return checksOf(v)
	}
	t := jsonTypes[name]
	v.t = &layout.Type{Shape: t.narrowed, Schema: freeType.Schema, Elem: freeType}
	if t.cast != "" {
		v.x = expr.Call(t.cast, v.x)
	}
	checks := checksOf(v)
	for i, c := range checks {
		checks[i] = c.Under(guard)
	}
	return checks
}

func typeOf(schema *schemas.Schema, v subject) []Check {
	if schema.Type == schemas.Untyped {
		return nil
	}
	return []Check{demand(is(v, schema.Type), "must be of type "+string(schema.Type))}
}

// Literals returns the values of an enum that both languages can write as a
// union of string literals.
func Literals(t *layout.Type) ([]string, bool) {
	if t.Shape != layout.String {
		return nil, false
	}
	var values []string
	for _, v := range t.Schema.Enum {
		text, ok := v.(string)
		// KCL matches a value against the type's source text, and splits that at these.
		if v != nil && (!ok || strings.ContainsAny(text, "\"'\\|[]{}$") || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })) {
			return nil, false
		}
		if ok && !slices.Contains(values, text) {
			values = append(values, text)
		}
	}
	return values, len(values) > 0
}

// enum compares numbers exactly. The server also takes 1.5 for a whole 1 in the enum of a number.
func (s *site) enum(schema *schemas.Schema, v subject) []Check {
	if len(schema.Enum) == 0 {
		return nil
	}
	x := v.x
	if v.t.Shape == layout.Struct || v.t.Elem != nil {
		if expr.Reaches(v.t, func(t *layout.Type) bool { return t != v.t && t.Default != nil }) {
			s.leaveOut("the enum", "it applies after defaults that lie deeper in the value")
			return nil
		}
		if expr.Reaches(v.t, func(t *layout.Type) bool { return t != v.t && t.Nullable }) {
			s.leaveOut("the enum", "it tells nulls deeper in the value from absent fields")
			return nil
		}
		x = expr.Call("plain", x)
	}
	values := slices.DeleteFunc(slices.Clone(schema.Enum), func(v schemas.Value) bool { return v == nil })
	return []Check{keyword("enum", expr.Call("isOneOf", x, expr.Plain(values)), "must be one of "+JSON(values))}
}

// JSON returns a value as messages and documentation show it.
func JSON(v schemas.Value) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return fmt.Sprint(v)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
