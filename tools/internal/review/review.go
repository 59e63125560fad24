// Package review says what a change of some objects does, for someone who must approve it.
//
// A [Report] has each object that is added, removed or changed, field by field and without secrets
// (secrets.go), and what that would break (risks.go). It is printed as text, as JSON, or as Markdown
// for a pull request. It does not know where the objects came from, and leaves the server's verdict to its caller.
package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/registry"
)

// A Report is what changes, and what is found about that.
type Report struct {
	Changes  []Change
	Findings diag.List
	// IsPartial means that some objects could not be made, as a finding says.
	IsPartial bool
}

// Add appends another report, which may be nil.
func (r *Report) Add(other *Report) {
	if other != nil {
		r.Changes, r.Findings = append(r.Changes, other.Changes...), append(r.Findings, other.Findings...)
		r.IsPartial = r.IsPartial || other.IsPartial
	}
}

// An Action is what becomes of an object.
type Action string

// The actions.
const (
	Added   Action = "added"
	Removed Action = "removed"
	Changed Action = "changed"
)

// A Change is that of one object.
type Change struct {
	Target string
	Object diag.Object
	Action Action
	// Fields are those of a changed object, and Body is an added one but for its type.
	Fields []Field
	Body   *document.Node
}

// A Field is a value that changes. Old or New is nil if it is absent.
type Field struct {
	Path     string
	Old, New *document.Node
	// IsOrder is as in [objects.Difference].
	IsOrder bool
}

// An Object is one of a side's.
type Object struct {
	*document.Document
	// File tells it from others of its side that have its identity, as those of several environments do.
	File string
}

// A pair is an object before and after. One of them may be nil.
type pair struct {
	old, now    *document.Document
	file        string
	differences []objects.Difference
}

func (p pair) name() diag.Object { return objects.Named(cmp.Or(p.now, p.old).Root) }

// Compare returns the changes from some objects to others. The findings are at the values of the new ones, but those about a removal have no place.
func Compare(ctx context.Context, target string, before, after []Object, known *registry.Registry) *Report {
	report, pairs := &Report{}, pairsOf(before, after)
	for i := range pairs {
		p := &pairs[i]
		var root *augment.Field
		if p.old != nil && p.now != nil {
			kind, _ := known.Kind(registry.ID{APIVersion: p.now.APIVersion, Kind: p.now.Kind}) // The check reports an error.
			root = known.Augments().Root(kind)
			p.differences = objects.Diff(p.old.Root, p.now.Root, root)
		}
		report.Findings = append(report.Findings, p.risks(ctx, root).Map(func(d *diag.Diagnostic) { d.Object = p.name() })...)
	}
	for i, change := range shown(pairs, slices.Concat(before, after)) {
		change.Target, change.Object = cmp.Or(target, pairs[i].file), pairs[i].name()
		report.Changes = append(report.Changes, change)
	}
	return report
}

// pairsOf returns those that differ: in the new order, and then the removed ones.
func pairsOf(before, after []Object) (pairs []pair) {
	type key struct {
		objects.ID
		generateName, file string
		nth                int
	}
	identity := func(o Object) key {
		name := objects.Named(o.Root)
		if name.Name != "" {
			name.GenerateName = ""
		}
		return key{ID: objects.IDOf(name), generateName: name.GenerateName}
	}
	isRepeated := map[key]bool{}
	for _, side := range [][]Object{before, after} {
		files := map[key]string{}
		for _, o := range side {
			if file, ok := files[identity(o)]; ok && file != o.File {
				isRepeated[identity(o)] = true
			}
			files[identity(o)] = o.File
		}
	}
	keysOf := func(side []Object) (keys []key) {
		counts := map[key]int{}
		for _, o := range side {
			k := identity(o)
			if isRepeated[k] {
				k.file = o.File
			}
			counts[k]++
			k.nth = counts[k]
			keys = append(keys, k)
		}
		return keys
	}
	oldKeys, left := keysOf(before), map[key]*document.Document{}
	for i, k := range oldKeys {
		left[k] = before[i].Document
	}
	for i, k := range keysOf(after) {
		if old := left[k]; old == nil || !document.Equal(old.Root, after[i].Root) {
			pairs = append(pairs, pair{old: old, now: after[i].Document, file: k.file})
		}
		delete(left, k)
	}
	for _, k := range oldKeys {
		if left[k] != nil {
			pairs = append(pairs, pair{old: left[k], file: k.file})
		}
	}
	return pairs
}
