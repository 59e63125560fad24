package yamllayout

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// NodeOf returns a Go value as nodes for [Encode].
func NodeOf(v any) (*yaml.Node, error) {
	// The library prints the value and parses that. In flow style it writes no blocks of text, which it gets wrong.
	var n yaml.Node
	if err := n.Encode(struct {
		V any `yaml:"v,flow"`
	}{v}); err != nil {
		return nil, err
	}
	Walk(&n, func(n *yaml.Node) { n.Style &= yaml.TaggedStyle })
	return n.Content[1], nil
}

// Value returns what the cluster would get of a node that holds no aliases, once it is printed: a bare yes is
// true. Keys stay as they are written, so that the value can be laid over the node again.
func Value(n *yaml.Node) *document.Node {
	value, _ := document.FromYAML("", n, func(s *yaml.Node, isKey bool) bool { return isKey || isString(s) || isNotFinite(s) }) // A repeated key has the last value.
	return value
}

// Written is [Value] as kpt reads a config, to which a bare yes is a string. Its positions are in file.
func Written(file string, n *yaml.Node) *document.Node {
	value, _ := document.FromYAML(file, n, func(s *yaml.Node, isKey bool) bool {
		return isKey || s.ShortTag() == yaml.NodeTagString || isNotFinite(s)
	})
	return value
}

// Follow returns the node that a route leads to from n, or the last one on the way that there is.
// Unlike a value, which is placed at its key, it says where a field's text begins.
func Follow(n *yaml.Node, route document.Route) *yaml.Node {
	for _, step := range route {
		if next := Get(n, step.Key); step.Index < 0 && next != nil {
			n = next
		} else if step.Index >= 0 && step.Index < len(n.Content) {
			n = n.Content[step.Index]
		}
	}
	return n
}

// Sent is [Value] with the keys that the cluster would get too, and with all for which kubectl would refuse the node.
func Sent(n *yaml.Node) (*document.Node, diag.List) {
	value, problems := document.FromYAML("", n, func(s *yaml.Node, _ bool) bool { return isString(s) })
	// To kubectl, an integer of more than 64 bits is a float.
	return value, problems.Filter(func(d diag.Diagnostic) bool { return d.Code != diag.Limit })
}

// isString reports whether a scalar is printed so that every reader takes it for a string.
func isString(n *yaml.Node) bool {
	return n.ShortTag() == yaml.NodeTagString && !isBare(n) || n.ShortTag() == "!!binary"
}

func isNotFinite(n *yaml.Node) bool {
	return n.ShortTag() == yaml.NodeTagFloat && strings.ContainsAny(n.Value, "nN")
}

// Built returns the value of a node as kustomize prints it, and all that a manifest cannot hold. It has no positions.
func Built(n *yaml.Node) (*document.Node, diag.List) {
	return document.FromYAML("", n, func(s *yaml.Node, isKey bool) bool { return isKey || s.ShortTag() == yaml.NodeTagString })
}
