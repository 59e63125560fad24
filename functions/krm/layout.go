package krm

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/yamllayout"
)

// laidOut returns the text of item with the blank lines and anchors of old, which o describes.
// It returns false if there can be none, or if they would change a value or lose a comment.
func (o *origin) laidOut(old, item *yaml.Node) (string, bool) {
	if !mayHaveLayout(o.text) {
		return "", false
	}
	layouts := yamllayout.Table{}
	layouts.Note(old, o.text)
	item = yaml.CopyYNode(item) // A node that stands in two places may have two layouts.
	layouts.Carry(old, item)
	text, err := layouts.Print(item, equalNodes, func(n *yaml.Node) (string, error) {
		document := *o.document
		document.Content = []*yaml.Node{n}
		return encode(&document, o.text)
	})
	if err != nil {
		return "", false
	}
	if spaced := yamllayout.Respace(o.text, text); spaced != text && spells(spaced, item) {
		return spaced, true
	}
	return text, spells(text, item)
}

// spells reports whether text has the values and the comments of item.
func spells(text string, item *yaml.Node) bool {
	back, err := parse(text, 0, new(budget(maxAliased)))
	if err != nil || back == nil || !equalNodes(back.Content[0], item) {
		return false
	}
	words := map[string]bool{}
	for _, word := range commentWords(nil, back) {
		words[word] = true
	}
	return !slices.ContainsFunc(commentWords(nil, item), func(word string) bool { return !words[word] })
}

// mayHaveLayout spares most documents another parse.
func mayHaveLayout(text string) bool {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" || strings.Contains(line, "&") {
			return true
		}
	}
	return false
}

// equalNodes compares values. It ignores the order of keys, which a << may change.
func equalNodes(a, b *yaml.Node) bool {
	switch {
	case a == nil || b == nil || a.Kind != b.Kind || len(a.Content) != len(b.Content):
		return false
	case a.Kind == yaml.ScalarNode:
		return a.Value == b.Value && a.ShortTag() == b.ShortTag()
	case a.Kind == yaml.SequenceNode:
		return slices.EqualFunc(a.Content, b.Content, equalNodes)
	}
	values := make(map[string]*yaml.Node, len(a.Content)/2)
	for field := range slices.Chunk(a.Content, 2) {
		values[field[0].Value] = field[1]
	}
	for field := range slices.Chunk(b.Content, 2) {
		if !equalNodes(values[field[0].Value], field[1]) {
			return false
		}
	}
	return true
}
