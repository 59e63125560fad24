package yamllayout

import "sigs.k8s.io/kustomize/kyaml/yaml"

// NodeOf returns a Go value as nodes for [Encode].
func NodeOf(v any) (*yaml.Node, error) {
	// The library prints the value and parses that. In flow style it writes no blocks of text, which it gets wrong.
	var n yaml.Node
	if err := n.Encode(struct {
		V any `yaml:"v,flow"`
	}{v}); err != nil {
		return nil, err
	}
	clearStyles(&n)
	return n.Content[1], nil
}

func clearStyles(n *yaml.Node) {
	n.Style &= yaml.TaggedStyle
	for _, c := range n.Content {
		clearStyles(c)
	}
}
