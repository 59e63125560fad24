package krm

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/document"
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
	text, err := layouts.Print(item, func(n *yaml.Node) (string, error) {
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
	back, err := parse(text, 0, document.NewExpander("", len(text)))
	if err != nil || back == nil || !yamllayout.Equal(back.Content[0], item) {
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
