package expr

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/weft/weft/internal/document"
)

// A Value is the result of an expression.
type Value struct {
	val ref.Val
	src Source
}

// Bool returns a boolean result. Any other is an error.
func (v Value) Bool() (bool, error) {
	b, ok := v.val.(types.Bool)
	if !ok {
		return false, v.src.errorf(0, notBool, v.val.Type().TypeName())
	}
	return bool(b), nil
}

// Text returns a scalar as text, such as "3" for 3. Maps, lists and null are errors.
func (v Value) Text() (string, error) {
	val, err := unwrap(v.val)
	if err != nil {
		return "", v.src.errorf(0, "%v", err)
	}
	text, ok := scalarText(val)
	if !ok {
		return "", v.src.errorf(0, notScalar, val.Type().TypeName())
	}
	if len(text) > maxResult {
		return "", v.src.errorf(0, "%v", errTooLarge)
	}
	return text, nil
}

// Node returns any result. A map that was read from YAML keeps its order; the keys of another are sorted.
func (v Value) Node() (*document.Node, error) {
	n, err := new(budget).node(v.val, 0)
	if err != nil {
		return nil, v.src.errorf(0, "%v", err)
	}
	return n, nil
}

// unwrap gives the content of an optional, and the one resource of a selection.
func unwrap(v ref.Val) (ref.Val, error) {
	switch v := v.(type) {
	case *types.Err:
		return nil, v
	case *types.Optional:
		if !v.HasValue() {
			return nil, errors.New("the result is an optional without a value; give it one with orValue")
		}
		return unwrap(v.GetValue())
	case *selection:
		return unwrap(v.one())
	case absent:
		return unwrap(v.Get(nil))
	}
	return v, nil
}

func scalarText(v ref.Val) (string, bool) {
	switch v := v.(type) {
	case types.Double:
		// As in JSON, a million is not written with an exponent.
		if size := math.Abs(float64(v)); size >= 1e-6 && size < 1e21 {
			return strconv.FormatFloat(float64(v), 'f', -1, 64), true
		}
		return strconv.FormatFloat(float64(v), 'g', -1, 64), true
	case types.Bytes:
		return base64.StdEncoding.EncodeToString(v), true
	case types.String, types.Int, types.Uint, types.Bool, types.Timestamp, types.Duration:
		s, ok := v.ConvertToType(types.StringType).(types.String)
		return string(s), ok
	}
	return "", false
}

var (
	errTooLarge = fmt.Errorf("the result is larger than %d MiB", maxResult>>20)
	errTooDeep  = fmt.Errorf("a value is nested more than %d levels deep", maxDepth)
)

// A budget counts the bytes of a result, whose parts may be shared many times over.
type budget int

func (b *budget) spend(bytes, depth int) error {
	const perValue = 8
	if *b += budget(bytes + perValue); *b > maxResult {
		return errTooLarge
	}
	if depth > maxDepth {
		return errTooDeep
	}
	return nil
}

func (b *budget) node(v ref.Val, depth int) (*document.Node, error) {
	v, err := unwrap(v)
	if err != nil {
		return nil, err
	}
	text, isScalar := scalarText(v)
	if err := b.spend(len(text), depth); err != nil {
		return nil, err
	}
	switch v := v.(type) {
	case types.Null:
		return document.NewNull(), nil
	case types.Bool, types.Int, types.Uint, types.Double:
		if u, ok := v.(types.Uint); ok && u <= math.MaxInt64 {
			return document.NewInt(int64(u)), nil
		}
		if f, _ := v.(types.Double); v.Type() == types.UintType || math.IsInf(float64(f), 0) || math.IsNaN(float64(f)) {
			return nil, fmt.Errorf("a resource cannot hold the number %s", text)
		}
		return document.From(v.Value()), nil
	case traits.Lister:
		items, err := b.nodes(elements(v), depth+1)
		return document.NewArray(items...), err
	case traits.Mapper:
		return b.object(v, depth+1)
	}
	if !isScalar {
		return nil, fmt.Errorf("a value of type %s cannot be written as YAML", v.Type().TypeName())
	}
	return document.NewString(text), nil
}

func (b *budget) nodes(values []ref.Val, depth int) (nodes []*document.Node, _ error) {
	for _, v := range values {
		n, err := b.node(v, depth)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, n)
	}
	return nodes, nil
}

func (b *budget) object(m traits.Mapper, depth int) (*document.Node, error) {
	keys, err := writtenKeys(m)
	fields := make([]*document.Node, len(keys))
	for i, key := range keys {
		if _, ok := key.(types.String); !ok {
			return nil, fmt.Errorf("the key %v of a map is not a string", key)
		}
		pair, err := b.nodes([]ref.Val{key, m.Get(key)}, depth)
		if err != nil {
			return nil, err
		}
		fields[i] = pair[1].As(pair[0].Text())
	}
	return document.NewObject(fields...), err
}
