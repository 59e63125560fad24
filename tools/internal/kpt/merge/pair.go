package merge

import (
	"cmp"
	"hash/maphash"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/yamllayout"
)

// What kpt adds to the resources that it fetches.
const (
	mergeComment = "# kpt-merge: "
	usageKey     = "cnrm.cloud.google.com/blueprint"
)

// upstreamName returns the namespace and name that the resource was fetched with.
func (d *doc) upstreamName() string {
	if d.isKptfile() {
		return ""
	}
	name := d.name()
	if id, ok := krm.UpstreamID(d.node); ok {
		name = id.Namespace + "/" + id.Name
	}
	if i := yamllayout.Index(d.node, "metadata"); i >= 0 {
		if marked, ok := strings.CutPrefix(cmp.Or(d.node.Content[i].LineComment, d.node.Content[i+1].LineComment), mergeComment); ok {
			name = strings.TrimSpace(marked)
		}
	}
	// The annotation has these words for no namespace.
	if namespace, rest, _ := strings.Cut(name, "/"); namespace == "default" || namespace == "~C" {
		return "/" + rest
	}
	return name
}

// bare returns the resource without kpt's annotations.
func (d *doc) bare() *yaml.Node {
	n := like(like(d.node, nil, "metadata", "annotations", krm.UpstreamKey), nil, "metadata", "annotations", usageKey)
	if len(content(yamllayout.Get(n, "metadata", "annotations"))) == 0 {
		n = like(n, nil, "metadata", "annotations")
	}
	return n
}

var comment = lazy.Regexp(`(?m)(?:^|[ \t])(#[^\r\n]*)`)

// unedited reports whether d has the values of o and no new comment worth keeping, leaving aside what kpt adds.
func (m *merger) unedited(o, d *doc, local bool) bool {
	return m.equal(o.bare(), d.bare()) && len(worthKeeping(local, commentsIn(o.text+o.tail), commentsIn(d.text+d.tail))) == 0
}

// pair finds for resources of a the same in b, trying the surest signs first.
// With guess set it also follows renames that left no mark.
func (m *merger) pair(a, b []*doc, guess bool) map[*doc]*doc {
	partner := map[*doc]*doc{}
	by := func(key func(*doc) string, accept func(x, y *doc) bool) {
		sign := func(d *doc) (id identity, free bool) {
			if free = partner[d] == nil; free {
				id = d.kind(key(d))
			}
			return id, free
		}
		for _, g := range bySign(sign, a, b) {
			if len(g[0]) == 1 && len(g[1]) == 1 && (accept == nil || accept(g[0][0], g[1][0])) {
				partner[g[0][0]], partner[g[1][0]] = g[1][0], g[0][0]
			}
		}
	}
	for _, key := range []func(*doc) string{
		func(d *doc) string { return d.upstreamName() + "\x00" + d.name() },
		(*doc).upstreamName,
		(*doc).name,
	} {
		by(func(d *doc) string { return d.file + "\x00" + key(d) }, nil)
		by(func(d *doc) string { return path.Dir(d.file) + "\x00" + key(d) }, nil)
		// A name that several folders have, as one for each stage, does not tell which of them this is.
		by(key, func(x, y *doc) bool { return guess || !x.namesake && !y.namesake })
	}
	by(func(d *doc) string { return strconv.FormatUint(m.sum(d.bare()).value, 36) }, nil)
	if m.undoing { // A step leaves a resource in its file, and mostly renames it by adding to the name.
		extended := func(x, y *doc) bool {
			a, b := yamllayout.Text(x.node, "metadata", "name"), yamllayout.Text(y.node, "metadata", "name")
			return strings.Contains(a, b) || strings.Contains(b, a)
		}
		by(func(d *doc) string { return d.file + "\x00" + strconv.Itoa(d.index) }, extended)
		by(func(d *doc) string { return d.file }, extended)
	}
	if guess {
		by(func(d *doc) string { return yamllayout.Text(d.node, "metadata", "name") }, m.similar)
		by(func(d *doc) string { return jsonOf(like(d.node, nil, "metadata")) }, m.similar)
		by(func(d *doc) string { return d.file }, m.similar)
		by(func(*doc) string { return "" }, m.similar)
	}
	return partner
}

// A triple is the origin's, upstream's and local version of a resource. Each may be nil.
type triple struct {
	docs [3]*doc
	// perhaps is what a side that seems to have deleted the resource may have renamed it to.
	perhaps *doc
}

// triples finds the versions of each resource. A resource that looks like one that vanished may be another, so it
// counts as added, and the old one as deleted. An edit of that by the other side is then a conflict, and stays where it is.
func (m *merger) triples(docs [3][]*doc) (all []*triple) {
	rest := func(docs []*doc, partner map[*doc]*doc) []*doc {
		return slices.DeleteFunc(slices.Clone(docs), func(d *doc) bool { return partner[d] != nil })
	}
	var with, guessed [3]map[*doc]*doc
	for side := 1; side < 3; side++ {
		with[side] = m.pair(docs[0], docs[side], m.undoing)
		guessed[side] = map[*doc]*doc{}
		if gone, come := rest(docs[0], with[side]), rest(docs[side], with[side]); len(gone) > 0 && len(come) > 0 {
			guessed[side] = m.pair(gone, come, true)
		}
	}
	for _, o := range docs[0] {
		u, l := cmp.Or(with[1][o], guessed[1][o]), cmp.Or(with[2][o], guessed[2][o])
		// Sides that chose one new name or file agree on what it is. Against a deletion, a guess only makes a conflict.
		agreed := u != nil && l != nil && u.name() == l.name() && (u.name() != o.name() || u.file == l.file && u.file != o.file)
		if l != nil && (agreed || with[1][o] == nil) {
			with[2][o], with[2][l] = l, o
		}
		if u != nil && (agreed || l == nil) {
			with[1][o], with[1][u] = u, o
		}
	}
	both := m.pair(rest(docs[1], with[1]), rest(docs[2], with[2]), false)
	for _, l := range docs[2] {
		o := with[2][l]
		all = append(all, &triple{[3]*doc{o, cmp.Or(with[1][o], both[l]), l}, guessed[1][o]})
	}
	for _, u := range docs[1] {
		if o := with[1][u]; with[2][o] == nil && both[u] == nil {
			all = append(all, &triple{[3]*doc{o, u, nil}, guessed[2][o]})
		}
	}
	return all
}

// similar reports whether two resources share more than half of their values, or have none besides metadata.
func (m *merger) similar(a, b *doc) bool {
	counts, total := map[uint64][2]int{}, 0
	for side, d := range []*doc{a, b} {
		var walk func(n *yaml.Node, at uint64)
		walk = func(n *yaml.Node, at uint64) {
			if n.Kind == yaml.ScalarNode {
				leaf := mix(at, m.sum(n).value)
				c := counts[leaf]
				c[side]++
				counts[leaf], total = c, total+1
			}
			for i, c := range n.Content {
				if n.Kind == yaml.SequenceNode {
					walk(c, at)
				} else if i%2 == 1 {
					walk(c, mix(at, maphash.String(seed, n.Content[i-1].Value)))
				}
			}
		}
		walk(like(like(like(d.node, nil, "metadata"), nil, "apiVersion"), nil, "kind"), 0)
	}
	shared := 0
	for _, c := range counts {
		shared += 2 * min(c[0], c[1])
	}
	return 2*shared > total || total == 0 && a.file == b.file
}
