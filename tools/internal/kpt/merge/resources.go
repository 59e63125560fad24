package merge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/registry"
)

// resources merges the named files, resource by resource.
func (m *merger) resources(ctx context.Context, names []string) error {
	var docs [3][]*doc
	for i, t := range m.trees() {
		for _, name := range names {
			if f := t.parsed[name]; f != nil {
				docs[i] = append(docs[i], f.docs...)
			}
		}
		markNamesakes(docs[i])
	}
	triples, of := m.triples(docs), map[*doc]*triple{}
	placed := map[string]map[*triple]*doc{}
	for _, t := range triples {
		if err := ctx.Err(); err != nil {
			return err
		}
		d, err := m.resource(t)
		if err != nil {
			return err
		}
		if d != nil {
			if placed[d.file] == nil {
				placed[d.file] = map[*triple]*doc{}
			}
			placed[d.file][t] = d
		}
		of[t.docs[0]], of[t.docs[1]], of[t.docs[2]] = t, t, t
	}
	namesakes, files := map[identity]bool{}, map[identity]string{}
	for _, d := range slices.Concat(docs[:]...) {
		namesakes[d.id()] = namesakes[d.id()] || d.namesake
	}
	for _, name := range names {
		docs := m.arrange(name, of, placed[name])
		for _, d := range docs {
			if first := files[d.id()]; first == name || first != "" && !namesakes[d.id()] && !m.undoing {
				return fmt.Errorf("%s: after the merge two resources would have one name; rename the local one: %s is also in %s", name, d.place().Resource, first)
			}
			files[d.id()] = name
		}
		if err := m.assemble(name, docs); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// arrange puts the resources of a file in order, as the items of a list are.
func (m *merger) arrange(name string, of map[*doc]*triple, placed map[*triple]*doc) (docs []*doc) {
	var sides [3][]*triple
	for side, t := range m.trees() {
		for _, d := range cmp.Or(t.parsed[name], &file{}).docs {
			sides[side] = append(sides[side], cmp.Or(of[d], &triple{}))
		}
	}
	order := newOrdering(sides)
	lead, agreed := order.lead()
	if !agreed {
		title := func(t *triple) string { return cmp.Or(t.docs[2], t.docs[1], &doc{}).id().String() }
		lead = decide(m, overOrder(Conflict{File: name}, sides, false, title), 1, 2)
	}
	for _, t := range order.merged(lead) {
		if d := placed[t]; d != nil {
			docs = append(docs, d)
		}
	}
	return docs
}

// assemble writes a file with these resources, unless none is left of those it had.
func (m *merger) assemble(name string, docs []*doc) (err error) {
	var headers [3]string
	var exists, empty [3]bool
	for i, t := range m.trees() {
		if f := t.parsed[name]; f != nil {
			headers[i], exists[i], empty[i] = f.header, true, len(f.docs) == 0
		}
	}
	if len(docs) == 0 {
		if empty[1] || empty[2] { // A file of comments, as when all in it is commented out.
			var data [3][]byte
			for i, header := range headers {
				if exists[i] {
					data[i] = append([]byte{}, header...)
				}
			}
			m.put(name, m.file(name, data[0], data[1], data[2]))
		} else if mine := newComments(commentsIn(headers[0]), commentsIn(headers[2])); len(mine) > 0 && exists[0] {
			c := Conflict{File: name, Line: 1, Origin: absent, Upstream: absent, Local: showText(strings.Join(mine, "\n"), false)}.about(CommentRemark)
			if decide(m, c, false, true) {
				m.out[name] = []byte(headers[2])
			}
		}
		return nil
	}
	f := &file{docs: docs, header: headers[1] + headers[2]}
	if exists[1] && exists[2] {
		f.header = m.lines(Conflict{File: name, Line: 1}, false, headers[0], headers[1], headers[2])
	}
	o, u, l := m.origin.files[name], m.upstream.files[name], m.local.files[name]
	switch {
	case string(o) == string(l) && f.sameText(m.upstream.parsed[name]):
		m.out[name] = u
	case f.sameText(m.local.parsed[name]):
		m.out[name] = l
	default:
		for i, d := range docs {
			if d.tail != "" || i < len(docs)-1 {
				if d.text, err = m.endLine(d.text); err != nil {
					return err
				}
			}
		}
		m.out[name] = f.join(cmp.Or(string(l), string(u)))
	}
	return nil
}

// resource merges the versions of one resource. It returns nil if that is deleted.
func (m *merger) resource(t *triple) (*doc, error) {
	o, u, l := t.docs[0], t.docs[1], t.docs[2]
	if u == nil || l == nil {
		switch rest := cmp.Or(l, u); {
		case o == nil:
			return rest, nil
		case m.unedited(o, rest, l != nil), u == nil && m.carrying != nil && !m.takesWhole(o.node, l.node):
			return nil, nil
		default:
			c := whole(rest.place(), true, u != nil, l != nil)
			if gone := &c.Upstream; t.perhaps != nil {
				if l == nil {
					gone = &c.Local
				}
				gone.Text += fmt.Sprintf(", unless renamed to %s in %s", t.perhaps.place().Resource, t.perhaps.file)
			}
			if rest.name() != o.name() && rest.upstreamName() != o.upstreamName() {
				c.Origin.Text += fmt.Sprintf(", if this was %s in %s", o.place().Resource, o.file)
			}
			return decide(m, c, u, l), nil
		}
	}
	if o == nil {
		o = &doc{}
	}
	out := *l
	var ok bool
	if out.file, ok = pick(o.file, u.file, l.file); !ok {
		c := l.place().about("(file)").between(showText(o.file, false), showText(u.file, false), showText(l.file, false))
		out.file = decide(m, c, u.file, l.file)
	}
	at := l.place().about("(comment at the end)")
	at.Line = l.offset + strings.Count(l.text, "\n") + 1
	out.tail = m.lines(at, conceal.HoldsSecret(l.node), o.tail, u.tail, l.tail)
	switch {
	case u.text == o.text || u.text == l.text:
	case l.text == o.text && l.file != kptfile.Name:
		out.text, out.node = u.text, u.node
	default:
		if err := m.fields(&out, o, u, l); err != nil {
			return nil, fmt.Errorf("%s:%d: cannot merge %s: %w", l.file, l.node.Line, at.Resource, err)
		}
	}
	return &out, nil
}

// fields gives out the text and the node of a resource that both sides changed.
func (m *merger) fields(out, o, u, l *doc) error {
	// Each is parsed again without its tail, which would count as a comment of the last field.
	var nodes [3]*yaml.Node
	var feet [3]string
	for i, d := range []*doc{o, u, l} {
		stream, err := krm.ReadStream([]byte(d.text))
		if err != nil {
			return err
		}
		if stream.Len() > 0 {
			nodes[i] = stream.Items()[0].YNode()
		}
		feet[i] = m.layouts.Note(nodes[i], d.text).FootComment
	}
	w, at, err := m.walker(u, l)
	if err != nil {
		return err
	}
	before := len(m.conflicts)
	merged := w.root(at, nodes[0], nodes[1], nodes[2])
	out.node = merged
	if m.identical(merged, nodes[2]) {
		return nil
	}
	// A merge by lines keeps blank lines, indentation and anchors. It will do if it means the same.
	clean := len(m.conflicts) == before
	out.text = diff3(o.text, u.text, l.text, func(_ int, _, _, l string) string { clean = false; return l })
	if !clean || !m.says(out.text, merged) {
		p := printer{hasher: m.hasher, foot: w.comment(at, "(comment below)", feet[0], feet[1], feet[2]), wide: cmp.Or(listIndent(nodes[2]), listIndent(nodes[1])) > 1}
		if out.text, err = p.reprint(merged, nodes[2], l.text); err != nil {
			return err
		}
		out.text = withStrays(out.text, [3]string{o.text, u.text, l.text}, nodes)
	}
	if w.kptfile && len(Undecided(m.conflicts[before:])) == 0 {
		if _, err := kptfile.Parse("the result", []byte(out.text)); err != nil {
			return err
		}
	}
	return nil
}

// says reports whether text has the values of n in their order, and no comment at another of them.
func (m *merger) says(text string, n *yaml.Node) bool {
	read := resourceIn(text)
	return newHasher().sum(read).ordered == m.sum(n).ordered && samePlaces(read, n)
}

// walker returns a walker for a resource, and the spot of its root.
func (m *merger) walker(u, l *doc) (*walker, spot, error) {
	w, at := &walker{merger: m, place: l.place(), offset: l.offset, kptfile: l.isKptfile()}, spot{line: l.node.Line}
	if w.kptfile {
		return w, at, nil
	}
	w.builtin = isBuiltin(l.id().Group)
	r, err := m.registry()
	for _, d := range []*doc{u, l} {
		if err == nil && at.field == nil {
			at.field, err = r.Root(registry.ID{APIVersion: yamllayout.Text(d.node, "apiVersion"), Kind: yamllayout.Text(d.node, "kind")})
		}
	}
	return w, at, err
}

// isBuiltin reports whether a group is one of Kubernetes' own.
func isBuiltin(group string) bool {
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") && group != "gateway.networking.k8s.io"
}
