package krm

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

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
	yamllayout.Walk(n, func(n *yaml.Node) {
		if n.Line += lines; n.Kind == yaml.AliasNode {
			originals[n] = n.Alias
		}
	})
	if err := aliases.Expand(n); err != nil {
		return err
	}
	if err := checkShape(n, 0); err != nil {
		return err
	}
	for alias, original := range originals {
		alias.Line = original.Line
		yamllayout.Walk(alias, func(n *yaml.Node) { n.Column = 0 })
	}
	return nil
}

func checkShape(n *yaml.Node, depth int) error {
	if depth > document.MaxDepth {
		return tooDeep(n.Line)
	}
	seen := map[string]bool{}
	for i, c := range n.Content {
		switch isKey := n.Kind == yaml.MappingNode && i%2 == 0; {
		case isKey && c.Kind != yaml.ScalarNode:
			return problem(c.Line, diag.Syntax, "a key must be a string")
		case isKey && seen[c.Value]:
			return problem(c.Line, diag.DuplicateKey, "the key %q is given twice", c.Value)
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
