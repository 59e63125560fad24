package krm

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// patch returns a node with the value v and as much of n as can be kept: n itself
// if nothing differs but the order of keys. It does not change n.
func patch(n *yaml.Node, v *document.Node) *yaml.Node {
	switch v.Type() {
	case document.Object:
		if n.Kind == yaml.MappingNode {
			return withContent(n, patchFields(n.Content, v.Fields()))
		}
	case document.Array:
		if n.Kind == yaml.SequenceNode {
			return withContent(n, patchElements(n.Content, v.Items()))
		}
	default:
		if n.Kind == yaml.ScalarNode && hasValue(n, v) {
			return n
		}
	}
	fresh := withComments(document.ToYAML(v), n)
	if fresh.Tag == yaml.NodeTagString && n.ShortTag() == yaml.NodeTagString {
		style := n.Style &^ yaml.TaggedStyle
		isOneLine := !strings.ContainsAny(fresh.Value, "\n\u0085\u2028\u2029")
		if fresh.Style == 0 || style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 || style == yaml.SingleQuotedStyle && isOneLine {
			fresh.Style = style
		}
	}
	return liftLineComment(fresh)
}

func withContent(n *yaml.Node, content []*yaml.Node) *yaml.Node {
	if slices.Equal(n.Content, content) {
		return n
	}
	changed := *n
	changed.Content = content
	if len(n.Content) == 0 { // {} and [] are how emptiness is written, not a choice of style.
		changed.Style &^= yaml.FlowStyle
	}
	return liftLineComment(&changed)
}

// liftLineComment moves a comment that the encoder has no place for, that beside
// a block, to above the block's first line.
func liftLineComment(n *yaml.Node) *yaml.Node {
	if n.LineComment != "" && len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 {
		first := *n.Content[0]
		first.HeadComment = strings.TrimSpace(n.LineComment + "\n" + first.HeadComment)
		n.Content[0], n.LineComment = &first, ""
	}
	return n
}

// patchFields keeps the order of the old keys, and puts new ones after them.
func patchFields(old []*yaml.Node, fields []*document.Node) []*yaml.Node {
	left := make(map[string]*document.Node, len(fields))
	for _, e := range fields {
		left[e.Key()] = e
	}
	content := make([]*yaml.Node, 0, 2*len(fields))
	for field := range slices.Chunk(old, 2) {
		if v, ok := left[field[0].Value]; ok {
			content = append(content, field[0], patch(field[1], v))
			delete(left, field[0].Value)
		}
	}
	for _, e := range fields {
		if _, ok := left[e.Key()]; ok {
			content = append(content, document.ToYAML(document.NewString(e.Key())), document.ToYAML(e))
		}
	}
	return content
}

// patchElements lets comments follow an element that has moved.
func patchElements(old []*yaml.Node, list []*document.Node) []*yaml.Node {
	if len(old) == 1 && len(list) == 1 {
		return []*yaml.Node{patch(old[0], list[0])}
	}
	before := make([]*document.Node, len(old))
	for i, n := range old {
		before[i] = yamllayout.Value(n)
	}
	p := newPairing(before, list)
	pairBy(p, (*document.Node).String)
	pairBy(p, func(v *document.Node) string { return v.Get("name").Text() })
	p.byPosition(func(_, _ *document.Node) bool { return true })
	content := make([]*yaml.Node, len(list))
	for i, v := range list {
		if from := p.from[i]; from >= 0 {
			content[i] = patch(old[from], v)
		} else {
			content[i] = document.ToYAML(v)
		}
	}
	return content
}

// hasValue tells 1 from 1.0, as the languages do.
func hasValue(scalar *yaml.Node, v *document.Node) bool {
	old := yamllayout.Value(scalar)
	_, wasFloat := old.Float()
	_, isFloat := v.Float()
	return wasFloat == isFloat && document.Equal(old, v)
}
