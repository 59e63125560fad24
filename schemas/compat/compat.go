// Package compat finds the changes between two versions of a schema that could break what was written for the first.
//
// The two are walked side by side, and each keyword that may have narrowed says which values would show that
// (keywords.go). For a custom kind those are put into whole objects, until the validator accepts one by
// the old schema and refuses it, at that field, by the new (prove.go). A change that takes all that it took
// before is not reported. For patterns that is decided exactly, and for CEL rules by their form (rules.go).
package compat

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/example"
)

// A Change is one way in which a schema has changed.
type Change struct {
	// Kind is the old one, and nil for a schema by itself.
	Kind *schemas.Kind
	// Pos is in the new schema.
	Pos diag.Position
	// Path is such as spec.ports[].name, and empty for the whole. Message follows it, as in "is now required".
	Path, Message string
	// Code is [diag.SchemaNarrowed] if there is an Example, and [diag.SchemaUnproven] if there may be one.
	// [diag.SchemaChanged] is for what refuses no manifest, but changes what becomes of one.
	Code diag.Code
	// Example is an object that the old kind accepts and the new refuses.
	Example *document.Node
}

// String returns the change as one line.
func (c Change) String() string {
	switch {
	case c.Kind == nil:
		return cmp.Or(c.Path, "it") + " " + c.Message
	case c.Path == "":
		return c.Kind.String() + " " + c.Message
	default:
		return c.Kind.String() + ": " + c.Path + " " + c.Message
	}
}

// Finding returns the change as an error if it is proven, and else as a warning.
func (c Change) Finding() diag.Diagnostic {
	d := diag.Diagnostic{Severity: diag.Warning, Code: c.Code, Pos: c.Pos, Message: c.String()}
	if c.Example != nil {
		d.Severity, d.Example = diag.Error, c.Example.String()
	} else if c.Code == diag.SchemaUnproven {
		d.Message += "; this is unproven, as no object was found that only the new schema refuses"
	}
	return d
}

// Kinds compares the served versions of some kinds. Only changes of custom kinds can be proven.
func Kinds(ctx context.Context, before, after []*schemas.Kind) (changes []Change) {
	kept := make(map[string]*schemas.Kind, len(after))
	for _, k := range after {
		kept[k.String()] = k
	}
	for _, old := range before {
		now := kept[old.String()]
		var suspects []suspect
		if now == nil {
			suspects = []suspect{{Change: Change{Message: "was removed"}}}
		} else {
			suspects = compare(old.Schema, now.Schema)
		}
		if now != nil && now.Namespaced != old.Namespaced {
			scopes := map[bool]string{true: "Namespaced", false: "Cluster"}
			change := Change{Pos: now.Pos, Path: "its scope", Message: "changed from " + scopes[old.Namespaced] + " to " + scopes[now.Namespaced], Code: diag.SchemaChanged}
			suspects = slices.Insert(suspects, 0, suspect{Change: change})
		}
		p := &prover{old: old, now: now}
		for _, s := range suspects {
			if s.Kind = old; p.settle(ctx, &s) {
				changes = append(changes, s.Change)
			}
		}
	}
	return changes
}

// Schemas compares two schemas that are of no kind, so nothing is proven.
func Schemas(before, after *schemas.Schema) (changes []Change) {
	for _, s := range compare(before, after) {
		if s.Code = cmp.Or(s.Code, diag.SchemaUnproven); !s.needsProof {
			changes = append(changes, s.Change)
		}
	}
	return changes
}

// A suspect is a change that may be a narrowing.
type suspect struct {
	Change

	// values, at route, may show it. The new schema would refuse one at blamed, or below it if reachesInside.
	route         document.Route
	values        func(*example.Maker) iter.Seq[*document.Node]
	blamed        document.Route
	reachesInside bool
	// rule is set for a CEL rule.
	rule *schemas.Rule
	// needsProof means that it is most likely no narrowing if no value shows it.
	needsProof bool
}

