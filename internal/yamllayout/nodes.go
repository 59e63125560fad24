package yamllayout

import (
	"hash/maphash"
	"slices"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/diag"
)

// Index returns where a key is in the content of an object, or -1. The node may be nil.
func Index(n *yaml.Node, key string) int {
	for i := 0; n != nil && n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// Get follows keys through objects, and returns nil where there is no such field.
func Get(n *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		i := Index(n, key)
		if i < 0 {
			return nil
		}
		n = n.Content[i+1]
	}
	return n
}

// Fields returns the keys and values of an object, which may be nil, by name.
func Fields(n *yaml.Node) map[string][2]*yaml.Node {
	if n == nil {
		n = &yaml.Node{}
	}
	fields := make(map[string][2]*yaml.Node, len(n.Content)/2)
	for f := range slices.Chunk(n.Content, 2) {
		fields[f[0].Value] = [2]*yaml.Node(f)
	}
	return fields
}

// IsNull reports whether a node is null or absent.
func IsNull(n *yaml.Node) bool { return n == nil || n.ShortTag() == yaml.NodeTagNull }

// Text returns the scalar that keys lead to, whatever its type. It is empty for null and any other node.
func Text(n *yaml.Node, keys ...string) string {
	if n = Get(n, keys...); IsNull(n) {
		return ""
	}
	return n.Value
}

// Annotation returns one of a resource's.
func Annotation(n *yaml.Node, key string) string { return Text(n, "metadata", "annotations", key) }

// Named returns what a resource calls itself.
func Named(n *yaml.Node) diag.Object {
	metadata := Get(n, "metadata")
	return diag.Object{APIVersion: Text(n, "apiVersion"), Kind: Text(n, "kind"), Name: Text(metadata, "name"), Namespace: Text(metadata, "namespace")}
}

// Walk visits n and all below it, parents first.
func Walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, c := range n.Content {
		Walk(c, visit)
	}
}

var seed = maphash.MakeSeed()

// Fingerprint changes with anything in some nodes that would be written differently. It holds for one process.
func Fingerprint(nodes ...*yaml.Node) (sum uint64) {
	type shape struct {
		before, below                uint64
		kind                         yaml.Kind
		style                        yaml.Style
		tag, value, head, line, foot string
	}
	for _, n := range nodes {
		if n != nil {
			sum = maphash.Comparable(seed, shape{sum, Fingerprint(n.Content...), n.Kind, n.Style, n.Tag, n.Value, n.HeadComment, n.LineComment, n.FootComment})
		}
	}
	return sum
}

// String returns a new string, as [SetText] writes it.
func String(s string) *yaml.Node {
	n := new(yaml.Node)
	SetText(n, s)
	return n
}

// SetText makes n a string. It keeps comments and quotes, and adds quotes where kpt does: where YAML 1.1 would see another type.
func SetText(n *yaml.Node, s string) {
	if n.Kind != yaml.ScalarNode {
		n.Style, n.Content = 0, nil
	}
	n.Kind, n.Tag, n.Value = yaml.ScalarNode, yaml.NodeTagString, s
	// Parsing is slow, and no longer word than "false" has a meaning.
	isWord := len(s) > len("false") && unicode.IsLetter(rune(s[0])) && !strings.ContainsAny(s, " \t\n") && !strings.HasSuffix(s, ":")
	if n.Style == 0 && !isWord && (s == "" || s == "<<" || yaml.IsValueNonString(s)) {
		n.Style = yaml.DoubleQuotedStyle
	}
}

// Append adds a field that n lacks. Any other node than an object becomes one.
func Append(n, key, value *yaml.Node) {
	if n.Kind != yaml.MappingNode || len(n.Content) == 0 { // {} is how emptiness is written, not a choice of style.
		n.Kind, n.Tag, n.Value, n.Style, n.Content = yaml.MappingNode, yaml.NodeTagMap, "", 0, nil
		if n.LineComment != "" { // A block has no line to keep it on.
			n.Style = yaml.FlowStyle
		}
	}
	n.Content = append(n.Content, key, value)
}

// Set replaces the value of a field, or else appends it.
func Set(n *yaml.Node, key string, value *yaml.Node) {
	if i := Index(n, key); i >= 0 {
		n.Content[i+1] = value
	} else {
		Append(n, String(key), value)
	}
}

// Ensure is [Get], but appends each field that is absent. The last is then null.
func Ensure(n *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		if Index(n, key) < 0 {
			Append(n, String(key), &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull})
		}
		n = Get(n, key)
	}
	return n
}

// EnsureList is [Ensure] for a list, which takes the place of any other value.
func EnsureList(n *yaml.Node, keys ...string) *yaml.Node {
	if n = Ensure(n, keys...); n.Kind != yaml.SequenceNode {
		*n = yaml.Node{Kind: yaml.SequenceNode}
	}
	return n
}

// Put gives the field that keys lead to a string. Unless it has that already, its old quotes go.
func Put(n *yaml.Node, value string, keys ...string) {
	if n = Ensure(n, keys...); n.Value != value || n.Tag != yaml.NodeTagString {
		n.Style = 0
		SetText(n, value)
	}
}

// DeleteFunc removes some fields of an object. It leaves any other node, and nil, alone.
func DeleteFunc(n *yaml.Node, drop func(key string) bool) {
	if n == nil || n.Kind != yaml.MappingNode {
		return
	}
	kept := make([]*yaml.Node, 0, len(n.Content))
	for field := range slices.Chunk(n.Content, 2) {
		if !drop(field[0].Value) {
			kept = append(kept, field...)
		}
	}
	n.Content = kept
}

// Delete is [DeleteFunc] for the fields with these keys.
func Delete(n *yaml.Node, keys ...string) {
	DeleteFunc(n, func(key string) bool { return slices.Contains(keys, key) })
}

// Prune removes the list or object that keys lead to if it is empty, and so each on the way to it.
func Prune(n *yaml.Node, keys ...string) {
	if below := Get(n, keys[0]); below != nil {
		if len(keys) > 1 {
			Prune(below, keys[1:]...)
		}
		if len(below.Content) == 0 {
			Delete(n, keys[0])
		}
	}
}

// DeleteAnnotations removes some of a resource's, and the fields that this leaves empty.
func DeleteAnnotations(n *yaml.Node, drop func(key string) bool) {
	if notes := Get(n, "metadata", "annotations"); notes != nil && notes.Kind == yaml.MappingNode {
		DeleteFunc(notes, drop)
		Prune(n, "metadata", "annotations")
	}
}
