package merge

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// A word of a text. A version such as v1.2.3 is one.
const wordPattern = `[\pL\pN]+(?:\.\pN+)*`

var (
	word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(wordPattern) })
	// A token is a word or any other character.
	token = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)` + wordPattern + `|.`) })
)

// counterparts returns the index in b of each part of a, or -1. Between the parts
// that are equal, the others count as changed if there are as many in b.
func counterparts(a, b []string) []int {
	at, fromA, fromB := kept(a, b), 0, 0
	for i, j := range at {
		if j < 0 {
			continue
		}
		for k := fromA; k < i && i-fromA == j-fromB; k++ {
			at[k] = fromB + k - fromA
		}
		fromA, fromB = i+1, j+1
	}
	return at[:len(a)]
}

// LineIn returns the line of to that stands for a line of from.
func LineIn(from, to []byte, line int) int {
	if line == 0 || to == nil || bytes.Equal(from, to) {
		return line
	}
	at := counterparts(slices.Collect(strings.Lines(string(from))), slices.Collect(strings.Lines(string(to))))
	for i := min(line, len(at)) - 1; i >= 0; i-- {
		if at[i] >= 0 {
			return at[i] + line - i
		}
	}
	return line
}

// weave returns the indexes in o, u and l of each part that u or l has, in order.
// An index is -1 where a version lacks the part. Unlike in diff3, neighbours never clash.
func weave(o, u, l []string) (parts [][3]int) {
	inU, inL := append(counterparts(o, u), len(u)), append(counterparts(o, l), len(l))
	nextU, nextL := 0, 0
	for i := range inU {
		newU, newL := u[nextU:max(nextU, inU[i])], l[nextL:max(nextL, inL[i])]
		same, shared := kept(newL, newU), map[int]bool{}
		for k := range newL {
			if shared[same[k]] = true; same[k] >= 0 {
				same[k] += nextU
			}
			parts = append(parts, [3]int{-1, same[k], nextL + k})
		}
		for k := range newU {
			if !shared[k] {
				parts = append(parts, [3]int{-1, nextU + k, -1})
			}
		}
		if nextU, nextL = max(nextU, inU[i]+1), max(nextL, inL[i]+1); i < len(o) {
			parts = append(parts, [3]int{i, inU[i], inL[i]})
		}
	}
	return parts
}

// itemKeys returns what tells the items of a list without a schema apart: their names, or else their values.
func (h hasher) itemKeys(list *yaml.Node) []string {
	keys := make([]string, len(content(list)))
	for i, item := range content(list) {
		keys[i] = cmp.Or(text(item, "name"), strconv.FormatUint(h.sum(item).value, 36))
	}
	return keys
}

func itemAt(list *yaml.Node, i int) *yaml.Node {
	if i < 0 {
		return nil
	}
	return list.Content[i]
}

// loosely merges a value that a pipeline and the user have both changed, in parts as small
// as can be: a pipeline knows of no atomic lists and maps. It returns nil if it finds no parts.
func (w *walker) loosely(at spot, o, u, l *yaml.Node) *yaml.Node {
	if _, agreed := pick(w.sum(o).value, w.sum(u).value, w.sum(l).value); agreed || o == nil || !is(l, o.Kind) {
		return nil
	}
	if isNull(u) && !w.holding && at.key != "" && l.Kind != yaml.ScalarNode {
		u = &yaml.Node{Kind: l.Kind, Tag: l.Tag, Style: o.Style}
	}
	switch {
	case !is(u, l.Kind):
	case l.Kind == yaml.MappingNode:
		return w.dress(at, l, w.object(at, o, u, l), o, u, l)
	case l.Kind == yaml.SequenceNode:
		if _, _, keyed := w.matchItems(at, o, u, l); keyed {
			if items, ok := w.list(at, o, u, l); ok {
				return w.dress(at, l, items, o, u, l)
			}
		}
		var items []*yaml.Node
		for _, p := range weave(w.itemKeys(o), w.itemKeys(u), w.itemKeys(l)) {
			local := itemAt(l, p[2])
			if item := w.value(w.item(at, strconv.Itoa(len(items)), local), itemAt(o, p[0]), itemAt(u, p[1]), local); item != nil {
				items = append(items, item)
			}
		}
		return w.dress(at, l, items, o, u, l)
	case w.byWords && isString(o) && isString(u) && isString(l):
		out := w.dress(at, l, nil, o, u, l)
		if out.Value = weaveText(o.Value, u.Value, l.Value, true); yaml.IsValueNonString(out.Value) {
			out.Style = yaml.DoubleQuotedStyle
		}
		return out
	case w.holding: // Its lines must not be merged either.
		return l
	}
	return nil
}

// weaveText merges by lines, or else by words. Where both sides changed one word, the local one wins.
func weaveText(origin, upstream, local string, byLines bool) string {
	var sides [3][]string
	for i, text := range []string{origin, upstream, local} {
		if byLines {
			sides[i] = slices.Collect(strings.Lines(text))
		} else {
			sides[i] = token().FindAllString(text, -1)
		}
	}
	var out strings.Builder
	for _, p := range weave(sides[0], sides[1], sides[2]) {
		var part [3]string
		for side, i := range p {
			if i >= 0 {
				part[side] = sides[side][i]
			}
		}
		merged, ok := pick(part[0], part[1], part[2])
		if !ok && byLines && !slices.Contains(part[:], "") {
			merged = weaveText(part[0], part[1], part[2], false)
		}
		out.WriteString(merged)
	}
	return out.String()
}
