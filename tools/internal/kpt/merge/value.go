package merge

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/augment"
)

// A walker merges the values of one resource. A nil node is an absent value; null is a value like any other.
type walker struct {
	*merger
	place  Conflict
	offset int
	// builtin means that what upstream adds is ordered as kpt orders it.
	builtin bool
	kptfile bool
}

// A spot is a place in a resource.
type spot struct {
	path, key string
	line      int
	field     *augment.Field
	secret    bool
	// encoded means that the lines of a string mean nothing by themselves.
	encoded bool
}

func (s spot) property(key string) spot {
	s.field, s.key = s.field.Property(key), key
	if strings.ContainsAny(key, ".[]") {
		s.path += "[" + key + "]"
	} else {
		s.path = strings.TrimPrefix(s.path+"."+key, ".")
	}
	return s
}

func (s spot) merges(strategy augment.Strategy) bool {
	return s.field != nil && s.field.Marks.Merge != nil && s.field.Marks.Merge.Strategy == strategy
}

func (s spot) isLabels() bool { return s.key == "labels" || s.key == "annotations" }

// show returns a value for a conflict.
func (s spot) show(n *yaml.Node) Value {
	switch {
	case n == nil:
		return absent
	case s.secret || conceal.HoldsSecret(n):
		return concealed
	}
	return Value{Text: jsonOf(n)}
}

// below returns the spot of a field, whose local key may be nil.
func (w *walker) below(at spot, name string, key *yaml.Node, ofSecret bool) spot {
	at = at.property(name)
	at.secret = at.secret || ofSecret && (name == "data" || name == "stringData") || name == conceal.LastApplied
	at.encoded = at.encoded || ofSecret && name == "data" || name == "binaryData"
	if key != nil {
		at.line = w.offset + key.Line
	}
	return at
}

// conflict returns one over the versions of a value.
func (w *walker) conflict(at spot, o, u, l *yaml.Node) Conflict {
	return w.placeOf(at).between(at.show(o), at.show(u), at.show(l))
}

func (w *walker) placeOf(at spot) Conflict {
	c := w.place
	c.Line, c.Field = at.line, at.path
	return c
}

// entry merges a field, which has keys, or an item of a list. A new comment on what the other side deleted is a conflict.
func (w *walker) entry(at spot, keys [3]*yaml.Node, o, u, l *yaml.Node) *yaml.Node {
	side, rest := 2, l
	if l == nil {
		side, rest = 1, u
	}
	if o != nil && (u == nil) != (l == nil) && w.equal(o, rest) {
		if lost := worthKeeping(side == 2, commentCounts(keys[0], o), commentCounts(keys[side], rest)); len(lost) > 0 {
			return w.decideComments(at, side, lost, o, u, l)
		}
	}
	return w.value(at, o, u, l)
}

// decideComments settles a value in which one side only wrote comments, for which the other's has no place.
func (w *walker) decideComments(at spot, side int, comments []string, o, u, l *yaml.Node) *yaml.Node {
	shown := [3]Value{at.show(o), at.show(u), at.show(l)}
	on := shown[side]
	shown[side] = showText(strings.Join(comments, "\n"), on.Concealed)
	shown[side].Text += " as a comment on " + on.Text
	return decide(w.merger, w.placeOf(at).between(shown[0], shown[1], shown[2]), u, l)
}

