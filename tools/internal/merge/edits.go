package merge

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/conceal"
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

// A slot is where a value of after is, or would be.
type slot struct {
	file *resourceFile
	// parent is an object with its key, or a list with its index.
	parent, key *yaml.Node
	index       int
	// inNewItem means that before lacks a list item or the resource around the value.
	inNewItem bool
}

type resourceFile struct {
	stream *krm.Stream
	// list holds the resources, and indexes says where they were.
	list    yaml.Node
	indexes map[*yaml.Node]int
	changed bool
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
		w, at, err := m.walker(l, l)
		if err != nil {
			return nil, err
		}
		c := comparer{w, s, o.node == nil}
		in := s.slotOf(l)
		in.inNewItem = c.isNew
		c.compare(at, in, o.node, u.node, l.node)
		c.comments(at, o.node, u.node, l.node)
	}
	return s, nil
}

// resourcesOf passes over what is not resources, which no function reads.
func resourcesOf(files Files) (docs []*doc, read map[string]*resourceFile) {
	read = map[string]*resourceFile{}
	for _, name := range slices.DeleteFunc(files.Names(), func(name string) bool { return !kptfile.IsResourceFile(name) }) {
		stream, err := krm.ReadStream(files[name])
		if err != nil {
			continue
		}
		f := &resourceFile{stream: stream, indexes: map[*yaml.Node]int{}}
		for i, item := range stream.Items() {
			f.list.Content, f.indexes[item.YNode()] = append(f.list.Content, item.YNode()), i
			if text(item.YNode(), "kind") != "" {
				docs = append(docs, &doc{file: name, index: i, node: item.YNode()})
			}
		}
		read[name] = f
	}
	return docs, read
}

func (s *Edits) slotOf(d *doc) slot {
	if s.files[d.file] == nil {
		empty, _ := krm.ReadStream(nil) // No text has no fault.
		s.files[d.file] = &resourceFile{stream: empty}
	}
	return slot{file: s.files[d.file], parent: &s.files[d.file].list, index: d.index}
}

func (c comparer) compare(at spot, in slot, o, u, l *yaml.Node) {
	switch {
	case c.equal(o, l):
	case l == nil || l.Kind == yaml.ScalarNode || !is(u, l.Kind) || !isNull(o) && o.Kind != l.Kind:
		c.add(at, in, o, u, l)
	case l.Kind == yaml.MappingNode:
		fo, fu, fl := fieldsOf(o), fieldsOf(u), fieldsOf(l)
		keys, secret := maps.Clone(fo), conceal.IsSecret(l)
		maps.Copy(keys, fl)
		for _, name := range slices.Sorted(maps.Keys(keys)) {
			in.parent, in.key = l, keys[name][0]
			c.compare(c.below(at, name, fl[name][0], secret), in, fo[name][1], fu[name][1], fl[name][1])
		}
	default:
		c.items(at, slot{file: in.file, parent: l, inNewItem: in.inNewItem}, o, u, l)
	}
}

func (c comparer) items(at spot, in slot, o, u, l *yaml.Node) {
	each := func(name string, index int, o, u, l *yaml.Node) {
		in := in
		in.index, in.inNewItem = index, in.inNewItem || o == nil
		c.compare(c.item(at, name, l), in, o, u, l)
	}
	if order, items, ok := c.matchItems(at, o, u, l); ok {
		var shared [3]string
		for side := range order {
			for i, k := range order[side] {
				if items[0][k] != nil && items[1][k] != nil && items[2][k] != nil {
					shared[side] += k.name + "; "
				}
				if side == 2 || side == 0 && items[2][k] == nil {
					each(k.name, i, items[0][k], items[1][k], items[2][k])
				}
			}
		}
		if shared[2] != shared[0] && shared[2] != shared[1] {
			show := func(side int) string { return showText(strings.TrimSuffix(shared[side], "; "), at.secret) }
			c.note(c.conflict(at, "(order)", show(0), show(1), show(2)))
		}
		return
	}
	olds, results, news := c.itemKeys(o), c.itemKeys(u), c.itemKeys(l)
	was, is, became := counterparts(news, olds), counterparts(news, results), counterparts(olds, results)
	for i, item := range l.Content {
		each(strconv.Itoa(i), i, itemAt(o, was[i]), itemAt(u, is[i]), item)
	}
	stays, taken := counterparts(olds, news), counterparts(results, news)
	for i, item := range content(o) {
		if stays[i] < 0 && became[i] >= 0 && taken[became[i]] < 0 {
			each(strconv.Itoa(i), i, item, u.Content[became[i]], nil)
		}
	}
}

func (c comparer) comments(at spot, o, u, l *yaml.Node) {
	known := commentsBelow(o, u)
	for _, text := range slices.Sorted(maps.Keys(commentsBelow(l))) {
		if !known[text] && !strings.HasPrefix(text, mergeComment) && (u != nil || c.equal(o, l)) {
			c.note(c.conflict(at, "(comment)", absent, absent, showText(text, conceal.HoldsSecret(l))))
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
		e.Conflict = whole(c.conflict(at, "", "", "", ""), o != nil, u != nil, l != nil)
	} else {
		e.Conflict = c.conflict(at, "", at.show(o), at.show(u), at.show(l))
	}
	c.edits.All = append(c.edits.All, e)
}

// set gives after a copy of n in the edit's place, or with nil removes the value. Its comments stay.
func (e *Edit) set(n *yaml.Node) {
	if e.file == nil || n == nil && e.after == nil {
		return
	}
	e.file.changed = true
	if n != nil {
		n = yaml.CopyYNode(n)
	}
	switch i := slices.Index(e.parent.Content, e.after); {
	case n == nil && e.key != nil:
		e.parent.Content = slices.Delete(e.parent.Content, i-1, i+1)
	case n == nil:
		e.parent.Content = slices.Delete(e.parent.Content, i, i+1)
	case e.after != nil:
		n.HeadComment, n.LineComment, n.FootComment = e.after.HeadComment, cmp.Or(e.after.LineComment, n.LineComment), e.after.FootComment
		*e.after = *n
	case e.key != nil:
		e.parent.Content = append(e.parent.Content, yaml.CopyYNode(e.key), n)
	default:
		e.parent.Content = slices.Insert(e.parent.Content, min(e.index, len(e.parent.Content)), n)
	}
}

// Undo takes the edit back in [Edits.Files]. A new item or resource gets the result's value, as it may need one.
func (e *Edit) Undo() {
	if e.inNewItem {
		e.set(e.result)
	} else {
		e.set(e.before)
	}
}

// Files returns after without the edits that were undone.
func (s *Edits) Files() (_ Files, err error) {
	files := maps.Clone(s.after)
	for name, f := range s.files {
		if !f.changed {
			continue
		}
		placed := make([]krm.Placed, len(f.list.Content))
		for i, n := range f.list.Content {
			index, known := f.indexes[n]
			if !known {
				index = -1
			}
			placed[i] = krm.Placed{Item: yaml.NewRNode(n), Index: index}
		}
		if len(placed) == 0 {
			delete(files, name)
		} else if files[name], err = f.stream.Write(placed, path.Ext(name) == ".json"); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func isNull(n *yaml.Node) bool { return n == nil || n.ShortTag() == yaml.NodeTagNull }
