package explain

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"time"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

var typeNames = map[string]string{
	"string": "a string", "integer": "an integer", "number": "a number", "boolean": "a boolean",
	"array": "a list", "object": "an object", "integer,string": "an integer or a string",
}

// wrongType words `must be of type T: "U"`. T is a format if the value is a
// string that does not fit it, and U is then the value itself.
func wrongType(found *document.Node, detail, value string) string {
	rest, ok := strings.CutPrefix(detail, "must be of type ")
	if !ok {
		return detail
	}
	want := rest[:strings.IndexByte(rest+":", ':')]
	if name, ok := typeNames[want]; ok {
		return mismatch(name, found)
	}
	if found.Type() == document.Number && (want == "int32" || want == "int64") {
		return mismatch("an integer", found)
	}
	if found.Type() != document.String {
		value = ""
	}
	return "must have the format " + want + got(value)
}

// mismatch says that n, which may be absent, is not what is wanted.
func mismatch(want string, n *document.Node) string {
	if n == nil {
		return "must be " + want
	}
	return n.Mismatch(want).Message
}

// Undecodable returns a problem for each innermost value of n that decode
// refuses. A decoder for a Go type names only its first fault, and not the key
// or index, so each part is tried on its own, inside empty parents.
func Undecodable(n *document.Node, decode func(value any) error) diag.List {
	err := decode(n.Value())
	if err == nil {
		return nil
	}
	var (
		empty any
		wrap  func(child *document.Node, value any) any
	)
	switch n.Type() {
	case document.Object:
		empty, wrap = map[string]any{}, func(c *document.Node, v any) any { return map[string]any{c.Key(): v} }
	case document.Array:
		empty, wrap = []any{}, func(_ *document.Node, v any) any { return []any{v} }
	}
	var problems diag.List
	if wrap != nil && decode(empty) == nil {
		for _, child := range n.Children() {
			problems = append(problems, Undecodable(child, func(v any) error { return decode(wrap(child, v)) })...)
		}
	}
	if len(problems) == 0 {
		problems = diag.List{n.Problem(diag.WrongType, "%s", decodeFailure(n, err))}
	}
	return problems
}

// decodeFailure never repeats the decoder's own words, which may quote the value.
func decodeFailure(n *document.Node, err error) string {
	if _, ok := errors.AsType[*time.ParseError](err); ok {
		return "must be a time such as 2006-01-02T15:04:05Z"
	}
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return "is malformed"
	}
	switch wrong.Type.Kind() {
	case reflect.String:
		return mismatch("a string", n)
	case reflect.Bool:
		return mismatch("a boolean", n)
	case reflect.Int, reflect.Int32, reflect.Int64:
		return mismatch("an integer", n)
	case reflect.Float64:
		return mismatch("a number", n)
	case reflect.Slice:
		return mismatch("a list", n)
	default:
		return mismatch("an object", n)
	}
}
