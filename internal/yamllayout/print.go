package yamllayout

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Print returns the text that encode gives for n, with its layout. An alias is kept where it still has its anchor's value.
func (t Table) Print(n *yaml.Node, encode func(*yaml.Node) (string, error)) (string, error) {
	n = t.fold(n, map[string]*yaml.Node{})
	text, err := encode(n)
	if err != nil {
		return "", err
	}
	var printed yaml.Node
	if err := yaml.Unmarshal([]byte(text), &printed); err != nil {
		return "", err
	}
	lines := strings.Split(text, "\n")
	spaced := slices.Clone(lines)
	eachStart(printed.Content[0], n, func(start, twin *yaml.Node) {
		if top, gap := gapAbove(lines, start); gap < t[twin].gap {
			spaced[top] = strings.Repeat("\n", t[twin].gap-gap) + lines[top]
		}
	})
	return strings.Join(spaced, "\n"), nil
}
