package augment

import (
	"strings"
	"sync"

	"github.com/weft/weft/schemas"
)

// A Field is one place in a schema, with its marks. The fields below it are
// made on demand and kept, so a cyclic schema is an endless tree that costs
// only what is visited. Goroutines can share a Field.
//
// The methods of a nil *Field return nil, so that calls can be chained.
type Field struct {
	// Schema is as the source gives it, and may be a reference. It is empty for
	// a field of a free-form value that only an augment knows.
	Schema *schemas.Schema
	Marks  Marks

	set     *Set
	kind    *schemas.Kind // Nil below Set.Definition.
	parent  *Field
	step    step
	cursors []cursor
	scope

	mu    sync.Mutex
	below map[step]*Field
}

// A scope is what a field hands down to those below it.
type scope struct {
	noInference bool
	builtin     bool // Inside a Kubernetes type, which the shipped table covers.
	status      bool
	embedded    bool // Inside a whole resource within another.
}

// undeclared is the schema of a field that only an augment knows.
var undeclared = &schemas.Schema{PreserveUnknownFields: true}

// Property returns a field of an object or an entry of a map. It returns nil if
// neither the schema nor, in a free-form value, an augment knows of it. Every
// resource has metadata, whatever its schema says.
func (f *Field) Property(name string) *Field {
	if f == nil {
		return nil
	}
	st := step{name: name}
	f.mu.Lock()
	known := f.below[st]
	if f.mu.Unlock(); known != nil {
		return known
	}
	s := f.Schema.Resolved()
	declared := s.Property(name)
	switch {
	case name == "metadata" && f.isResource() && (declared == nil || declared.Ref == nil):
		return f.child(st, metadataSchema())
	case declared != nil:
		return f.child(st, declared)
	case s.AdditionalProperties == nil:
		return f.undeclared(st)
	}
	// Entries share one field, unless an augment names the key.
	for _, c := range f.cursors {
		if c.node.next[st] != nil {
			return f.child(st, s.AdditionalProperties)
		}
	}
	return f.Values()
}

// Items returns the items of a list, or nil.
func (f *Field) Items() *Field {
	if f == nil {
		return nil
	}
	if items := f.Schema.Resolved().Items; items != nil {
		return f.child(step{sort: toItems}, items)
	}
	return f.undeclared(step{sort: toItems})
}

// Values returns the values of a map, or nil.
func (f *Field) Values() *Field {
	if f == nil {
		return nil
	}
	if values := f.Schema.Resolved().AdditionalProperties; values != nil {
		return f.child(step{sort: toValues}, values)
	}
	return f.undeclared(step{sort: toValues})
}

// Path returns the way to f as an augment file writes it. It is empty at the top.
func (f *Field) Path() string {
	if f == nil || f.parent == nil {
		return ""
	}
	switch f.step.sort {
	case toItems:
		return f.parent.Path() + "[]"
	case toValues:
		return f.parent.Path() + "[*]"
	default:
		return strings.TrimPrefix(f.parent.Path()+keyStep(f.step.name), ".")
	}
}

var metadataSchema = sync.OnceValue(func() *schemas.Schema { return &schemas.Schema{Ref: schemas.ObjectMeta()} })

func (f *Field) isKind() bool { return f.parent == nil && f.kind != nil }

func (f *Field) isResource() bool { return f.isKind() || f.Schema.Resolved().EmbeddedResource }

func (f *Field) undeclared(st step) *Field {
	s := f.Schema.Resolved()
	if !isOpen(s) || st.sort == toItems && s.Type == schemas.Object || st.sort != toItems && s.Type == schemas.Array {
		return nil
	}
	if _, named := advance(f.cursors, st, true); !named {
		return nil
	}
	return f.child(st, undeclared)
}

func (f *Field) child(st step, schema *schemas.Schema) *Field {
	f.mu.Lock()
	defer f.mu.Unlock()
	if c := f.below[st]; c != nil {
		return c
	}
	c := &Field{Schema: schema, set: f.set, kind: f.kind, parent: f, step: st, scope: f.scope}
	c.status = f.status || f.isKind() && st.name == "status"
	c.embedded = f.embedded || schema.Resolved().EmbeddedResource
	s := f.Schema.Resolved()
	cursors, _ := advance(f.cursors, st, schema == undeclared || schema == s.AdditionalProperties)
	c.mark(cursors)
	if f.below == nil {
		f.below = make(map[step]*Field, len(s.Properties))
	}
	f.below[st] = c
	return c
}

// site returns the field that gives f its name and description: f itself, or
// the list of which it is the items.
func (f *Field) site() *Field {
	if f.step.sort == toItems {
		return f.parent
	}
	return f
}

// each visits f and the declared fields below it. It enters a definition once,
// so it ends on any schema.
func (f *Field) each(seen map[*schemas.Definition]bool, visit func(*Field)) {
	visit(f)
	if def := f.Schema.Ref; def != nil {
		if seen[def] {
			return
		}
		seen[def] = true
	}
	s := f.Schema.Resolved()
	for _, p := range s.Properties {
		f.Property(p.Name).each(seen, visit)
	}
	if s.Items != nil {
		f.Items().each(seen, visit)
	}
	if s.AdditionalProperties != nil {
		f.Values().each(seen, visit)
	}
}

// isOpen reports whether a value may have parts that its schema does not declare.
func isOpen(s *schemas.Schema) bool {
	return s.PreserveUnknownFields || s.Type == schemas.Untyped && len(s.Properties) == 0 && !s.IntOrString
}
