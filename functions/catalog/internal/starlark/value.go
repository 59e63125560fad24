package starlark

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"github.com/weft/weft/internal/document"
)

// maxAdded bounds the values that a script adds, each of which becomes a node in the host.
const maxAdded = 2_000_000

// errTooMuch is given no path, which would be as long as the nesting is deep.
var errTooMuch = fmt.Errorf(": holds itself, nests more than %d levels deep or has more than %d new values", document.MaxDepth, maxAdded)

func toScript(v *document.Node) starlark.Value {
	switch v.Type() {
	case document.Object:
		dict := starlark.NewDict(len(v.Fields()))
		for _, field := range v.Fields() {
			_ = dict.SetKey(starlark.String(field.Key()), toScript(field)) // A new dict takes any string.
		}
		return dict
	case document.Array:
		elements := make([]starlark.Value, len(v.Items()))
		for i, item := range v.Items() {
			elements[i] = toScript(item)
		}
		return starlark.NewList(elements)
	case document.String:
		return starlark.String(v.Text())
	case document.Bool:
		return starlark.Bool(v.Bool())
	case document.Number:
		if i, ok := v.Int(); ok {
			return starlark.MakeInt64(i)
		}
		f, _ := v.Float()
		return starlark.Float(f)
	default:
		return starlark.None
	}
}

// count returns the number of values at and below v.
func count(v *document.Node) int {
	n := 1
	for _, c := range v.Children() {
		n += count(c)
	}
	return n
}

// fromScript returns an error that starts with the path below v, and so can follow v's name.
func fromScript(v starlark.Value, limit int) (*document.Node, error) {
	value, err := (&reader{left: limit}).read(v, 0)
	if errors.Is(err, errTooMuch) {
		return nil, errTooMuch
	}
	return value, err
}

// A reader counts the values that it may still take.
type reader struct{ left int }

func (r *reader) read(v starlark.Value, depth int) (*document.Node, error) {
	if r.left--; r.left < 0 || depth > document.MaxDepth {
		return nil, errTooMuch
	}
	switch v := v.(type) {
	case starlark.NoneType:
		return document.NewNull(), nil
	case starlark.Bool:
		return document.NewBool(bool(v)), nil
	case starlark.String:
		if !utf8.ValidString(string(v)) {
			return nil, errors.New(": the string is not UTF-8")
		}
		return document.NewString(string(v)), nil
	case starlark.Int:
		if i, ok := v.Int64(); ok {
			return document.NewInt(i), nil
		}
		return nil, fmt.Errorf(": %s does not fit in 64 bits", v)
	case starlark.Float:
		if math.IsInf(float64(v), 0) || math.IsNaN(float64(v)) {
			return nil, fmt.Errorf(": %s is not a finite number", v)
		}
		return document.NewFloat(float64(v)), nil
	case *starlark.Dict:
		fields := make([]*document.Node, 0, v.Len())
		for key, element := range v.Entries() {
			name, ok := key.(starlark.String)
			if !ok {
				return nil, fmt.Errorf(": the key %s must be a string", key)
			}
			value, err := r.read(element, depth+1)
			if err != nil {
				return nil, fmt.Errorf("[%s]%w", name, err)
			}
			fields = append(fields, value.As(string(name)))
		}
		return document.NewObject(fields...), nil
	case starlark.Sequence:
		list := make([]*document.Node, 0, v.Len())
		for element := range starlark.Elements(v) {
			value, err := r.read(element, depth+1)
			if err != nil {
				return nil, fmt.Errorf("[%d]%w", len(list), err)
			}
			list = append(list, value)
		}
		return document.NewArray(list...), nil
	default:
		return nil, fmt.Errorf(": a %s cannot be written as YAML", v.Type())
	}
}
