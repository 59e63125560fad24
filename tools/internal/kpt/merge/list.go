package merge

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/augment"
)

// keyedInKpt reports whether kpt, too, matches the items of this list of a built-in kind.
func (s spot) keyedInKpt() bool {
	if !s.merges(augment.MergeByKeys) && !s.merges(augment.MergeAsSet) {
		return false
	}
	strategy, _ := json.Marshal(s.field.Schema.Extensions["x-kubernetes-patch-strategy"]) // It was read from JSON.
	return strings.Contains(string(strategy), "merge")
}

// identify returns what names an item of a list, or nil if the list is one value.
func (w *walker) identify(at spot) func(*yaml.Node) string {
	switch {
	case w.kptfile:
		return kptfileLists[at.key]
	case at.merges(augment.MergeAsSet):
		return jsonOf
	case !at.merges(augment.MergeByKeys):
		return nil
	}
	keys := at.field.Marks.Merge.Keys
	defaults := make([]string, len(keys))
	for i, key := range keys {
		if f := at.field.Items().Property(key); f != nil {
			if data, err := json.Marshal(f.Schema.Default); err == nil && string(data) != "null" {
				defaults[i] = strings.Trim(string(data), `"`)
			}
		}
		if key == "protocol" { // Many schemas leave this default to the server.
			defaults[i] = cmp.Or(defaults[i], "TCP")
		}
	}
	return func(item *yaml.Node) string {
		var parts []string
		for i, key := range keys {
			value := cmp.Or(yamllayout.Text(item, key), defaults[i])
			if n := yamllayout.Get(item, key); len(content(n)) > 0 {
				value = jsonOf(n)
			}
			if value != "" {
				parts = append(parts, key+"="+value)
			}
		}
		return strings.Join(parts, ",")
	}
}

// keyPattern returns the key of an item as its setter marks give it, which no setter's value changes. It is empty without marks.
func (s spot) keyPattern(item *yaml.Node) string {
	if !s.merges(augment.MergeByKeys) {
		return ""
	}
	pattern, marked := "", false
	for _, key := range s.field.Marks.Merge.Keys {
		if n := yamllayout.Get(item, key); hasSetter(n) {
			pattern, marked = pattern+n.LineComment+"\n", true
		} else {
			pattern += yamllayout.Text(n) + "\n"
		}
	}
	if !marked {
		return ""
	}
	return pattern
}

// item returns the spot of an item, whose local version may be nil.
func (w *walker) item(at spot, name string, local *yaml.Node) spot {
	at.path, at.key, at.field = at.path+"["+name+"]", "", at.field.Items()
	if local != nil {
		at.line = w.offset + local.Line
	}
	return at
}

// list merges a list item by item. It is not ok if the list must be taken as one value.
func (w *walker) list(at spot, o, u, l *yaml.Node) (out []*yaml.Node, ok bool) {
	if w.identical(o, l) && !at.keyedInKpt() {
		return nil, false
	}
	m := w.match(at, o, u, l, w.undoing)
	if m == nil {
		return w.aroundText(at, o, u, l)
	}
	names, winners := m.names(), map[*row]int{}
	for _, key := range slices.Sorted(maps.Keys(m.unsure)) {
		side := w.asOne(at, m.unsure[key], names, !m.steps && strings.HasPrefix(key, rekeyedPrefix))
		for _, r := range m.unsure[key] {
			winners[r] = side
		}
	}
	for _, x := range m.lists[2] {
		if m.steps && excludes(x.row) {
			winners[x.row] = w.asOne(at, []*row{x.row}, names, false)
		}
	}
	// Order can have a meaning, as among init containers, so a change of it is an edit.
	order := m.order()
	lead, agreed := order.lead()
	if (!agreed || !w.undoing && !order.fits(lead)) && !at.merges(augment.MergeAsSet) {
		lead = decide(w.merger, overOrder(w.placeOf(at), order.sides, at.secret, func(r *row) string { return names[r] }), 1, 2)
	}
	for _, r := range order.merged(lead) {
		n := r.node(winners[r])
		if winners[r] == 0 {
			n = w.entry(w.item(at, names[r], r.node(2)), [3]*yaml.Node{}, r.node(0), r.node(1), r.node(2))
		}
		if n != nil {
			out = append(out, n)
		}
	}
	return out, true
}

// asOne makes one conflict of some items, and returns the side that wins them.
// If their keys differ, none of those names the conflict, as it would lead to only one of them.
func (w *walker) asOne(at spot, rows []*row, names map[*row]string, keysDiffer bool) int {
	var firsts [3]*item
	var values [3]*yaml.Node
	for side := range values {
		var items []*item
		for _, r := range rows {
			if r[side] != nil {
				items = append(items, r[side])
			}
		}
		slices.SortFunc(items, func(a, b *item) int { return cmp.Compare(a.index, b.index) })
		if len(items) > 0 {
			firsts[side], values[side] = items[0], items[0].node
		}
		if len(items) > 1 {
			values[side] = &yaml.Node{Kind: yaml.SequenceNode}
			for _, x := range items {
				values[side].Content = append(values[side].Content, x.node)
			}
		}
	}
	first := cmp.Or(firsts[0], firsts[2])
	name := names[first.row]
	if keysDiffer {
		name = cmp.Or(firstOf("name")(first.node), strconv.Itoa(first.index))
	}
	at = w.item(at, name, cmp.Or(firsts[2], &item{}).node)
	return decide(w.merger, w.conflict(at, values[0], values[1], values[2]), 1, 2)
}
