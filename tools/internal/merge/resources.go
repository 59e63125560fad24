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
	}
	withU, withL := m.pair(docs[0], docs[1], true), m.pair(docs[0], docs[2], true)
	added := func(docs []*doc, partner map[*doc]*doc) []*doc {
		return slices.DeleteFunc(slices.Clone(docs), func(d *doc) bool { return partner[d] != nil })
	}
	both := m.pair(added(docs[1], withU), added(docs[2], withL), false)
	var triples [][3]*doc
	for _, l := range docs[2] {
		triples = append(triples, [3]*doc{withL[l], cmp.Or(withU[withL[l]], both[l]), l})
	}
	for _, u := range docs[1] {
		if withL[withU[u]] == nil && both[u] == nil {
			triples = append(triples, [3]*doc{withU[u], u, nil})
		}
	}
	placed := map[string][]*doc{}
	for _, t := range triples {
		if err := ctx.Err(); err != nil {
			return err
		}
		d, err := m.resource(t[0], t[1], t[2])
		if err != nil {
			return err
		}
		if d != nil {
			placed[d.file] = append(placed[d.file], d)
		}
	}
	for _, name := range names {
		if found := duplicates(placed[name]); len(found) > 0 {
			return fmt.Errorf("%s: after the merge two resources would have one name; rename the local one: %s", name, found[0].Message)
		}
		if err := m.assemble(name, placed[name]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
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
			if merged := m.file(name, data[0], data[1], data[2]); merged != nil {
				m.out[name] = merged
			}
		}
		return nil
	}
	slices.SortStableFunc(docs, func(a, b *doc) int { return cmp.Compare(a.index, b.index) })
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
func (m *merger) resource(o, u, l *doc) (*doc, error) {
	if u == nil || l == nil {
		switch rest := cmp.Or(l, u); {
		case o == nil:
			return rest, nil
		case m.unedited(o, rest):
			return nil, nil
		default:
			return decide(m, whole(rest.place(), true, u != nil, l != nil), u, l), nil
		}
	}
	if o == nil {
		o = &doc{index: -1}
	}
	out := *l
	var ok bool
	if out.file, ok = pick(o.file, u.file, l.file); !ok {
		c := l.place()
		c.Field, c.Origin, c.Upstream, c.Local = "(file)", showText(o.file, false), showText(u.file, false), showText(l.file, false)
		out.file = decide(m, c, u.file, l.file)
	}
	// As in kpt, the position in the file is one more value that upstream may change.
	if out.file == u.file && (u.file != l.file || u.index != o.index) {
		out.index = u.index
	}
	at := l.place()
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
	read := nodes
	w, at, err := m.walker(u, l)
	if err != nil {
		return err
	}
	if w.kptfile {
		nodes[0], nodes[1] = keepLocal(nodes[0], nodes[2], l.file), keepLocal(nodes[1], nodes[2], l.file)
	}
	before := len(m.conflicts)
	merged := w.value(at, nodes[0], nodes[1], nodes[2])
	out.node = merged
	if m.identical(merged, nodes[2]) {
		return nil
	}
	// A merge by lines keeps blank lines, indentation and anchors. It will do if it means the same.
	clean := len(m.conflicts) == before
	out.text = diff3(o.text, u.text, l.text, func(_ int, _, _, l string) string { clean = false; return l })
	if !clean || sumsOf(out.text).ordered != m.sum(merged).ordered {
		p := printer{hasher: m.hasher, foot: w.comment(at, feet[0], feet[1], feet[2]), wide: cmp.Or(listIndent(nodes[2]), listIndent(nodes[1])) > 1}
		if out.text, err = p.reprint(merged, nodes[2], l.text); err != nil {
			return err
		}
		out.text = withStrays(out.text, [3]string{o.text, u.text, l.text}, read)
	}
	if w.kptfile && len(Undecided(m.conflicts[before:])) == 0 {
		if _, err := kptfile.Parse("the result", []byte(out.text)); err != nil {
			return err
		}
	}
	return nil
}

// walker returns a walker for a resource, and the spot of its root.
func (m *merger) walker(u, l *doc) (*walker, spot, error) {
	w, at := &walker{merger: m, place: l.place(), offset: l.offset, kptfile: l.isKptfile()}, spot{line: l.node.Line}
	if w.kptfile {
		return w, at, nil
	}
	w.builtin = isBuiltin(l.group())
	r, err := m.registry()
	for _, d := range []*doc{u, l} {
		if err == nil && at.field == nil {
			at.field, err = r.Root(registry.ID{APIVersion: text(d.node, "apiVersion"), Kind: text(d.node, "kind")})
		}
	}
	return w, at, err
}

// isBuiltin reports whether a group is one of Kubernetes' own.
func isBuiltin(group string) bool {
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") && group != "gateway.networking.k8s.io"
}
