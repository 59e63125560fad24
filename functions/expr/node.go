package expr

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// An adapter converts one level of YAML. It counts levels, since an alias can lead to itself.
type adapter struct{ depth int }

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
	if a.depth > maxDepth {
		return types.WrapErr(errTooDeep)
	}
	below := adapter{a.depth + 1}
	switch {
	case n == nil:
		return types.NullValue
	case n.Kind == yaml.AliasNode:
		return below.node(n.Alias)
	case n.Kind == yaml.DocumentNode && len(n.Content) > 0:
		return a.node(n.Content[0])
	case n.Kind == yaml.SequenceNode:
		return types.NewDynamicList(below, n.Content)
	case n.Kind == yaml.MappingNode:
		m, fields := &mapping{}, make(map[string]any, len(n.Content)/2)
		m.collect(n, fields, map[*yaml.Node]bool{})
		m.Mapper = types.NewStringInterfaceMap(below, fields)
		return m
	}
	switch n.ShortTag() {
	case yaml.NodeTagNull:
		return types.NullValue
	case yaml.NodeTagBool, yaml.NodeTagInt, yaml.NodeTagFloat:
		var v any
		if err := n.Decode(&v); err != nil {
			return types.WrapErr(err)
		}
		return types.DefaultTypeAdapter.NativeToValue(v)
	}
	return types.String(n.Value) // Dates too: they are strings to Kubernetes.
}

// A mapping is a YAML map that remembers the order of its keys.
type mapping struct {
	traits.Mapper
	keys []ref.Val
}

// collect adds the fields of n, and then those that it merges in with "<<".
func (m *mapping) collect(n *yaml.Node, fields map[string]any, seen map[*yaml.Node]bool) {
	if n == nil || seen[n] {
		return
	}
	seen[n] = true
	var merged []*yaml.Node
	switch n.Kind {
	case yaml.AliasNode:
		merged = []*yaml.Node{n.Alias}
	case yaml.SequenceNode:
		merged = n.Content
	default:
		for i := 0; i+1 < len(n.Content); i += 2 {
			key, value := n.Content[i], n.Content[i+1]
			if key.Kind == yaml.AliasNode {
				key = key.Alias
			}
			if key.Tag == yaml.MergeTag {
				merged = append(merged, value)
			} else if fields[key.Value] == nil {
				fields[key.Value] = value
				m.keys = append(m.keys, types.String(key.Value))
			}
		}
	}
	for _, from := range merged {
		m.collect(from, fields, seen)
	}
}

// IsZeroValue serves optional.ofNonZeroValue.
func (m *mapping) IsZeroValue() bool { return len(m.keys) == 0 }

func writtenKeys(m traits.Mapper) ([]ref.Val, error) {
	if m, ok := m.(*mapping); ok {
		return m.keys, nil
	}
	return sortedKeys(m)
}
