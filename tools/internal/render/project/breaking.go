package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/schemas"
)

// compare notes what a program written for the old kinds could trip over in the new.
func (plan *Plan) compare(name string, before, after []*schemas.Kind) {
	kept := make(map[string]*schemas.Kind, len(after))
	for _, k := range after {
		kept[k.String()] = k
	}
	for _, old := range before {
		if now := kept[old.String()]; now != nil {
			plan.compareSchemas(name+": "+old.String(), old.Schema, now.Schema)
		} else {
			plan.Breaking = append(plan.Breaking, fmt.Sprintf("%s: %s was removed", name, old))
		}
	}
}

func (plan *Plan) compareSchemas(subject string, before, after *schemas.Schema) {
	c := comparison{plan: plan, subject: subject, seen: map[[2]*schemas.Schema]bool{}}
	c.value("", before, after)
}

// A comparison reports a change in a shared definition where it first meets it.
type comparison struct {
	plan    *Plan
	subject string
	seen    map[[2]*schemas.Schema]bool
}

func (c *comparison) note(path, format string, args ...any) {
	c.plan.Breaking = append(c.plan.Breaking, c.subject+": "+cmp.Or(strings.TrimPrefix(path, "."), "it")+" "+fmt.Sprintf(format, args...))
}

func (c *comparison) value(path string, before, after *schemas.Schema) {
	if before == nil || after == nil {
		return
	}
	before, after = before.Resolved(), after.Resolved()
	if c.seen[[2]*schemas.Schema{before, after}] {
		return
	}
	c.seen[[2]*schemas.Schema{before, after}] = true
	if was, is := typesOf(before), typesOf(after); !widens(was, is) {
		c.note(path, "changed from %s to %s", cmp.Or(strings.Join(was, " or "), "any type"), strings.Join(is, " or "))
		return
	}
	c.enum(path, before.Enum, after.Enum)
	for _, p := range before.Properties {
		if kept := cmp.Or(after.Property(p.Name), after.AdditionalProperties); kept != nil {
			c.value(path+"."+p.Name, p.Schema, kept)
		} else {
			c.note(path+"."+p.Name, "was removed")
		}
	}
	for _, name := range after.Required {
		if mustSet(after, name) && !mustSet(before, name) {
			c.note(path+"."+name, "is now required")
		}
	}
	c.value(path+"[]", before.Items, after.Items)
	c.value(path+"[*]", before.AdditionalProperties, after.AdditionalProperties)
}

func (c *comparison) enum(path string, before, after []schemas.Value) {
	has := func(v schemas.Value) bool {
		return slices.ContainsFunc(after, func(other schemas.Value) bool { return fmt.Sprint(other) == fmt.Sprint(v) })
	}
	if lost := slices.DeleteFunc(slices.Clone(before), has); len(after) > 0 && len(lost) > 0 {
		c.note(path, "no longer takes %v", lost)
	} else if len(after) > 0 && len(before) == 0 {
		c.note(path, "now takes only %v", after)
	}
}

func mustSet(s *schemas.Schema, name string) bool {
	return s.Requires(name) && (s.Property(name) == nil || s.Property(name).Default == nil)
}

// typesOf returns no name for a value of any type.
func typesOf(s *schemas.Schema) (names []string) {
	if s.IntOrString {
		return []string{string(schemas.Integer), string(schemas.String)}
	}
	if s.Type != schemas.Untyped {
		return []string{string(s.Type)}
	}
	for _, branch := range slices.Concat(s.AnyOf, s.OneOf) {
		if branch.Resolved().Type == schemas.Untyped {
			return nil
		}
		names = append(names, string(branch.Resolved().Type))
	}
	return names
}

func widens(before, after []string) bool {
	return len(after) == 0 || len(before) > 0 && !slices.ContainsFunc(before, func(name string) bool {
		return !slices.Contains(after, name) && (name != string(schemas.Integer) || !slices.Contains(after, string(schemas.Number)))
	})
}
