package augment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
)

// Check returns the problems of the user's augments: a target or a path that
// matches nothing, and a mark that does not fit its field. It is enough for a
// path to match in one of the kinds and versions of its target. Without files,
// Check loads nothing.
func (s *Set) Check() diag.List { return s.check(s.files) }

func (s *Set) check(files []*File) diag.List {
	c := checker{Set: s, definitions: map[string]*schemas.Definition{}, seen: map[*schemas.Definition]bool{}}
	for _, file := range files {
		for _, t := range file.targets {
			roots := c.roots(t)
			for _, e := range t.entries {
				c.entry(e, roots)
			}
		}
	}
	return c.problems.Sorted()
}

// CheckExtensions returns the faults in the extensions of a kind's own schema.
// [Set.Root] passes over such extensions.
func (s *Set) CheckExtensions(kind *schemas.Kind) diag.List {
	var problems diag.List
	s.Root(kind).each(map[*schemas.Definition]bool{}, func(f *Field) {
		for _, schema := range slices.Compact([]*schemas.Schema{f.Schema, f.Schema.Resolved()}) {
			report := func(at, message string) {
				problems.Addf(cmp.Or(schema.Pos, kind.Pos), f.Path(), "%s", strings.TrimPrefix(at+": "+message, ": "))
			}
			said := readExtensions(schema, report)
			if misfit := cmp.Or(f.misfit(said), s.unknownLike(said.like)); misfit != "" {
				report("", misfit)
			}
		}
	})
	return problems.Sorted()
}

type checker struct {
	*Set
	problems    diag.List
	definitions map[string]*schemas.Definition
	seen        map[*schemas.Definition]bool
	searched    int // How many of the known kinds definitions covers.
}

func (c *checker) errorf(n *document.Node, format string, args ...any) {
	c.problems.Addf(n.Pos(), n.Path(), format, args...)
}

// roots returns the tops of what a target matches, and reports if that is nothing.
func (c *checker) roots(t *target) []*Field {
	if t.definition != "" {
		if def := c.definition(t.definition); def != nil {
			return []*Field{c.Definition(def)}
		}
		c.errorf(t.source.Get("definition"), "no schema has the definition %q%s", t.definition, suggest.Hint(t.definition, slices.Sorted(maps.Keys(c.definitions))))
		return nil
	}
	var roots []*Field
	matched := map[string]bool{}
	for _, id := range c.known() {
		if t.matches(schemas.Group(id.APIVersion), schemas.Version(id.APIVersion), id.Kind) {
			matched[id.Kind], matched["*"] = true, true
			if kind, err := c.kinds.Kind(id); err != nil {
				c.errorf(t.source, "%v", err)
			} else if kind != nil {
				roots = append(roots, c.Root(kind))
			}
		}
	}
	for _, kind := range t.kinds {
		if !matched[kind] {
			c.errorf(cmp.Or(t.source.Get("kind"), t.source.Get("kinds")), "no schema has the kind %s%s",
				strings.TrimSpace(Target{t.group, kind}.String()+" "+t.version), nearKind(kind, t.group, c.known()))
		}
	}
	return roots
}

// nearKind suggests the kind under another apiVersion, or a similar name in its group.
func nearKind(kind, group string, known []archive.ID) string {
	var names, elsewhere []string
	for _, id := range known {
		if id.Kind == kind {
			elsewhere = append(elsewhere, id.APIVersion)
		} else if g := schemas.Group(id.APIVersion); matchGroup(group, g) {
			names = append(names, id.Kind)
		}
	}
	if len(elsewhere) > 0 {
		return "; there is one in " + strings.Join(elsewhere, ", ")
	}
	return suggest.Hint(kind, names)
}

// definition decodes kinds until one uses the named definition.
func (c *checker) definition(name string) *schemas.Definition {
	if len(c.definitions) == 0 {
		c.collect(metadataSchema())
	}
	for known := c.known(); c.definitions[name] == nil && c.searched < len(known); c.searched++ {
		// A kind that cannot be loaded is reported by whoever needs it.
		if kind, err := c.kinds.Kind(known[c.searched]); err == nil && kind != nil {
			c.collect(kind.Schema)
		}
	}
	return c.definitions[name]
}

func (c *checker) collect(s *schemas.Schema) {
	if s == nil {
		return
	}
	if def := s.Ref; def != nil && !c.seen[def] {
		c.seen[def] = true
		c.definitions[def.Name] = cmp.Or(c.definitions[def.Name], def)
		c.collect(def.Schema)
	}
	for _, p := range s.Properties {
		c.collect(p.Schema)
	}
	c.collect(s.Items)
	c.collect(s.AdditionalProperties)
}

func (c *checker) entry(e entry, fields []*Field) {
	if problem := c.unknownLike(e.like); problem != "" {
		c.errorf(e.source.Get(likeKey), "%s", problem)
	}
	if len(fields) == 0 {
		return
	}
	for _, st := range e.steps {
		below := follow(fields, st)
		if len(below) == 0 {
			c.errorf(e.source, "matches nothing: %s", deadEnd(fields, st))
			return
		}
		fields = below
	}
	if !slices.ContainsFunc(fields, func(f *Field) bool { return f.misfit(e.statement) == "" }) {
		c.errorf(e.source, "%s", fields[0].misfit(e.statement))
	}
}

func follow(fields []*Field, st step) []*Field {
	var below []*Field
	add := func(f *Field) {
		if f != nil {
			below = append(below, f)
		}
	}
	seen := map[*schemas.Definition]bool{}
	for _, f := range fields {
		switch st.sort {
		case toProperty:
			// A map has every key, but after ** a name must be declared.
			_, named := advance(f.cursors, st, false)
			if named || f.Schema.Resolved().AdditionalProperties == nil {
				add(f.Property(st.name))
			}
		case toItems:
			add(f.Items())
		case toValues:
			add(f.Values())
		case toAnyDepth:
			f.each(seen, add)
		}
	}
	return below
}

// deadEnd says why a step leads nowhere.
func deadEnd(fields []*Field, st step) string {
	place := cmp.Or(fields[0].Path(), "the top")
	switch {
	case st.sort == toItems:
		return place + " is not a list"
	case st.sort == toValues:
		return place + " is not a map"
	case fields[0].Schema.Resolved().Type == schemas.Array:
		return fmt.Sprintf("%s is a list; did you mean %q?", place, place+"[]"+keyStep(st.name))
	}
	var names []string
	for _, f := range fields {
		names = append(names, f.Schema.Resolved().PropertyNames()...)
	}
	return fmt.Sprintf("%s has no field %q%s", place, st.name, suggest.Hint(st.name, names))
}

func (s *Set) unknownLike(name string) string {
	if name == "" {
		return ""
	}
	var names []string
	for _, file := range slices.Concat(s.files, shipped()) {
		if file.definitions[name] != nil {
			return ""
		}
		names = append(names, slices.Sorted(maps.Keys(file.definitions))...)
	}
	return fmt.Sprintf("no augment describes the definition %q%s", name, suggest.Hint(name, names))
}
