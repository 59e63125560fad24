package merge

import (
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/yamllayout"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// withStrays returns text with those comments of a version at its end that the reader gives
// to no node, as one beside a <<, unless the other side removed them.
func withStrays(text string, texts [3]string, nodes [3]*yaml.Node) string {
	inText, inOrigin := commentsIn(text), commentsIn(texts[0])
	for side := 1; side < 3; side++ {
		held, inOther := commentCounts(nodes[side]), commentsIn(texts[3-side])
		yamllayout.Walk(nodes[side], func(n *yaml.Node) { maps.Copy(held, commentsIn(n.Value)) })
		for _, c := range slices.Sorted(maps.Keys(commentsIn(texts[side]))) {
			if held[c] > 0 || inText[c] > 0 || inOrigin[c] > 0 && inOther[c] == 0 || strings.Contains(text, c) {
				continue
			}
			// What looks like a comment may be the end of a quoted string.
			if sumsOf(strings.Replace(texts[side], c, "#", 1)).value == sumsOf(texts[side]).value {
				text = strings.TrimSuffix(text, "\n") + "\n" + c + "\n"
			}
		}
	}
	return text
}

// hasComments reports whether text has each comment as often as model.
func hasComments(text, model string) bool {
	has := commentsIn(text)
	for c, n := range commentsIn(model) {
		if has[c] != n {
			return false
		}
	}
	return true
}

// newComments returns the comments that are more often in now than in old, but for kpt's stamp.
func newComments(old, now map[string]int) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(c string) bool { return now[c] <= old[c] || strings.HasPrefix(c, mergeComment) })
}

// worthKeeping returns those new comments of a side that must not vanish with what they are written on: all
// local ones, and upstream's setter marks. Upstream's other comments only describe what is no longer there.
func worthKeeping(local bool, old, now map[string]int) []string {
	return slices.DeleteFunc(newComments(old, now), func(c string) bool { return !local && !strings.Contains(c, setterMark) })
}

// samePlaces reports whether the comments of two nodes, which have the same values, are at the same ones.
func samePlaces(a, b *yaml.Node) bool {
	var places [2]map[string][]int
	for i, root := range []*yaml.Node{a, b} {
		places[i] = map[string][]int{}
		scalars := 0
		note := func(comment string) {
			for line := range strings.Lines(comment) {
				if line = strings.TrimSpace(line); line != "" {
					places[i][line] = append(places[i][line], scalars)
				}
			}
		}
		var walk func(key, n *yaml.Node)
		walk = func(key, n *yaml.Node) {
			if key != nil {
				note(key.HeadComment)
				scalars++
				note(key.LineComment)
			}
			note(n.HeadComment)
			if note(n.LineComment); len(n.Content) == 0 {
				scalars++
			}
			for j, c := range n.Content {
				if n.Kind != yaml.MappingNode {
					walk(nil, c)
				} else if j%2 == 1 {
					walk(n.Content[j-1], c)
				}
			}
			if note(n.FootComment); key != nil {
				note(key.FootComment)
			}
		}
		walk(nil, root)
	}
	for line, at := range places[0] {
		if other := places[1][line]; other != nil && !slices.Equal(at, other) {
			return false
		}
	}
	return true
}

// commentsIn counts all that looks like a comment.
func commentsIn(text string) map[string]int {
	counts := map[string]int{}
	for _, c := range comment().FindAllStringSubmatch(text, -1) {
		counts[strings.TrimSpace(c[1])]++
	}
	return counts
}

// hoist returns n with the lost comments above the nearest key, as the emitter drops those at some other places.
// The rest have no key in n.
func (p printer) hoist(n *yaml.Node, lost map[string]int) (out *yaml.Node, rest string) {
	out = p.layouts.CopyOf(n)
	for _, text := range []*string{&out.HeadComment, &out.LineComment, &out.FootComment} {
		if slices.ContainsFunc(strings.Split(*text, "\n"), func(line string) bool { return lost[strings.TrimSpace(line)] > 0 }) {
			rest, *text = joinComments(rest, *text), ""
		}
	}
	out.Content = make([]*yaml.Node, len(n.Content))
	for i, c := range n.Content {
		var below string
		if out.Content[i], below = p.hoist(c, lost); n.Kind == yaml.MappingNode && n.Style&yaml.FlowStyle == 0 {
			key := out.Content[i-i%2]
			key.HeadComment = joinComments(key.HeadComment, below)
		} else {
			rest = joinComments(rest, below)
		}
	}
	return out, rest
}

func joinComments(a, b string) string { return strings.Trim(a+"\n"+b, "\n") }

const setterMark = "kpt-set:"

func hasSetter(n *yaml.Node) bool { return n != nil && strings.Contains(n.LineComment, setterMark) }
