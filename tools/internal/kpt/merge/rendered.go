package merge

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/yamllayout"
)

// An Update is the merge of a package that may have been rendered in place.
type Update struct {
	Files     Files
	Conflicts []Conflict
	// Followed means that the upstream changed values that the local pipeline wrote.
	Followed bool
	// Untold is why the pipeline could not show which conflicts it has caused, or nil.
	Untold error
}

// A dispute is a conflict without its line, and with a sum of all of its local value.
type dispute struct {
	Conflict
	local uint64
	// id tells which resource it is about, if that is all of one.
	id identity
}

// mayBe reports whether two disputes can be about one value, whatever the pipeline has done to names and local values.
func (d dispute) mayBe(other dispute) bool {
	switch {
	case d.Field == "" && other.Field == "":
		return d.id == other.id
	case d.Field == other.Field && !strings.Contains(d.Local.Text+other.Local.Text, `\n`): // Lines may clash in other runs.
		return d.Origin == other.Origin && d.Upstream == other.Upstream
	}
	return d.Within(other.Conflict) || other.Within(d.Conflict)
}

// Rendered is [Package], but a value that the local pipeline wrote is no local edit: it
// becomes what the merged pipeline makes of the upstream's. The pipeline runs only
// after a conflict, and has written a value if it turns the origin's into that one.
func Rendered(ctx context.Context, origin, upstream, local Files, mutate Pipeline, opts Options) (out Update, err error) {
	if out.Files, out.Conflicts, err = Package(ctx, origin, upstream, local, opts); err != nil || len(out.Conflicts) == 0 || mutate == nil {
		return out, err
	}
	m := newMerger(opts)
	if m.written, err = written(ctx, origin, upstream, local, out.Conflicts, mutate, Options{OnConflict: Upstream, Registry: opts.Registry}); len(m.written) == 0 {
		out.Untold = err
		return out, ctx.Err()
	}
	if out.Files, out.Conflicts, err = m.merge(ctx, origin, upstream, local); err != nil || len(m.followed) == 0 {
		return out, err
	}
	out.Followed = true
	rendered, err := mutate(ctx, out.Files)
	if err != nil { // The next render fails in the same way, and says why.
		return out, ctx.Err()
	}
	out.Files, err = Revise(ctx, local, out.Files, rendered, opts, func(e *Edit) {
		// The two may call an item by different keys.
		settles := func(c Conflict) bool { return e.Within(c) || e.Origin == c.Local && e.Local == c.Upstream }
		// What the pipeline removes may live on under another name, so the next render must see it.
		if e.result != nil && slices.ContainsFunc(m.followed[e.File], settles) {
			e.set(e.result)
		}
	})
	return out, err
}

// written returns the conflicts that rendering causes in the local package, if that is taken back to the origin.
func written(ctx context.Context, origin, upstream, local Files, conflicts []Conflict, mutate Pipeline, opts Options) (found map[dispute]bool, failure error) {
	disputes := func(files Files) map[dispute]bool {
		m := newMerger(opts)
		m.disputes = map[dispute]bool{}
		if _, _, err := m.merge(ctx, origin, upstream, files); err != nil {
			return nil
		}
		return m.disputes
	}
	// A step may read any local edit, or depend on names that it has not yet changed. So one
	// try goes back only in the fields that conflict, and one in all but the pipeline's inputs.
	byFile := map[string][]Conflict{}
	for _, c := range conflicts {
		byFile[c.File] = append(byFile[c.File], c)
	}
	unwritten, err := WithoutVoid(ctx, origin, local, local, mutate, opts, func(e *Edit) bool { return slices.ContainsFunc(byFile[e.File], e.meets) })
	if err != nil {
		return nil, err
	}
	configured, err := Configured(ctx, origin, local, opts)
	if err != nil {
		return nil, err
	}
	found = map[dispute]bool{}
	for _, start := range []Files{configured, unwritten} {
		rendered, err := mutate(ctx, start)
		if failure = err; err != nil {
			continue
		}
		unrendered, byFile := disputes(start), map[string][]dispute{}
		for d := range unrendered {
			byFile[d.File] = append(byFile[d.File], d)
		}
		for d := range disputes(rendered) {
			if unrendered != nil && !slices.ContainsFunc(byFile[d.File], d.mayBe) {
				found[d] = true
			}
		}
	}
	return found, failure
}

// meets reports whether an edit and a conflict of the same file are about one value.
func (e *Edit) meets(c Conflict) bool {
	return (c.Resource == "" || c.Resource == e.Resource) && (e.Within(c) || c.Within(e.Conflict))
}

// isWritten notes a conflict with its local value, and reports whether the pipeline has caused it.
func (m *merger) isWritten(c Conflict, local any) bool {
	if m.disputes == nil && m.written == nil {
		return false
	}
	d, known := dispute{Conflict: c}, true
	d.Line = 0
	switch l := local.(type) {
	case *yaml.Node:
		// An item that seems to be removed may have another key, and would then be there twice.
		d.local, known = m.meaning(l), l != nil || !strings.HasSuffix(c.Field, "]")
	case *doc:
		if l != nil {
			d.local, d.id = mix(m.meaning(l.bare()), maphash.String(seed, l.tail)), l.kind(l.upstreamName())
		}
	case string:
		d.local = maphash.String(seed, l)
	case Files:
		docs, read := resourcesOf(l)
		for _, r := range docs {
			d.local += mix(maphash.String(seed, r.file), m.meaning(r.bare()))
		}
		for name, data := range l {
			if f := read[name]; f == nil || len(f.indexes) == 0 || yamllayout.Text(f.list.Content[0], "kind") == "" {
				d.local += mix(maphash.String(seed, name), maphash.Bytes(seed, data))
			}
		}
	default: // The conflict must show all there is to the value.
		known = !c.Local.Standin
	}
	if m.disputes != nil {
		m.disputes[d] = true
	}
	if !known || !m.written[d] {
		return false
	}
	m.followed[c.File] = append(m.followed[c.File], c)
	return true
}

// meaning sums a node's value and comments, which no function's printer changes.
func (m *merger) meaning(n *yaml.Node) uint64 {
	sum := m.sum(n).value
	for line := range commentCounts(n) {
		sum += maphash.String(seed, line)
	}
	return sum
}
