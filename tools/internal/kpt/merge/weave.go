package merge

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/yamllayout"
)

// A word of a text. A version such as v1.2.3 is one.
const wordPattern = `[\pL\pN]+(?:\.\pN+)*`

var (
	word = lazy.Regexp(wordPattern)
	// A token is a word or any other character.
	token = lazy.Regexp(`(?s)` + wordPattern + `|.`)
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

// LinesIn returns a function that gives the line of to that stands for a line of from.
func LinesIn(from, to []byte) func(int) int {
	var at []int
	if to != nil && !bytes.Equal(from, to) {
		at = counterparts(slices.Collect(strings.Lines(string(from))), slices.Collect(strings.Lines(string(to))))
	}
	return func(line int) int {
		for i := min(line, len(at)) - 1; i >= 0; i-- {
			if at[i] >= 0 {
				return at[i] + line - i
			}
		}
		return line
	}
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
		keys[i] = cmp.Or(yamllayout.Text(item, "name"), strconv.FormatUint(h.sum(item).value, 36))
	}
	return keys
}

// keysLike is itemKeys, but an unnamed object that model lacks gets the key of the only one there that it shares a field with.
func (h hasher) keysLike(model, list *yaml.Node) []string {
	theirs, keys := h.itemKeys(model), h.itemKeys(list)
	eachField := func(list *yaml.Node, keys, others []string, visit func(i int, field [2]uint64)) {
		known := map[string]bool{}
		for _, key := range others {
			known[key] = true
		}
		for i, item := range content(list) {
			for j := 0; item.Kind == yaml.MappingNode && !known[keys[i]] && yamllayout.Text(item, "name") == "" && j < len(item.Content); j += 2 {
				visit(i, [2]uint64{h.sum(item.Content[j]).value, h.sum(item.Content[j+1]).value})
			}
		}
	}
	owners, likes := map[[2]uint64][]int{}, map[int][]int{}
	eachField(model, theirs, keys, func(i int, field [2]uint64) { owners[field] = append(owners[field], i) })
	eachField(list, keys, theirs, func(i int, field [2]uint64) {
		if len(owners[field]) == 1 {
			likes[i] = append(likes[i], owners[field][0])
		}
	})
	for i, like := range likes {
		if len(slices.Compact(like)) == 1 {
			keys[i] = theirs[like[0]]
		}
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
// as can be: a pipeline knows of no atomic lists and maps. It is not ok if it finds no parts.
func (w *walker) loosely(at spot, o, u, l *yaml.Node) (_ *yaml.Node, ok bool) {
	if _, agreed := pick(w.sum(o).value, w.sum(u).value, w.sum(l).value); agreed || o == nil || !is(l, o.Kind) {
		return nil, false
	}
	carrying, isItem := w.carrying != nil, at.key == ""
	switch made := yamllayout.IsNull(u) && l.Kind != yaml.ScalarNode; {
	case carrying && made && at.isLabels() && !w.carrying.dropping: // Steps set these one by one.
		w.carrying.parted, u = true, &yaml.Node{Kind: l.Kind, Tag: l.Tag, Style: o.Style}
	case carrying && (made || isString(o) && isString(u) && isString(l)) && w.takesWhole(o, l):
		return l, true
	case carrying && made && (isItem || w.carrying.dropping):
		return u, true
	case made && !isItem:
		u = &yaml.Node{Kind: l.Kind, Tag: l.Tag, Style: o.Style}
	}
	switch {
	case !is(u, l.Kind):
	case l.Kind == yaml.MappingNode:
		return w.dress(at, l, w.object(at, o, u, l), o, u, l), true
	case l.Kind == yaml.SequenceNode:
		return w.dress(at, l, w.looseItems(at, o, u, l), o, u, l), true
	case carrying && isString(o) && isString(u) && isString(l):
		out := w.dress(at, l, nil, o, u, l)
		out.Value = weaveText(o.Value, u.Value, l.Value, true)
		return out, true
	}
	return nil, false
}

func (w *walker) looseItems(at spot, o, u, l *yaml.Node) (items []*yaml.Node) {
	if w.match(at, o, u, l, true).sure() {
		if items, ok := w.list(at, o, u, l); ok {
			return items
		}
	}
	for _, p := range weave(w.itemKeys(o), w.keysLike(o, u), w.keysLike(o, l)) {
		local := itemAt(l, p[2])
		if item := w.value(w.item(at, strconv.Itoa(len(items)), local), itemAt(o, p[0]), itemAt(u, p[1]), local); item != nil {
			items = append(items, item)
		}
	}
	return items
}

// jsonResource merges a JSON file of one resource by its values, into the output. It reports whether the file is such.
func (m *merger) jsonResource(name string, o, u, l []byte) bool {
	var docs [3]*doc
	var read map[string]*resourceFile
	for side, data := range [][]byte{o, u, l} {
		var found []*doc
		if found, read = resourcesOf(Files{name: data}); len(found) != 1 || read[name].stream.Len() != 1 {
			return false
		}
		docs[side] = found[0]
	}
	w, at, err := m.walker(docs[1], docs[2])
	if err == nil {
		merged := w.value(at, docs[0].node, docs[1].node, docs[2].node)
		m.out[name], err = read[name].stream.Write([]krm.Placed{{Item: yaml.NewRNode(merged)}}, true)
	}
	return err == nil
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