func (w *walker) value(at spot, o, u, l *yaml.Node) *yaml.Node {
	switch {
	case w.identical(o, u) || w.identical(u, l):
		return l
	case w.identical(o, l) && !w.builtin:
		return u
	case o == nil && l == nil:
		return w.added(at, u)
	case at.isLabels() && w.carrying == nil && is(o, yaml.MappingNode) && u == nil && is(l, o.Kind) && !w.equal(o, l):
		// They go with their last entry, which says nothing of the local ones.
		if rest := w.value(at, o, &yaml.Node{Kind: o.Kind, Tag: o.Tag}, l); len(content(rest)) > 0 {
			return rest
		}
		return nil
	}
	if w.undoing {
		if merged, ok := w.loosely(at, o, u, l); ok {
			return merged
		}
	}
	_, agreed := pick(w.sum(o).value, w.sum(u).value, w.sum(l).value)
	if u != nil && is(l, u.Kind) && u.Kind != yaml.ScalarNode && (is(o, u.Kind) || yamllayout.IsNull(o)) {
		if u.Kind == yaml.MappingNode && (agreed || !at.merges(augment.MergeAtomic) && !rivals(o, u, l)) {
			return w.dress(at, l, w.object(at, o, u, l), o, u, l)
		}
		if u.Kind == yaml.SequenceNode {
			if items, ok := w.list(at, o, u, l); ok {
				return w.dress(at, l, items, o, u, l)
			}
		}
	}
	winner := l
	switch {
	case w.equal(o, l) && (!w.equal(o, u) || u != nil && l != nil && u.Kind != yaml.ScalarNode):
		winner = u
	case w.equal(o, l) && u != nil && l != nil && o.Value == l.Value && o.Value != u.Value: // To a config, 1.10 is not 1.1.
		winner = u
	case agreed:
	case at.key == krm.UpstreamKey || at.key == usageKey:
		winner = u
	default:
		if winner = w.expressions(at, o, u, l); winner == nil {
			winner = w.text(at, o, u, l)
		}
		if winner == nil {
			winner = decide(w.merger, w.conflict(at, o, u, l), u, l)
		}
	}
	if u == nil || l == nil {
		return winner
	}
	items := w.commented(at, winner, o, u, l)
	// The loser of a conflict has been reported. One that changed no value has not.
	if side, loser := other(winner, u, l); agreed && len(loser.Content) > 0 {
		known := commentCounts(content(o)...)
		for c, n := range commentCounts(items...) {
			known[c] = max(known[c], n)
		}
		if lost := worthKeeping(side == 2, known, commentCounts(loser.Content...)); len(lost) > 0 && w.decideComments(at, side, lost, o, u, l) == loser {
			winner, items = loser, loser.Content
		}
	}
	return w.dress(at, winner, items, o, u, l)
}

// other returns the side that did not win, and its node.
func other(winner, u, l *yaml.Node) (side int, n *yaml.Node) {
	if winner == u {
		return 2, l
	}
	return 1, u
}

// commented returns the content of a list that was taken whole, with the comments that the other side wrote on the items that both have.
func (w *walker) commented(at spot, winner, o, u, l *yaml.Node) []*yaml.Node {
	loser, theirs := other(winner, u, l)
	if !is(u, yaml.SequenceNode) || !is(l, yaml.SequenceNode) || w.identical(o, theirs) {
		return winner.Content
	}
	var lists [3][]*item
	for side, list := range []*yaml.Node{o, u, l} {
		if is(list, yaml.SequenceNode) {
			lists[side] = itemsOf(list, side, func(*yaml.Node) string { return "" })
		}
	}
	w.linkUnchanged(lists[0], lists[1])
	w.linkUnchanged(lists[0], lists[2])
	w.linkUnchanged(lists[1], lists[2])
	items := slices.Clone(winner.Content)
	at.field = nil
	for i, x := range lists[3-loser] {
		if w.undoing && len(items) == len(lists[0]) {
			link(lists[0][i], x)
		}
		if r := x.row; r[loser] != nil && !w.identical(r.node(0), r.node(loser)) {
			items[i] = w.value(w.item(at, strconv.Itoa(i), r.node(2)), r.node(0), r.node(1), r.node(2))
		}
	}
	return items
}

// object keeps the local order of keys, and puts upstream's new ones last.
func (w *walker) object(at spot, o, u, l *yaml.Node) (out []*yaml.Node) {
	sides := [3]map[string][2]*yaml.Node{yamllayout.Fields(l), yamllayout.Fields(u), yamllayout.Fields(o)}
	var keys []string
	for i, n := range []*yaml.Node{l, u} {
		for f := range slices.Chunk(n.Content, 2) {
			if i == 0 || sides[0][f[0].Value][0] == nil {
				keys = append(keys, f[0].Value)
			}
		}
	}
	if w.builtin {
		slices.Sort(keys[len(l.Content)/2:])
	}
	secret := conceal.IsSecret(u) || conceal.IsSecret(l)
	for _, name := range keys {
		fl, fu, fo := sides[0][name], sides[1][name], sides[2][name]
		below := w.below(at, name, fl[0], secret)
		v := w.entry(below, [3]*yaml.Node{fo[0], fu[0], fl[0]}, fo[1], fu[1], fl[1])
		if v == nil {
			continue
		}
		key := cmp.Or(fl[0], fu[0])
		if fl[0] != nil && fu[0] != nil {
			key = w.dress(below, key, nil, fo[0], fu[0], fl[0])
		}
		// A comment beside a block can only be printed as its key's.
		if v.LineComment != "" && len(v.Content) > 0 && v.Style&yaml.FlowStyle == 0 {
			key, v = w.layouts.CopyOf(key), w.layouts.CopyOf(v)
			key.LineComment, v.LineComment = cmp.Or(key.LineComment, v.LineComment), ""
		}
		out = append(out, key, v)
	}
	return out
}

