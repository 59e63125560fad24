package links

import (
	"context"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
)

// Follow returns where the link at a field of an object leads, among some others: to objects, to the labels
// of their pods, or to the key or port that the field names. It returns nothing if ctx ends first.
func Follow(ctx context.Context, known *registry.Registry, from *document.Node, field string, among []*document.Document) (found []diag.Position) {
	facts := func(doc *document.Document) *Facts {
		kind, _ := known.Kind(registry.ID{APIVersion: doc.APIVersion, Kind: doc.Kind}) // The verdict has the error.
		return gather(doc.Root, kind, known.Augments(), "", true)
	}
	l, p := facts(document.Of(from)).at(field)
	if l == nil {
		return nil
	}
	var x Index
	for _, doc := range among {
		if ctx.Err() != nil {
			return nil
		}
		if l.mayReach(doc) {
			x.Add(facts(doc))
		}
	}
	targets := x.targets(*l)
	for _, t := range targets {
		if t.sort == p.sort && has(t.parts, p.name) {
			found = append(found, t.parts[p.name])
		}
	}
	if len(found) == 0 {
		for _, t := range targets {
			found = append(found, t.pos)
		}
	}
	slices.SortFunc(found, diag.Position.Compare)
	return slices.Compact(found)
}

// at returns the link of which a field is a part, or else the innermost one around the field.
func (f *Facts) at(field string) (inner *link, _ part) {
	for i, l := range f.links {
		for _, p := range l.parts {
			if p.at.field == field {
				return &f.links[i], p
			}
		}
		if rest, ok := strings.CutPrefix(field, l.within); ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			inner = &f.links[i] // One is gathered before those inside it.
		}
	}
	return inner, part{}
}

// mayReach spares most objects from being gathered.
func (l *link) mayReach(doc *document.Document) bool {
	if l.name != "" {
		return doc.Root.Get("metadata", "name").Text() == l.name
	}
	// A definition is large, and has no pods.
	return !strings.Contains(doc.Kind, source.DefinitionMark) && !slices.ContainsFunc(wanted(l.selector), func(pair label) bool {
		return !doc.Root.Any(func(n *document.Node) bool { return n.Key() == pair.key && n.Spelling() == pair.value })
	})
}

// targets returns all that a link leads to.
func (x *Index) targets(l link) (found []*target) {
	take := func(g *group, kind *augment.Target) {
		for _, t := range g.members {
			if (kind == nil || kind.Matches(t.Group, t.Kind)) && (l.name == "" || l.name == t.Name) && failing(l.selector, t) == nil {
				found = append(found, t)
			}
		}
	}
	for kind, g := range x.reach("", l) {
		if kind == pod && l.name == "" {
			take(g, nil) // Pods have the kind of what makes them.
		} else {
			take(g, &kind)
		}
	}
	if l.loose && len(found) == 0 {
		for _, g := range x.within("", all, "") {
			take(g, nil)
		}
	}
	return found
}
