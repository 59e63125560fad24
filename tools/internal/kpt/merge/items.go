package merge

import (
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// An item is one version of an item of a list.
type item struct {
	node *yaml.Node
	// key is the same for items that may be taken for one another.
	key         string
	side, index int
	row         *row
}

// A row is the origin's, upstream's and local version of an item. Each may be nil.
type row [3]*item

func (r *row) node(side int) *yaml.Node {
	if r[side] == nil {
		return nil
	}
	return r[side].node
}

func itemsOf(list *yaml.Node, side int, identify func(*yaml.Node) string) []*item {
	items := make([]*item, len(content(list)))
	for i, n := range content(list) {
		items[i] = &item{n, identify(n), side, i, &row{}}
		items[i].row[side] = items[i]
	}
	return items
}

// alone reports whether no other side is known to have the item.
func (x *item) alone() bool { return x.row[(x.side+1)%3] == nil && x.row[(x.side+2)%3] == nil }

// lacksVersion reports whether a side has added the item, or has lost the origin's.
func (x *item) lacksVersion() bool { return x.alone() || x.side == 0 && slices.Contains(x.row[:], nil) }

// link makes y a version of x, unless either has one on the other's side.
func link(x, y *item) {
	if y.alone() && x.row[y.side] == nil && (x.side == 0 || x.alone()) {
		x.row[y.side], y.row = y, x.row
	}
}

// A matching says which items of the three versions of a list are the same.
type matching struct {
	lists [3][]*item
	steps bool
	// unsure holds, by key, the rows of which nobody can tell whose edit belongs to which.
	unsure map[string][]*row
}

// match matches the items of a list. It returns nil if the list is one value.
// With guess set, position counts as a sign even where it carries an edit.
func (w *walker) match(at spot, o, u, l *yaml.Node, guess bool) *matching {
	identify := w.identify(at)
	if identify == nil {
		return nil
	}
	m := &matching{steps: w.kptfile && slices.Contains(pipelineLists, at.key), unsure: map[string][]*row{}}
	for side, list := range []*yaml.Node{o, u, l} {
		m.lists[side] = itemsOf(list, side, identify)
	}
	if m.steps {
		w.linkSteps(m.lists)
	} else {
		for _, sides := range [][2]int{{0, 1}, {0, 2}, {1, 2}} {
			linkBy(m.lists[sides[0]], m.lists[sides[1]], func(x *item) string { return at.keyPattern(x.node) }, link)
			linkBy(m.lists[sides[0]], m.lists[sides[1]], func(x *item) string { return "=" + x.key }, link)
			w.linkUnchanged(m.lists[sides[0]], m.lists[sides[1]])
		}
	}
	for key, group := range bySign(func(x *item) (string, bool) { return x.key, x.lacksVersion() }, m.lists[:]...) {
		if rows := w.leftOver(m, group, guess); len(rows) > 0 {
			m.unsure[key] = rows
		}
	}
	if !guess {
		w.rekeyed(at, m)
	}
	return m
}

// bySign groups what up to three sides have by a sign, and leaves out what has none.
func bySign[K comparable, T any](sign func(T) (K, bool), sides ...[]T) map[K][3][]T {
	groups := map[K][3][]T{}
	for side, list := range sides {
		for _, x := range list {
			if k, ok := sign(x); ok {
				g := groups[k]
				g[side] = append(g[side], x)
				groups[k] = g
			}
		}
	}
	return groups
}

// linkBy passes on the items whose sign no other item of a or of b has. An empty sign is none.
func linkBy(a, b []*item, sign func(*item) string, found func(x, y *item)) {
	for _, g := range bySign(func(x *item) (string, bool) { s := sign(x); return s, s != "" }, a, b) {
		if len(g[0]) == 1 && len(g[1]) == 1 {
			found(g[0][0], g[1][0])
		}
	}
}

// linkUnchanged links items with equal values. Their neighbours tell copies apart.
func (w *walker) linkUnchanged(a, b []*item) {
	if len(a) == 0 || !slices.ContainsFunc(b, (*item).alone) {
		return
	}
	var values [2][]string
	for side, list := range [][]*item{a, b} {
		for _, x := range list {
			values[side] = append(values[side], strconv.FormatUint(w.sum(x.node).value, 36))
		}
	}
	for i, j := range kept(values[0], values[1])[:len(a)] {
		if j >= 0 {
			link(a[i], b[j])
		}
	}
	moved := map[string][]*item{}
	for j, y := range b {
		if y.alone() {
			moved[values[1][j]] = append(moved[values[1][j]], y)
		}
	}
	for i, x := range a {
		if ys := moved[values[0][i]]; len(ys) > 0 {
			if link(x, ys[0]); !ys[0].alone() {
				moved[values[0][i]] = ys[1:]
			}
		}
	}
}

// leftOver looks at the items of one key that lack a version. Where a side has lost some and gained
// some, it may have edited them. That matters only if the other side changed them too: it returns those.
func (w *walker) leftOver(m *matching, group [3][]*item, guess bool) (unsure []*row) {
	var gone, come [3][]*item
	var doubt [3]bool
	for side := 1; side < 3; side++ {
		gone[side] = slices.DeleteFunc(slices.Clone(group[0]), func(x *item) bool { return x.row[side] != nil })
		come[side] = slices.DeleteFunc(slices.Clone(group[side]), func(y *item) bool {
			return !slices.ContainsFunc(gone[side], func(x *item) bool {
				return !m.steps || guess || x.row[3-side] == nil || !otherStep(x.node, y.node)
			})
		})
		doubt[side] = len(come[side]) > 0 && (!guess || len(come[side]) != len(gone[side])) && slices.ContainsFunc(gone[side], func(x *item) bool {
			other := x.row.node(3 - side)
			return !w.equal(x.node, other) || len(newComments(commentCounts(x.node), commentCounts(other))) > 0 || m.moved(x, 3-side)
		})
	}
	seen := map[*row]bool{}
	add := func(items ...*item) {
		for _, x := range items {
			if !seen[x.row] {
				seen[x.row], unsure = true, append(unsure, x.row)
			}
		}
	}
	for side := 1; side < 3; side++ {
		if doubt[side] {
			add(slices.Concat(gone[side], come[side])...)
		} else if len(gone[side]) == len(come[side]) { // An edited item keeps its place.
			for i, x := range gone[side] {
				link(x, come[side][i])
			}
		}
	}
	// Both sides may also have added one item, in two ways.
	purpose := func(y *item) (string, bool) {
		if m.steps {
			return stepSign(y.node, "name", "configPath", "selectors", "exclude"), y.alone()
		}
		return "", y.alone()
	}
	for _, g := range bySign(purpose, nil, group[1], group[2]) {
		if len(g[1]) > 0 && len(g[2]) > 0 {
			add(slices.Concat(g[1], g[2])...)
		}
	}
	return unsure
}

// moved reports whether a side, which has the origin's item x, put it on the other side of another.
func (m *matching) moved(x *item, side int) bool {
	return slices.ContainsFunc(m.lists[0], func(y *item) bool {
		return y.row[side] != nil && (y.index < x.index) != (y.row[side].index < x.row[side].index)
	})
}

// names names each row after its first version.
func (m *matching) names() map[*row]string {
	var firsts []*item
	shared := map[string]int{}
	for _, x := range slices.Concat(m.lists[0], m.lists[2], m.lists[1]) {
		if x.side == 0 || x.row[0] == nil && (x.side == 2 || x.row[2] == nil) {
			firsts = append(firsts, x)
			shared[x.key]++
		}
	}
	names, seen := map[*row]string{}, map[string]int{}
	for _, x := range firsts {
		name := x.key
		if m.steps {
			name = stepName(x.node, shared[x.key] > 1)
		}
		if seen[name]++; seen[name] > 1 {
			name += "#" + strconv.Itoa(seen[name])
		}
		names[x.row] = name
	}
	return names
}

// order returns the rows in the order of each side.
func (m *matching) order() ordering[*row] {
	var sides [3][]*row
	for side, list := range m.lists {
		for _, x := range list {
			sides[side] = append(sides[side], x.row)
		}
	}
	return newOrdering(sides)
}

// sure reports whether a matching, which may be nil, has told all items apart.
func (m *matching) sure() bool { return m != nil && len(m.unsure) == 0 }
