// Package example makes objects that a schema accepts.
//
// Values are drawn so as to meet each keyword (values.go, text.go). CEL rules cannot be solved so, and are met by
// repair: the validator says where an object fails, and that part is drawn again, with the fields and
// constants that the rules name (hints.go). A series of objects tries each alternative of each field (series.go).
// Only what the validator accepts is returned. A seed decides every choice.
package example

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/validate"
)

// maxRepairs bounds the parts of one object that are drawn again.
const maxRepairs = 200

// A Maker makes objects of one custom kind. It is for one goroutine.
type Maker struct {
	kind      *schemas.Kind
	validator *validate.Validator
	random    *rand.Rand
	texts     map[TextQuery][]string
}

// New returns a maker whose objects may have a status, which is then judged too.
func New(kind *schemas.Kind, seed uint64) *Maker {
	return &Maker{
		kind: kind, validator: validate.New(augment.KindList{kind}, validate.Options{JudgeStatus: true}),
		random: rand.New(rand.NewPCG(seed, 0)), texts: map[TextQuery][]string{}, //nolint:gosec // It must be repeatable.
	}
}

// Faults returns why the server would refuse an object of the kind.
func (m *Maker) Faults(ctx context.Context, object *document.Node) diag.List {
	r := m.validator.Validate(ctx, &document.Document{Root: document.Rooted(object), APIVersion: m.kind.APIVersion(), Kind: m.kind.Name}, nil)
	return append(r.Errors, r.SchemaErrors...)
}

// Object returns a small valid object with a value at a route, which may be empty. It returns nil if it finds none.
func (m *Maker) Object(ctx context.Context, route document.Route) *document.Node {
	metadata := document.NewObject(document.NewString("example").As("name"))
	if m.kind.Namespaced {
		metadata = metadata.With(document.NewString("default"), "namespace")
	}
	object := document.NewObject(document.NewString(m.kind.APIVersion()).As("apiVersion"), document.NewString(m.kind.Name).As("kind"), metadata.As("metadata"))
	object = withBody(object, m.draw(m.kind.Schema, Hints{}, route))
	return m.repair(ctx, object, route, nil, maxRepairs)
}

// With returns a valid object like one that has a route, but with a value there, or nil.
func (m *Maker) With(ctx context.Context, object *document.Node, route document.Route, value *document.Node) *document.Node {
	return m.repair(ctx, object.Put(route, value), route, value, maxRepairs/20)
}

// withBody returns an object with its own type and metadata, and all else from another.
func withBody(object, body *document.Node) *document.Node {
	for _, key := range []string{"apiVersion", "kind", "metadata"} {
		body = body.With(nil, key)
	}
	return document.NewObject(append([]*document.Node{object.Get("apiVersion"), object.Get("kind"), object.Get("metadata")}, body.Fields()...)...)
}

// repair keeps the route, and its value unless that is nil.
func (m *Maker) repair(ctx context.Context, object *document.Node, route document.Route, value *document.Node, tries int) *document.Node {
	faults := m.Faults(ctx, object)
	for ; len(faults) > 0 && tries > 0 && ctx.Err() == nil; tries-- {
		node, _ := document.Rooted(object).Locate(faults[m.random.IntN(len(faults))].Field)
		at := node.Route()
		if value != nil && hasPrefix(at, route) {
			return nil
		}
		// A rule may blame a field for what its neighbour lacks.
		if len(at) > 0 && at[0].Key != "metadata" && m.random.IntN(4) == 0 {
			at = at[:len(at)-1]
		}
		var rest document.Route
		if hasPrefix(route, at) {
			rest = route[len(at):]
		}
		schema, hints := m.schemaAt(at)
		part := m.draw(schema, hints, rest)
		if len(at) == 0 {
			part = withBody(object, part)
		}
		other := object.Put(at, part)
		if value != nil {
			other = other.Put(route, value)
		}
		if now := m.Faults(ctx, other); len(now) <= len(faults) {
			object, faults = other, now
		}
	}
	if len(faults) > 0 || ctx.Err() != nil {
		return nil
	}
	return object
}

// schemaAt returns the schema at a route, and the hints of all rules on the way.
func (m *Maker) schemaAt(route document.Route) (*schemas.Schema, Hints) {
	schema, hints := m.kind.Schema, HintsOf(m.kind.Schema.Rules...)
	for _, step := range route {
		schema = Inner(schema, step)
		hints = hints.and(HintsOf(schema.Rules...))
	}
	return schema, hints
}

func hasPrefix(route, prefix document.Route) bool {
	return len(prefix) <= len(route) && slices.Equal(route[:len(prefix)], prefix)
}

// Shrink takes from an object the fields and items without which holds is still true of it.
func Shrink(object *document.Node, holds func(*document.Node) bool) *document.Node {
	var visit func(at document.Route)
	visit = func(at document.Route) {
		// From the end, as that leaves the indexes of the rest as they are.
		for i, child := range slices.Backward(object.Follow(at).Children()) {
			route := at.Item(i)
			if object.Follow(at).Type() == document.Object {
				route = at.Field(child.Key())
			}
			if len(at) == 0 && slices.Contains([]string{"apiVersion", "kind", "metadata"}, child.Key()) {
				continue
			}
			if smaller := object.Put(route, nil); holds(smaller) {
				object = smaller
			} else {
				visit(route)
			}
		}
	}
	visit(nil)
	return object
}
