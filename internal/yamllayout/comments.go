package yamllayout

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// hasOddComment reports whether a list or object has a comment with which the library may break the text.
func hasOddComment(n *yaml.Node) bool {
	if n.Style&yaml.FlowStyle != 0 || len(n.Content) == 0 {
		return n.HeadComment != "" || commented(n.Content...)
	}
	for i := 0; n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
		if !hasRoom(n.Content[i], n.Content[i+1]) {
			return true
		}
	}
	return n.LineComment != "" || n.FootComment != ""
}

// hasRoom reports whether the line of a key can take its comment, if it has one.
func hasRoom(key, value *yaml.Node) bool {
	if key.LineComment == "" {
		return true
	}
	if value.Kind == yaml.ScalarNode {
		return value.LineComment == ""
	}
	return len(value.Content) > 0 && value.Style == 0 && value.Anchor == ""
}

// tidied returns a copy of a list or object in block style, in which odd comments stand above their lines.
func tidied(n *yaml.Node) *yaml.Node {
	if len(n.Content) == 0 {
		return n
	}
	out := new(*n)
	out.Style, out.Content, out.LineComment, out.FootComment = n.Style&^yaml.FlowStyle, slices.Clone(n.Content), "", ""
	lift := func(i int, comment string) {
		out.Content[i] = new(*out.Content[i])
		out.Content[i].HeadComment = strings.Trim(out.Content[i].HeadComment+"\n"+comment, "\n")
	}
	lift(0, n.LineComment)
	lift(0, n.FootComment)
	for i := 0; n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
		if key := n.Content[i]; !hasRoom(key, n.Content[i+1]) {
			lift(i, key.LineComment)
			out.Content[i].LineComment = ""
		}
	}
	return out
}
