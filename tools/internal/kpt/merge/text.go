package merge

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/conceal"
)

// text merges a string of several lines, such as a ConfigMap's file. It returns nil for what is one value.
func (w *walker) text(at spot, o, u, l *yaml.Node) *yaml.Node {
	nodes := []*yaml.Node{o, u, l}
	if at.encoded || slices.ContainsFunc(nodes, func(n *yaml.Node) bool { return !isString(n) || isCRLF(n.Value) != isCRLF(o.Value) }) {
		return nil
	}
	// Whether the last line has an end merges by itself, so that a line added below is no edit of that one.
	var texts, ends [3]string
	for i, n := range nodes {
		body := strings.TrimSuffix(n.Value, "\n")
		texts[i], ends[i] = body+"\n", n.Value[len(body):]
	}
	if len(units(texts[0])) < 2 && (len(units(texts[1])) < 2 || len(units(texts[2])) < 2) || breaks(texts[0], texts[1], texts[2]) {
		return nil
	}
	c, block := w.placeOf(at), l.Style&yaml.LiteralStyle != 0
	if block {
		c.Line = w.offset + l.Line + 1
	}
	secret := at.secret || slices.ContainsFunc(nodes, conceal.HoldsSecret)
	merged := w.clashes(c, block, texts[0], texts[1], texts[2], func(s string) Value { return showText(s, secret) })
	end, _ := pick(ends[0], ends[1], ends[2])
	out := w.layouts.CopyOf(l)
	if out.Value = merged; merged != "" {
		out.Value = strings.TrimSuffix(merged, "\n") + end
	}
	return out
}

// aroundText merges a list that is one value, if the sides changed nothing in it but one string of several lines, as a script among args.
func (w *walker) aroundText(at spot, o, u, l *yaml.Node) (out []*yaml.Node, ok bool) {
	if _, agreed := pick(w.sum(o).value, w.sum(u).value, w.sum(l).value); agreed || w.undoing || !w.differInText(o, u, l) {
		return nil, false
	}
	at.field = nil
	for i, n := range l.Content {
		out = append(out, w.value(w.item(at, strconv.Itoa(i), n), o.Content[i], u.Content[i], n))
	}
	return out, true
}

// differInText reports whether three values are equal but for one string of several lines.
func (w *walker) differInText(o, u, l *yaml.Node) bool {
	if !is(o, l.Kind) || !is(u, l.Kind) || len(o.Content) != len(l.Content) || len(u.Content) != len(l.Content) {
		return false
	}
	if l.Kind == yaml.ScalarNode {
		return len(units(o.Value)) > 1
	}
	found := false
	for i, n := range l.Content {
		if !w.equal(o.Content[i], n) || !w.equal(u.Content[i], n) {
			if found || !w.differInText(o.Content[i], u.Content[i], n) {
				return false
			}
			found = true
		}
	}
	return found
}

// breaks reports whether two objects in YAML or JSON merge by lines into what is none, as when both add one key at different places.
func breaks(o, u, l string) bool {
	clean := true
	merged := diff3(o, u, l, func(_ int, _, _, l string) string { clean = false; return l })
	if _, err := krm.ParseNode(merged); err == nil || !clean {
		return false
	}
	return !slices.ContainsFunc([]string{u, l}, func(text string) bool {
		n, err := krm.ParseNode(text)
		return err != nil || len(n.Content) == 0
	})
}