// dress returns a copy of n with the given content, and the merged comments and style of its three versions.
func (w *walker) dress(at spot, n *yaml.Node, content []*yaml.Node, o, u, l *yaml.Node) *yaml.Node {
	out := new(*n)
	w.layouts.Set(out, w.layouts.Merged(o, u, l))
	if out.Content = content; o == nil {
		o = &yaml.Node{Style: u.Style}
	}
	out.HeadComment = w.comment(at, "(comment above)", o.HeadComment, u.HeadComment, l.HeadComment)
	out.LineComment = w.comment(at, CommentRemark, o.LineComment, u.LineComment, l.LineComment)
	out.FootComment = w.comment(at, "(comment below)", o.FootComment, u.FootComment, l.FootComment)
	switch {
	case u.Kind != l.Kind || u.ShortTag() != l.ShortTag():
	case n.Kind == yaml.ScalarNode:
		// Quotes suit any string, but their absence does not.
		style, _ := pick(o.Style, u.Style, l.Style)
		if w.equal(u, l) || n.Style == 0 && yamllayout.Spelling(n) == "" && style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
			out.Style = style
		}
		if w.equal(u, l) && style == u.Style && yamllayout.Spelling(o) == yamllayout.Spelling(l) {
			out.Alias = u.Alias // It holds the spelling.
		}
	case len(l.Content) == 0: // {} and [] are how emptiness is written, not a choice of style.
		out.Style = u.Style
	case len(u.Content) > 0 && len(o.Content) > 0:
		out.Style, _ = pick(o.Style, u.Style, l.Style)
	}
	return out
}

// comment merges the versions of a comment.
func (w *walker) comment(at spot, which, o, u, l string) string {
	merged, ok := pick(o, u, l)
	switch {
	case ok:
		return merged
	case strings.HasPrefix(u, mergeComment) && (l == "" || strings.HasPrefix(l, mergeComment)):
		return u
	}
	show := func(s string) Value { return showText(strings.TrimSpace(s), at.secret) }
	return strings.TrimSuffix(w.clashes(w.placeOf(at).about(which), false, o+"\n", u+"\n", l+"\n", show), "\n")
}

// added returns what upstream added to a built-in kind. kpt builds that up key by key, in sorted order.
func (w *walker) added(at spot, n *yaml.Node) *yaml.Node {
	if !w.builtin || n.Kind == yaml.ScalarNode || n.Kind == yaml.SequenceNode && !at.keyedInKpt() {
		return n
	}
	out := w.layouts.CopyOf(n)
	if n.Kind == yaml.MappingNode {
		out.Content = w.object(at, nil, n, &yaml.Node{})
		return out
	}
	out.Content, at.field = nil, at.field.Items()
	for _, item := range n.Content {
		out.Content = append(out.Content, w.added(at, item))
	}
	return out
}

// rivals reports whether the sides replaced one object within this by different ones, as with the source of a volume. It cannot have both.
func rivals(o, u, l *yaml.Node) bool {
	only := func(n, a, b *yaml.Node) bool {
		for f := range slices.Chunk(content(n), 2) {
			if f[1].Kind == yaml.MappingNode && yamllayout.Index(a, f[0].Value) < 0 && yamllayout.Index(b, f[0].Value) < 0 {
				return true
			}
		}
		return false
	}
	return len(content(o)) <= 2*maxRivalFields && only(o, u, l) && only(u, o, l) && only(l, o, u)
}

// maxRivalFields is the size past which an object is a collection, whose entries do not exclude each other.
const maxRivalFields = 8
