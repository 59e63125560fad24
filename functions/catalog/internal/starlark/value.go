package starlark

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

// maxAdded bounds the values that a script adds, each of which becomes a node in the host.
const maxAdded = 2_000_000

// errTooMuch is given no path, which would be as long as the nesting is deep.
var errTooMuch = fmt.Errorf(": holds itself, nests more than %d levels deep or has more than %d new values", document.MaxDepth, maxAdded)

func toScript(v engine.Value) starlark.Value {
	switch v := v.(type) {
	case engine.Map:
		dict := starlark.NewDict(len(v))
		for _, e := range v {
			_ = dict.SetKey(starlark.String(e.Key), toScript(e.Value)) // A new dict takes any string.
		}
		return dict
	case engine.List:
		elements := make([]starlark.Value, len(v))
		for i, e := range v {
			elements[i] = toScript(e)
		}
		return starlark.NewList(elements)
	case engine.String:
		return starlark.String(v)
	case engine.Bool:
		return starlark.Bool(v)
	case engine.Int:
		return starlark.MakeInt64(int64(v))
	case engine.Float:
		return starlark.Float(v)
	default:
		return starlark.None
	}
}

// count returns the number of values at and below v.
func count(v engine.Value) int {
	n := 1
	switch v := v.(type) {
	case engine.Map:
		for _, e := range v {
			n += count(e.Value)
		}
	case engine.List:
		for _, e := range v {
			n += count(e)
		}
	}
	return n
}

// fromScript returns an error that starts with the path below v, and so can follow v's name.
func fromScript(v starlark.Value, limit int) (engine.Value, error) {
	r := reader{left: limit}
	value, err := r.read(v, 0)
	if r.exhausted {
		return nil, errTooMuch
	}
	return value, err
}

type reader struct {
	left      int
	exhausted bool
}

func (r *reader) read(v starlark.Value, depth int) (engine.Value, error) {
	if r.left--; r.left < 0 || depth > document.MaxDepth {
		r.exhausted = true
		return nil, errTooMuch
	}
	switch v := v.(type) {
	case starlark.NoneType:
		return engine.Null{}, nil
	case starlark.Bool:
		return engine.Bool(v), nil
	case starlark.String:
		if !utf8.ValidString(string(v)) {
			return nil, errors.New(": the string is not UTF-8")
		}
		return engine.String(v), nil
	case starlark.Int:
		if i, ok := v.Int64(); ok {
			return engine.Int(i), nil
		}
		return nil, fmt.Errorf(": %s does not fit in 64 bits", v)
	case starlark.Float:
		if math.IsInf(float64(v), 0) || math.IsNaN(float64(v)) {
			return nil, fmt.Errorf(": %s is not a finite number", v)
		}
		return engine.Float(v), nil
	case *starlark.Dict:
		fields := make(engine.Map, 0, v.Len())
		for key, element := range v.Entries() {
			name, ok := key.(starlark.String)
			if !ok {
				return nil, fmt.Errorf(": the key %s must be a string", key)
			}
			value, err := r.read(element, depth+1)
			if err != nil {
				return nil, fmt.Errorf("[%s]%w", name, err)
			}
			fields = append(fields, engine.Entry{Key: string(name), Value: value})
		}
		return fields, nil
	case starlark.Sequence:
		list := make(engine.List, 0, v.Len())
		for element := range starlark.Elements(v) {
			value, err := r.read(element, depth+1)
			if err != nil {
				return nil, fmt.Errorf("[%d]%w", len(list), err)
			}
			list = append(list, value)
		}
		return list, nil
	default:
		return nil, fmt.Errorf(": a %s cannot be written as YAML", v.Type())
	}
}
