package catalog

import (
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// get follows keys through objects, and returns nil where there is no such field.
func get(n *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		if n == nil || n.Kind != yaml.MappingNode {
			return nil
		}
		fields := n.Content
		n = nil
		for i := 0; i+1 < len(fields) && n == nil; i += 2 {
			if fields[i].Value == key {
				n = fields[i+1]
			}
		}
	}
	return n
}

// text returns the scalar that keys lead to, or "".
func text(n *yaml.Node, keys ...string) string {
	if n = get(n, keys...); isNull(n) || n.Kind != yaml.ScalarNode {
		return ""
	}
	return n.Value
}

func isNull(n *yaml.Node) bool { return n == nil || n.Tag == yaml.NodeTagNull }

// ensure returns a field of an object, and adds it as null if it is absent.
// A null n becomes an object.
func ensure(n *yaml.Node, key string) *yaml.Node {
	if found := get(n, key); found != nil {
		return found
	}
	name, value := new(yaml.Node), &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull}
	setText(name, key)
	appendField(n, name, value)
	return value
}

func appendField(n, key, value *yaml.Node) {
	if len(n.Content) == 0 {
		n.Kind, n.Tag, n.Value, n.Style = yaml.MappingNode, yaml.NodeTagMap, "", 0
		if n.LineComment != "" { // A block has no line to keep it on.
			n.Style = yaml.FlowStyle
		}
	}
	n.Content = append(n.Content, key, value)
}

// setText makes n a string. It keeps comments and quotes, and adds quotes where
// YAML 1.1, which Kubernetes reads, would see another type.
func setText(n *yaml.Node, s string) {
	if n.Kind != yaml.ScalarNode {
		n.Style, n.Content = 0, nil
	}
	n.Kind, n.Tag, n.Value = yaml.ScalarNode, yaml.NodeTagString, s
	// Parsing is slow, and no longer word than "false" has a meaning.
	isWord := len(s) > len("false") && unicode.IsLetter(rune(s[0]))
	if n.Style == 0 && !isWord && (s == "" || s == "<<" || yaml.IsValueNonString(s)) {
		n.Style = yaml.DoubleQuotedStyle
	}
}
