package krm

import (
	"fmt"
	"hash/maphash"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/document"
)

// maxAliased bounds how many values the aliases of one input may stand for.
const maxAliased = 1 << 20

// A budget is how many more values aliases may stand for.
type budget int

// expand replaces aliases and merge keys by what they stand for, so that changing
// one place never changes another. It also refuses repeated keys, and moves every
// node down by some lines.
func (b *budget) expand(n *yaml.Node, lines, depth int) error {
	n.Line, n.Anchor = n.Line+lines, ""
	if depth > document.MaxDepth {
		return fmt.Errorf("line %d: %w", n.Line, errTooDeep)
	}
	if n.Kind == yaml.AliasNode {
		// An anchor comes before its aliases, so it has been expanded already.
		target, err := b.clone(n.Alias, depth)
		if err != nil {
			return fmt.Errorf("line %d: %w", n.Line, err)
		}
		*n = *withComments(target, n)
		return nil
	}
	for _, c := range n.Content {
		if err := b.expand(c, lines, depth+1); err != nil {
			return err
		}
	}
	if n.Kind == yaml.MappingNode {
		return mergeKeys(n)
	}
	return nil
}

func (b *budget) clone(n *yaml.Node, depth int) (*yaml.Node, error) {
	if *b--; *b < 0 || depth > document.MaxDepth || n.Kind == yaml.AliasNode {
		return nil, fmt.Errorf("aliases hold themselves, or stand for more than %d values", maxAliased)
	}
	copied := &yaml.Node{Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: n.Value, Alias: n.Alias, Line: n.Line}
	for _, c := range n.Content {
		c, err := b.clone(c, depth+1)
		if err != nil {
			return nil, err
		}
		copied.Content = append(copied.Content, c)
	}
	return copied, nil
}

func mergeKeys(n *yaml.Node) error {
	seen, merges := make(map[string]bool, len(n.Content)/2), false
	for field := range slices.Chunk(n.Content, 2) {
		switch key := field[0]; {
		case key.Kind != yaml.ScalarNode:
			return fmt.Errorf("line %d: a key must be a string", key.Line)
		case key.Tag == yaml.MergeTag:
			merges = true
		case seen[key.Value]:
			return fmt.Errorf("line %d: the key %q is given twice", key.Line, key.Value)
		default:
			seen[key.Value] = true
		}
	}
	if !merges {
		return nil
	}
	var content []*yaml.Node
	for field := range slices.Chunk(n.Content, 2) {
		if field[0].Tag != yaml.MergeTag {
			content = append(content, field...)
			continue
		}
		sources := field[1:]
		if field[1].Kind == yaml.SequenceNode {
			sources = field[1].Content
		}
		for _, source := range sources {
			if source.Kind != yaml.MappingNode {
				return fmt.Errorf("line %d: only objects can be merged with <<", field[0].Line)
			}
			for merged := range slices.Chunk(source.Content, 2) {
				if !seen[merged[0].Value] {
					seen[merged[0].Value], content = true, append(content, merged...)
				}
			}
		}
	}
	n.Content = content
	return nil
}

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
		n.Content = append(n.Content, stringNode(key), value)
	}
}

func documentOf(root *yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{root}}
}

func withComments(n, from *yaml.Node) *yaml.Node {
	n.HeadComment, n.LineComment, n.FootComment = from.HeadComment, from.LineComment, from.FootComment
	return n
}
