package yamllayout

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// fold returns n with its anchors, and with those of its aliases that still stand for the same value.
func (t Table) fold(n *yaml.Node, anchors map[string]*yaml.Node) *yaml.Node {
	l, out := t[n], t.CopyOf(n)
	if target := anchors[l.alias]; target != nil && Equal(target, n) && !commented(n.Content...) {
		*out = yaml.Node{Kind: yaml.AliasNode, Value: l.alias, HeadComment: n.HeadComment, LineComment: n.LineComment, FootComment: n.FootComment}
		return out
	}
	if out.Anchor = l.anchor; l.anchor != "" {
		anchors[l.anchor] = n
	}
	out.Content = nil
	var inherited map[string]*yaml.Node
	for i := 0; i < len(n.Content); i++ {
		if c := n.Content[i]; n.Kind == yaml.MappingNode && i%2 == 0 && t[c].merge.bases != "" {
			if inherited == nil {
				var field []*yaml.Node
				field, inherited = t.inherit(n, t[c], anchors)
				// A << overrides what is written before it, so it must precede every field that differs.
				at := 0
				for at < i && (inherited[n.Content[at].Value] == nil || Equal(inherited[n.Content[at].Value], n.Content[at+1])) {
					at += 2
				}
				out.Content = slices.Insert(out.Content, at, field...)
			}
			if Equal(inherited[c.Value], n.Content[i+1]) && !commented(c, n.Content[i+1]) {
				i++
				continue
			}
		}
		out.Content = append(out.Content, t.fold(n.Content[i], anchors))
	}
	return out
}

// inherit returns a << field for n and the values that it gives, or none if it would bring back a deleted key.
func (t Table) inherit(n *yaml.Node, l Layout, anchors map[string]*yaml.Node) (field []*yaml.Node, values map[string]*yaml.Node) {
	values, has := map[string]*yaml.Node{}, Fields(n)
	sources := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for name := range strings.FieldsSeq(l.merge.bases) {
		if base := anchors[name]; base == nil || base.Kind != yaml.MappingNode || base == n {
			return nil, map[string]*yaml.Node{}
		}
		for key, f := range Fields(anchors[name]) {
			if has[key][0] == nil {
				return nil, map[string]*yaml.Node{}
			}
			if values[key] == nil {
				values[key] = f[1]
			}
		}
		sources.Content = append(sources.Content, &yaml.Node{Kind: yaml.AliasNode, Value: name})
	}
	if len(sources.Content) == 1 {
		sources = sources.Content[0]
	}
	key := &yaml.Node{Kind: yaml.ScalarNode, Value: "<<", HeadComment: l.merge.above}
	sources.LineComment = l.merge.beside
	t.Set(key, Layout{gap: l.gap})
	return []*yaml.Node{key, sources}, values
}

// commented reports whether there is a comment at or below the nodes.
func commented(nodes ...*yaml.Node) bool {
	return slices.ContainsFunc(nodes, func(n *yaml.Node) bool {
		return n.HeadComment != "" || n.LineComment != "" || n.FootComment != "" || commented(n.Content...)
	})
}
