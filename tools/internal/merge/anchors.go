package merge

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// fold returns n with its anchors, and with those of its aliases that still stand for the same value.
func (p printer) fold(n *yaml.Node, anchors map[string]*yaml.Node) *yaml.Node {
	l, out := p.layouts[n], p.copyOf(n)
	if target := anchors[l.alias]; target != nil && p.equal(target, n) && len(commentsBelow(n.Content...)) == 0 {
		*out = yaml.Node{Kind: yaml.AliasNode, Value: l.alias, HeadComment: n.HeadComment, LineComment: n.LineComment, FootComment: n.FootComment}
		return out
	}
	if out.Anchor = l.anchor; l.anchor != "" {
		anchors[l.anchor] = n
	}
	out.Content = nil
	var inherited map[string]*yaml.Node
	for i := 0; i < len(n.Content); i++ {
		if c := n.Content[i]; n.Kind == yaml.MappingNode && i%2 == 0 && p.layouts[c].bases != "" {
			if inherited == nil {
				var field []*yaml.Node
				field, inherited = p.inherit(n, p.layouts[c], anchors)
				out.Content = append(out.Content, field...)
			}
			if p.equal(inherited[c.Value], n.Content[i+1]) && len(commentsBelow(c, n.Content[i+1])) == 0 {
				i++
				continue
			}
		}
		out.Content = append(out.Content, p.fold(n.Content[i], anchors))
	}
	return out
}

// inherit returns a << field for n and the values that it gives, or none if it would bring back a deleted key.
func (p printer) inherit(n *yaml.Node, l layout, anchors map[string]*yaml.Node) (field []*yaml.Node, values map[string]*yaml.Node) {
	values, has := map[string]*yaml.Node{}, fieldsOf(n)
	sources := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for name := range strings.FieldsSeq(l.bases) {
		if !is(anchors[name], yaml.MappingNode) || anchors[name] == n {
			return nil, map[string]*yaml.Node{}
		}
		for key, f := range fieldsOf(anchors[name]) {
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
	key := &yaml.Node{Kind: yaml.ScalarNode, Value: "<<"}
	p.set(key, layout{gap: l.gap})
	return []*yaml.Node{key, sources}, values
}
