package krm

import (
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/weft/weft/internal/diag"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/document"
)

var seed = maphash.MakeSeed()

// fingerprint changes with anything that would be written differently.
func fingerprint(n *yaml.Node) uint64 {
	type shape struct {
		kind                         yaml.Kind
		style                        yaml.Style
		tag, value, head, line, foot string
	}
	sum := maphash.Comparable(seed, shape{n.Kind, n.Style, n.Tag, n.Value, n.HeadComment, n.LineComment, n.FootComment})
	for _, c := range n.Content {
		sum = maphash.Comparable(seed, [2]uint64{sum, fingerprint(c)})
	}
	return sum
}

// child returns a field of n, or nil if n is nil, is no object or lacks the field.
func child(n *yaml.Node, key string) *yaml.Node {
	if n != nil && n.Kind == yaml.MappingNode {
		for i := 0; i+1 < len(n.Content); i += 2 {
			if n.Content[i].Value == key {
				return n.Content[i+1]
			}
		}
	}
	return nil
}

func setChild(n *yaml.Node, key string, value *yaml.Node) {
	if old := child(n, key); old != nil {
		n.Content[slices.Index(n.Content, old)] = value
	} else {
		n.Content = append(n.Content, document.ToYAML(document.NewString(key)), value)
	}
}

func documentOf(root *yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{root}}
}

func withComments(n, from *yaml.Node) *yaml.Node {
	n.HeadComment, n.LineComment, n.FootComment = from.HeadComment, from.LineComment, from.FootComment
	return n
}

// settle expands aliases and merge keys, moves every node down by some lines, and refuses repeated keys.
// A copy has the line of its original and no column, by which a setter knows it.
func settle(n *yaml.Node, aliases *document.Expander, lines int) error {
	originals := map[*yaml.Node]*yaml.Node{}
	visit(n, func(n *yaml.Node) {
		if n.Line += lines; n.Kind == yaml.AliasNode {
			originals[n] = n.Alias
		}
	})
	if err := aliases.Expand(n); err != nil {
		d := diag.Of(err)[0]
		return fmt.Errorf("line %d: %s", d.Pos.Line, d.Message)
	}
	if err := checkShape(n, 0); err != nil {
		return err
	}
	for alias, original := range originals {
		alias.Line = original.Line
		visit(alias, func(n *yaml.Node) { n.Column = 0 })
	}
	return nil
}

func visit(n *yaml.Node, f func(*yaml.Node)) {
	f(n)
	for _, c := range n.Content {
		visit(c, f)
	}
}

func checkShape(n *yaml.Node, depth int) error {
	if depth > document.MaxDepth {
		return fmt.Errorf("line %d: %w", n.Line, errTooDeep)
	}
	seen := map[string]bool{}
	for i, c := range n.Content {
		switch isKey := n.Kind == yaml.MappingNode && i%2 == 0; {
		case isKey && c.Kind != yaml.ScalarNode:
			return fmt.Errorf("line %d: a key must be a string", c.Line)
		case isKey && seen[c.Value]:
			return fmt.Errorf("line %d: the key %q is given twice", c.Line, c.Value)
		case isKey:
			seen[c.Value] = true
		default:
			if err := checkShape(c, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}
