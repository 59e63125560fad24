package yamllayout

import (
	"cmp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Portable returns n without those forms of scalars whose values kyaml, which most functions use,
// changes as it prints them again. It does not change n.
func Portable(n *yaml.Node) *yaml.Node { return portable(n, place{}) }

func portable(n *yaml.Node, p place) *yaml.Node {
	switch {
	case n.Kind != yaml.ScalarNode:
		return withEach(n, p, portable)
	case n.Value == "":
		if p.flow && n.ShortTag() == yaml.NodeTagNull {
			n = new(*n)
			n.Value = "null"
		}
	case isTemplate(n), n.Style&blockStyles != 0 && strings.IndexByte(" \t\n", n.Value[0]) >= 0:
		n = quoted(n)
	case n.Style&yaml.FoldedStyle != 0 && (strings.Contains(n.Value, "\n ") || strings.Contains(n.Value, "\n\t") || strings.HasSuffix(n.Value, "\n\n")):
		n = new(*n)
		n.Style ^= blockStyles
	}
	return n
}

// Respell gives the scalars of to, which another program made of from, the form that they have in from,
// where same says that the program left their values alone. Unless the program keeps styles, lists and objects get theirs back too.
func Respell(from, to *yaml.Node, keepsStyles bool, same func(was, is *yaml.Node) bool) {
	pair(from, to, func(was, is *yaml.Node) {
		switch {
		case was.Kind != is.Kind:
		case was.Kind != yaml.ScalarNode:
			if len(was.Content) > 0 && !keepsStyles {
				is.Style = was.Style
			}
		case same(was, is):
			is.Value, is.Tag, is.Style, is.Alias = was.Value, was.Tag, was.Style, was.Alias
			is.LineComment = cmp.Or(is.LineComment, was.LineComment)
		case was.Style&blockStyles != 0 && is.Style&yaml.DoubleQuotedStyle != 0:
			is.Style = was.Style & blockStyles
		}
	})
}