// A site is one place in both schemas.
type site struct {
	*comparison
	old, now *schemas.Schema
	path     string
	route    document.Route
}

// A comparison reports a change in a shared definition where it first meets it.
type comparison struct {
	suspects []suspect
	seen     map[[2]*schemas.Definition]bool
}

func compare(before, after *schemas.Schema) []suspect {
	c := &comparison{seen: map[[2]*schemas.Definition]bool{}}
	if before != nil && after != nil {
		site{comparison: c}.visit(before, after)
	}
	return c.suspects
}

func (s site) visit(before, after *schemas.Schema) {
	s.old, s.now = before, after
	s.defaults()
	if shared := [2]*schemas.Definition{before.Ref, after.Ref}; before.Ref != nil || after.Ref != nil {
		if s.seen[shared] {
			return
		}
		s.seen[shared] = true
	}
	if s.old, s.now = before.Resolved(), after.Resolved(); !s.types() {
		return
	}
	for _, keyword := range keywords {
		keyword(s)
	}
	for _, p := range s.old.Properties {
		if kept := cmp.Or(s.now.Property(p.Name), s.now.AdditionalProperties); kept != nil {
			s.field(p.Name).visit(p.Schema, kept)
		} else if !s.now.PreserveUnknownFields && !s.isImplied(p.Name) {
			s.field(p.Name).suspect(drawn(p.Schema), "was removed")
		}
	}
	// An object had a name, whether or not its schema said so.
	if metadata := s.now.Property("metadata"); len(s.route) == 0 && metadata != nil && metadata.Property("name") != nil {
		if old := s.old.Property("metadata"); old == nil || old.Property("name") == nil {
			s.field("metadata").field("name").visit(anyName, metadata.Property("name"))
		}
	}
	// What the old schema took under any name now has a schema of its own.
	for _, p := range s.now.Properties {
		if step := (document.Step{Key: p.Name, Index: -1}); s.old.Property(p.Name) == nil && takesAnyKey(s.old) && !s.isImplied(p.Name) {
			s.field(p.Name).visit(example.Inner(s.old, step), p.Schema)
		}
	}
	if s.now.AdditionalProperties != nil && takesAnyKey(s.old) {
		s.inner("[*]", s.route.Field(anyKey)).visit(example.Inner(s.old, document.Step{Key: anyKey, Index: -1}), s.now.AdditionalProperties)
	}
	if s.now.Items != nil && s.old.Items != nil {
		s.inner("[]", s.route.Item(0)).visit(s.old.Items, s.now.Items)
	}
}

// anyName is what the server asks of the name of each custom resource.
var anyName = &schemas.Schema{Type: schemas.String, MaxLength: new(int64(253)), Pattern: `^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`}

// anyKey is the key of an entry in an example.
const anyKey = "example"

func takesAnyKey(s *schemas.Schema) bool {
	return s.AdditionalProperties != nil || s.PreserveUnknownFields && (s.Type == schemas.Object || s.Type == schemas.Untyped && len(s.AnyOf) == 0)
}

// isImplied reports whether the server knows a field, whatever the schema says.
func (s site) isImplied(name string) bool {
	return s.path == "metadata" || (len(s.route) == 0 || s.now.EmbeddedResource) && slices.Contains([]string{"apiVersion", "kind", "metadata"}, name)
}

func (s site) field(name string) site { return s.inner("."+name, s.route.Field(name)) }

func (s site) inner(suffix string, route document.Route) site {
	s.path, s.route = strings.TrimPrefix(s.path+suffix, "."), route
	return s
}

// suspect notes a change that some values at the site may show.
func (s site) suspect(values func(*example.Maker) iter.Seq[*document.Node], format string, args ...any) *suspect {
	s.suspects = append(s.suspects, suspect{Change: Change{Pos: s.now.Pos, Path: s.path, Message: fmt.Sprintf(format, args...)}, route: s.route, blamed: s.route, values: values})
	return &s.suspects[len(s.suspects)-1]
}
