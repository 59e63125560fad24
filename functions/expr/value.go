package expr

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"sigs.k8s.io/kustomize/kyaml/yaml"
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

// Node returns any result as new YAML, without comments or aliases. A map that
// was read from YAML keeps its order; the keys of another are sorted.
func (v Value) Node() (*yaml.RNode, error) {
	n, err := new(budget).node(v.val, 0)
	if err != nil {
		return nil, v.src.errorf(0, "%v", err)
	}
	return yaml.NewRNode(n), nil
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

func (b *budget) node(v ref.Val, depth int) (*yaml.Node, error) {
	v, err := unwrap(v)
	if err != nil {
		return nil, err
	}
	text, scalar := scalarText(v)
	if err := b.spend(len(text), depth); err != nil {
		return nil, err
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: text}
	var children []ref.Val
	switch v := v.(type) {
	case types.Null:
		n.Tag, n.Value = yaml.NodeTagNull, "null"
	case types.Bool:
		n.Tag = yaml.NodeTagBool
	case types.Int, types.Uint:
		n.Tag = yaml.NodeTagInt
	case types.Double:
		if math.IsInf(float64(v), 0) || math.IsNaN(float64(v)) {
			return nil, fmt.Errorf("a resource cannot hold the number %s", text)
		}
		if n.Tag = yaml.NodeTagFloat; !strings.ContainsAny(text, ".e") {
			n.Value += ".0"
		}
	case traits.Lister:
		n.Kind, n.Tag, children = yaml.SequenceNode, yaml.NodeTagSeq, elements(v)
	case traits.Mapper:
		n.Kind, n.Tag = yaml.MappingNode, yaml.NodeTagMap
		keys, err := writtenKeys(v)
		if err != nil {
			return nil, err
		}
		for _, key := range keys {
			if _, ok := key.(types.String); !ok {
				return nil, fmt.Errorf("the key %v of a map is not a string", key)
			}
			children = append(children, key, v.Get(key))
		}
	default:
		if !scalar {
			return nil, fmt.Errorf("a value of type %s cannot be written as YAML", v.Type().TypeName())
		}
		// Kubernetes reads YAML 1.1, in which a bare "on" is a boolean.
		if text == "<<" || yaml.IsValueNonString(text) {
			n.Style = yaml.DoubleQuotedStyle
		}
	}
	for _, child := range children {
		c, err := b.node(child, depth+1)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, c)
	}
	return n, nil
}
