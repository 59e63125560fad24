// Package describe prints what the registry knows of a field, for weft explain and for editors.
package describe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/registry"
)

const width = 100

// A Subject is a field of a kind, or the kind itself.
type Subject struct {
	kind     *schemas.Kind
	field    *augment.Field
	required bool
	// naming is the reference of the object around the field, if the field is what names its target.
	naming *augment.Reference
}

// At returns the subject that is any place in a kind.
func At(kind *schemas.Kind, field *augment.Field) Subject { return Subject{kind: kind, field: field} }

// Property returns the subject that is a field of holder, which must have it.
func Property(kind *schemas.Kind, holder *augment.Field, name string) Subject {
	s := Subject{kind: kind, field: holder.Property(name), required: isRequired(holder, name)}
	if r := holder.Marks.Reference; r != nil && name == cmp.Or(r.SelectorField, r.NameField) {
		s.naming = r
	}
	return s
}

// Required reports whether a manifest must have the field.
func (s Subject) Required() bool { return s.required }

// Summary names the field's type, as in "list of Container, required".
func (s Subject) Summary() string { return summary(s.field, s.required) }

// Find returns the subject of KIND[.FIELD...], and warnings about the kind's augments. The apiVersion may be empty.
func Find(known *registry.Registry, query, apiVersion string) (Subject, diag.List, error) {
	id, path, err := known.Find(query, apiVersion)
	if err := cmp.Or(known.CheckAugments().Err(), err); err != nil {
		return Subject{}, nil, err
	}
	kind, err := known.Kind(id)
	if kind == nil {
		return Subject{}, nil, cmp.Or(err, errors.New(known.Advice(id)))
	}
	s, err := locate(kind, known.Augments().Root(kind), path)
	return s, known.Augments().CheckExtensions(kind), err
}

// locate follows a path such as spec.ports.name from the top of a kind. It steps
// into lists and maps as it meets them, so indexes may be left out.
func locate(kind *schemas.Kind, root *augment.Field, path string) (Subject, error) {
	s := Subject{kind: kind, field: root}
	for steps := splitPath(path); len(steps) > 0; {
		holder := element(s.field)
		names := fieldNames(holder)
		// A field's own name may have dots in it.
		taken := len(steps)
		for taken > 0 && !slices.Contains(names, strings.Join(steps[:taken], ".")) {
			taken--
		}
		if taken == 0 {
			message := fmt.Sprintf("%s has no field %q", strings.TrimSuffix(kind.Name+"."+s.field.Path(), "."), steps[0])
			return Subject{}, errors.New(message + suggest.Hint(steps[0], names))
		}
		s, steps = Property(kind, holder, strings.Join(steps[:taken], ".")), steps[taken:]
	}
	return s, nil
}

func splitPath(path string) []string {
	var steps []string
	for step := range strings.SplitSeq(path, ".") {
		if step, _, _ = strings.Cut(step, "["); step != "" {
			steps = append(steps, step)
		}
	}
	return steps
}

// element returns the values at the bottom of nested lists and maps.
func element(f *augment.Field) *augment.Field {
	all := layers(f)
	return all[len(all)-1]
}

// layers returns f, and its items or values down to the first that has fields or recurs.
func layers(f *augment.Field) []*augment.Field {
	all := []*augment.Field{f}
	for len(f.Schema.Resolved().Properties) == 0 {
		f = cmp.Or(f.Items(), f.Values())
		if f == nil || slices.ContainsFunc(all, func(g *augment.Field) bool { return g.Schema.Resolved() == f.Schema.Resolved() }) {
			break
		}
		all = append(all, f)
	}
	return all
}

func fieldNames(f *augment.Field) []string {
	s := f.Schema.Resolved()
	names := s.PropertyNames()
	if (f.Path() == "" || s.EmbeddedResource) && s.Property("metadata") == nil {
		names = append(names, "metadata")
		slices.Sort(names)
	}
	return names
}

func isRequired(holder *augment.Field, name string) bool {
	s := holder.Schema.Resolved()
	return s.Requires(name) && s.Property(name) != nil && s.Property(name).Default == nil
}

// Text describes the subject and lists its fields, at every depth if recursive is set.
func (s Subject) Text(recursive bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "KIND:    %s, %s\n", s.kind, s.scope())
	if path := s.field.Path(); path != "" {
		fmt.Fprintf(&b, "FIELD:   %s\nTYPE:    %s\n", path, s.Summary())
	}
	fmt.Fprintf(&b, "SOURCE:  %s\n", s.place(s.field.Schema.Pos))
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&b, "\n%s:\n", title)
		}
		for _, line := range lines {
			fmt.Fprintln(&b, strings.TrimRight("  "+line, " "))
		}
	}
	rules, marks := s.lines()
	section("DESCRIPTION", wrap(description(s.field), width-2))
	section("RULES", rules)
	section("AUGMENTS", marks)
	section("FIELDS", fieldLines(element(s.field), recursive, nil))
	return b.String()
}

func (s Subject) scope() string {
	if s.kind.Namespaced {
		return "namespaced"
	}
	return "cluster-scoped"
}

// lines words the rules and the marks of the field, and of its items or values.
func (s Subject) lines() (rules, marks []string) {
	for depth, f := range layers(s.field) {
		prefix := strings.Repeat("each: ", min(depth, 1))
		for _, rule := range s.rules(f.Schema) {
			rules = append(rules, prefix+rule)
		}
		for _, value := range f.ValueRules() {
			rules = append(rules, prefix+s.valueRule(value)+" ("+value.Origin.String()+")")
		}
		for _, mark := range f.Marks.Lines() {
			marks = append(marks, prefix+mark)
		}
	}
	return rules, marks
}

// place falls back on the kind's source, as an archive keeps no positions.
func (s Subject) place(pos schemas.Position) string { return cmp.Or(pos, s.kind.Pos).String() }

func description(f *augment.Field) string {
	return cmp.Or(f.Schema.Description, f.Schema.Resolved().Description)
}

// fieldLines stops at a type that is among those above it.
func fieldLines(holder *augment.Field, recursive bool, above []*schemas.Schema) []string {
	if slices.Contains(above, holder.Schema.Resolved()) {
		return nil
	}
	var lines []string
	for _, name := range fieldNames(holder) {
		f := holder.Property(name)
		line := name + "  " + summary(f, isRequired(holder, name))
		if ref := cmp.Or(f.Marks.Reference, element(f).Marks.Reference); ref != nil {
			line += ", " + ref.String()
		}
		lines = append(lines, line)
		var below []string
		if recursive {
			below = fieldLines(element(f), true, append(slices.Clip(above), holder.Schema.Resolved()))
		} else {
			paragraph, _, _ := strings.Cut(description(f), "\n\n")
			below = wrap(strings.Join(strings.Fields(paragraph), " "), width-6)
		}
		for _, text := range below {
			lines = append(lines, "    "+text)
		}
	}
	return lines
}

// wrap breaks long lines between words, and keeps the breaks that text has.
func wrap(text string, width int) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		line = strings.Map(printable, strings.TrimRight(line, "\r\n"))
		for len(line) > width {
			cut := strings.LastIndexByte(line[:width+1], ' ')
			if cut <= 0 {
				break
			}
			lines, line = append(lines, line[:cut]), line[cut+1:]
		}
		lines = append(lines, line)
	}
	return lines
}

// printable keeps a description from sending commands to a terminal.
func printable(r rune) rune {
	if r < ' ' || r >= 0x7f && r < 0xa0 {
		return ' '
	}
	return r
}
