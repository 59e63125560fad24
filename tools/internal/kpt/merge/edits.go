package merge

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/registry"
)

// Edits are the differences between the resources of two versions of a package.
type Edits struct {
	All []*Edit

	before, after, result Files
	opts                  Options
	// files holds the resources of after, which setting an edit changes.
	files map[string]*resourceFile
}

// An Edit is a value that was changed, added or removed, a new order, or a new comment.
type Edit struct {
	// Conflict has the place and the local value of after, and the result's as the upstream's.
	Conflict
	// InNewResource means that before lacks the whole resource.
	InNewResource bool

	// The nodes are all nil for an order or a comment.
	before, after, result *yaml.Node
	sums                  struct{ after, result uint64 }
	slot
}

// A comparer finds the edits of one resource.
type comparer struct {
	*walker
	edits *Edits
	isNew bool
}

// Compare returns the edits from before to after, each with what result has in its
// place. Resources and items match as in [Package], and also by their likeness.
func Compare(ctx context.Context, before, after, result Files, opts Options) (*Edits, error) {
	m, s := newMerger(opts), &Edits{before: before, after: after, result: result, opts: opts}
	m.undoing = true
	olds, _ := resourcesOf(before)
	results, _ := resourcesOf(result)
	var news []*doc
	news, s.files = resourcesOf(after)
	items := make([]*yaml.RNode, len(results))
	for i, d := range results {
		items[i] = yaml.NewRNode(d.node)
	}
	m.registry = func() (*registry.Registry, error) { return m.opts.Registry(ctx, items) }
	was, is, became := m.pair(olds, news, true), m.pair(news, results, true), m.pair(olds, results, true)
	for _, o := range olds {
		if u := became[o]; was[o] == nil && u != nil && is[u] == nil {
			c := comparer{walker: &walker{merger: m, place: u.place()}, edits: s}
			c.add(spot{}, s.slotOf(o), o.node, u.node, nil)
		}
	}
	for _, l := range news {
		o, u := cmp.Or(was[l], &doc{}), cmp.Or(is[l], became[was[l]], &doc{})
		if m.identical(o.node, l.node) {
			continue
		}
		if back := became[o]; back != nil && is[back] == nil && m.equal(o.node, back.node) {
			u = back // The old version stands beside the edited one.
		}
		w, at, err := m.walker(l, l)
		if err != nil {
			return nil, err
		}
		c := comparer{w, s, o.node == nil}
		in := s.slotOf(l)
		in.InNewItem = c.isNew
		c.compare(at, in, o.node, u.node, l.node)
		c.comments(at, o.node, u.node, l.node)
	}
	return s, nil
}

func (c comparer) compare(at spot, in slot, o, u, l *yaml.Node) {
	switch {
	case c.equal(o, l):
	case l == nil || l.Kind == yaml.ScalarNode || !is(u, l.Kind) || !yamllayout.IsNull(o) && o.Kind != l.Kind:
		if u != nil || l == nil || l.Kind == yaml.ScalarNode || len(l.Content) > 0 { // Tools drop an empty list or object.
			c.add(at, in, o, u, l)
		}
	default:
		inner := slot{file: in.file, parent: l, InNewItem: in.InNewItem}
		if o == nil {
			inner.addition = &Edit{after: l, slot: in}
		}
		if l.Kind == yaml.MappingNode {
			c.fields(at, inner, o, u, l)
		} else {
			c.items(at, inner, o, u, l)
		}
	}
}

func (c comparer) fields(at spot, in slot, o, u, l *yaml.Node) {
	fo, fu, fl := yamllayout.Fields(o), yamllayout.Fields(u), yamllayout.Fields(l)
	keys, secret := maps.Clone(fo), conceal.IsSecret(l)
	maps.Copy(keys, fl)
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		in.key = keys[name][0]
		c.compare(c.below(at, name, fl[name][0], secret), in, fo[name][1], fu[name][1], fl[name][1])
	}
}

func (c comparer) items(at spot, in slot, o, u, l *yaml.Node) {
	each := func(name string, index int, o, u, l *yaml.Node) {
		in := in
		in.index, in.InNewItem = index, in.InNewItem || o == nil
		c.compare(c.item(at, name, l), in, o, u, l)
	}
	if m := c.match(at, o, u, l, true); m.sure() {
		names := m.names()
		for _, x := range slices.Concat(m.lists[0], m.lists[2]) {
			if r := x.row; x.side == 2 || r[2] == nil {
				each(names[r], x.index, r.node(0), r.node(1), r.node(2))
			}
		}
		if shared := m.order().shared(); !slices.Equal(shared[2], shared[0]) && !slices.Equal(shared[2], shared[1]) {
			c.note(overOrder(c.placeOf(at), shared, at.secret, func(r *row) string { return names[r] }))
		}
		return
	}
	olds, results, news := c.keysLike(l, o), c.keysLike(l, u), c.itemKeys(l)
	was, is, became := counterparts(news, olds), counterparts(news, results), counterparts(olds, results)
	stays, taken, moved := counterparts(olds, news), counterparts(results, news), map[string]int{}
	for j, key := range results {
		if taken[j] < 0 {
			moved[key] = j
		}
	}
	for i, item := range l.Content {
		if j, ok := moved[news[i]]; ok && is[i] < 0 { // A step that appends comes after an item that was added last.
			is[i] = j
		}
		each(strconv.Itoa(i), i, itemAt(o, was[i]), itemAt(u, is[i]), item)
	}
	for i, item := range content(o) {
		if stays[i] < 0 && became[i] >= 0 && taken[became[i]] < 0 {
			each(strconv.Itoa(i), i, item, u.Content[became[i]], nil)
		}
	}
}

func (c comparer) comments(at spot, o, u, l *yaml.Node) {
	known := commentCounts(o, u)
	for _, text := range slices.Sorted(maps.Keys(commentCounts(l))) {
		if known[text] == 0 && !strings.HasPrefix(text, mergeComment) && (u != nil || c.equal(o, l)) {
			c.note(c.placeOf(at).about(CommentRemark).between(absent, absent, showText(text, conceal.HoldsSecret(l))))
		}
	}
}

func (c comparer) note(about Conflict) {
	c.edits.All = append(c.edits.All, &Edit{Conflict: about, InNewResource: c.isNew})
}

func (c comparer) add(at spot, in slot, o, u, l *yaml.Node) {
	e := &Edit{InNewResource: c.isNew && at.path != "", before: o, after: l, result: u, slot: in}
	e.sums.after, e.sums.result = c.sum(l).value, c.sum(u).value
	if at.path == "" {
		e.Conflict = whole(c.placeOf(at), o != nil, u != nil, l != nil)
		if u != nil {
			e.Upstream = present
		}
	} else {
		e.Conflict = c.conflict(at, o, u, l)
	}
	c.edits.All = append(c.edits.All, e)
}
