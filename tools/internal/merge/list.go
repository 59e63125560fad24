package merge

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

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
			value := cmp.Or(text(item, key), defaults[i])
			if n := get(item, key); len(content(n)) > 0 {
				value = jsonOf(n)
			}
			if value != "" {
				parts = append(parts, key+"="+value)
			}
		}
		return strings.Join(parts, ",")
	}
}

// An itemID is the name of an item, and the number of those before it with that name.
type itemID struct {
	name string
	nth  int
}

// matchItems names the items of the three versions of a list. It is not ok if they cannot be told apart.
func (w *walker) matchItems(at spot, o, u, l *yaml.Node) (order [3][]itemID, items [3]map[itemID]*yaml.Node, ok bool) {
	identify, counts := w.identify(at), map[string][3]int{}
	if identify == nil {
		return order, items, false
	}
	for side, list := range []*yaml.Node{o, u, l} {
		items[side] = map[itemID]*yaml.Node{}
		for _, item := range content(list) {
			name := identify(item)
			c := counts[name]
			order[side], items[side][itemID{name, c[side]}] = append(order[side], itemID{name, c[side]}), item
			c[side]++
			counts[name] = c
		}
	}
	// Items with one key can be told apart by position only while their number holds.
	for _, c := range counts {
		if most := max(c[0], c[1], c[2]); most > 1 && slices.ContainsFunc(c[:], func(n int) bool { return n != 0 && n != most }) {
			return order, items, false
		}
	}
	return order, items, true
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
	order, items, ok := w.matchItems(at, o, u, l)
	if !ok || w.identical(o, l) && !at.keyedInKpt() {
		return nil, false
	}
	var shared [3]string
	for side := range shared {
		var names []string
		for _, k := range order[side] {
			if items[0][k] != nil && items[1][k] != nil && items[2][k] != nil {
				names = append(names, k.name)
			}
		}
		shared[side] = strings.Join(names, "; ")
	}
	// Order can have a meaning, as among init containers, so a change of it is an edit.
	lead := 2
	if winner, agreed := pick(shared[0], shared[1], shared[2]); !agreed && !at.merges(augment.MergeAsSet) {
		lead = decide(w.merger, w.conflict(at, "(order)", showText(shared[0], at.secret), showText(shared[1], at.secret), showText(shared[2], at.secret)), 1, 2)
	} else if winner != shared[2] {
		lead = 1
	}
	rest := slices.DeleteFunc(order[3-lead], func(k itemID) bool { return items[lead][k] != nil })
	for _, k := range slices.Concat(order[lead], rest) {
		if item := w.value(w.item(at, k.name, items[2][k]), items[0][k], items[1][k], items[2][k]); item != nil {
			out = append(out, item)
		}
	}
	return out, true
}
