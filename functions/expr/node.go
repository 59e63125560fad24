package expr

import (
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// An adapter converts one level of YAML, which holds no aliases. A scalar is
// what kubectl takes it for, or with isConfig set what kpt does.
type adapter struct{ isConfig bool }

func (a adapter) NativeToValue(v any) ref.Val {
	switch v := v.(type) {
	case func() ref.Val:
		return v()
	case *yaml.RNode:
		return a.node(v.YNode())
	case *yaml.Node:
		return a.node(v)
	case []*yaml.RNode, []any:
		return types.NewDynamicList(a, v)
	case map[string]any:
		return types.NewStringInterfaceMap(a, v)
	}
	return types.DefaultTypeAdapter.NativeToValue(v)
}

func (a adapter) node(n *yaml.Node) ref.Val {
	switch {
	case n == nil:
		return types.NullValue
	case n.Kind == yaml.SequenceNode:
		return types.NewDynamicList(a, n.Content)
	case n.Kind == yaml.MappingNode:
		m, fields := &mapping{}, make(map[string]any, len(n.Content)/2)
		for field := range slices.Chunk(n.Content, 2) {
			fields[field[0].Value], m.keys = field[1], append(m.keys, types.String(field[0].Value))
		}
		m.Mapper = types.NewStringInterfaceMap(a, fields)
		return m
	case a.isConfig:
		return scalar(yamllayout.Written("", n))
	}
	return scalar(yamllayout.Value(n))
}

// scalar keeps 1.0 a double, as CEL does no arithmetic across types.
func scalar(n *document.Node) ref.Val {
	if f, ok := n.Float(); ok {
		return types.Double(f)
	}
	return types.DefaultTypeAdapter.NativeToValue(n.Value())
}

// A mapping is a map whose keys have an order, such as the one that they have in YAML.
type mapping struct {
	traits.Mapper
	keys []ref.Val
}

func (m *mapping) Iterator() traits.Iterator {
	return types.NewRefValList(adapter{}, m.keys).Iterator()
}

// IsZeroValue serves optional.ofNonZeroValue.
func (m *mapping) IsZeroValue() bool { return len(m.keys) == 0 }

func writtenKeys(m traits.Mapper) ([]ref.Val, error) {
	if m, ok := m.(*mapping); ok {
		return m.keys, nil
	}
	return sortedKeys(m)
}
