package assist

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/registry"
)

// A place is an entry of an outline, with its value and its schema.
type place struct {
	holder *place
	entry  *entry
	step   document.Step
	value  *document.Node
	// field is a part of kind, or nil where no schema reaches.
	kind  *schemas.Kind
	field *augment.Field
	// isResource is set for an object that has, or should have, an apiVersion and a kind. Those are its id.
	isResource bool
	id         registry.ID
}

// anyKind stands for a resource that has no schema.
var anyKind = &schemas.Kind{Schema: &schemas.Schema{Type: schemas.Object, Required: []string{"apiVersion", "kind"}, Properties: []schemas.Property{
	{Name: "apiVersion", Schema: &schemas.Schema{Type: schemas.String, Description: "The API group and the version that serve the kind."}},
	{Name: "kind", Schema: &schemas.Schema{Type: schemas.String, Description: "The type of the object."}},
}}}

// place follows the entries from the root down to e.
func (o *outline) place(known *registry.Registry, e *entry) *place {
	if e.holder == nil {
		p := &place{entry: e, value: o.values()}
		if p.value.Type() != document.Array {
			p.enter(known, registry.ID{})
		}
		return p
	}
	holder := o.place(known, e.holder)
	step := document.Step{Key: o.unquoted(e.key), Index: -1}
	if e.role == item {
		step.Index = len(slices.DeleteFunc(slices.Clone(e.holder.entries[:slices.Index(e.holder.entries, e)]), func(before *entry) bool { return before.role != item }))
	}
	// What a merge key holds are fields of the object around it.
	if e.role == field && step.Key == mergeKey || e.role == item && o.source(e.holder.key) == mergeKey {
		return holder
	}
	p := &place{holder: holder, entry: e, step: step, value: holder.value.Follow(document.Route{step}), kind: holder.kind}
	if e.role == item {
		p.field = holder.field.Items()
	} else {
		p.field = holder.field.Property(step.Key)
	}
	if implied, ok := holder.listed(); ok && e.role == item || p.isEmbedded() {
		p.enter(known, implied)
	}
	return p
}

const mergeKey = "<<"

// enter takes the place for a resource, and its schema from its own type if that is known.
func (p *place) enter(known *registry.Registry, implied registry.ID) {
	p.isResource, p.id = true, registry.ID{APIVersion: p.value.Get("apiVersion").Text(), Kind: p.value.Get("kind").Text()}
	if p.value.Get("apiVersion") == nil && p.value.Get("kind") == nil {
		p.id = implied
	}
	kind, _ := known.Kind(p.id) // The verdict has the error.
	if kind == nil && isFreeForm(p.field) {
		kind = anyKind
	}
	if kind != nil {
		p.kind, p.field = kind, known.Augments().Root(kind)
	}
}

// listed reports whether the items of the place are resources, and the type that they have unless they say.
func (p *place) listed() (implied registry.ID, ok bool) {
	switch {
	case p.holder == nil:
		return implied, !p.isResource
	case p.step.Key != "items" || !p.holder.isList():
		return implied, false
	case p.holder.id.Kind == "List":
		return implied, true
	default:
		return registry.ID{APIVersion: p.holder.id.APIVersion, Kind: strings.TrimSuffix(p.holder.id.Kind, "List")}, true
	}
}

func (p *place) isList() bool { return p.kind == anyKind && strings.HasSuffix(p.id.Kind, "List") }

// isEmbedded also takes free-form data for a resource if it has an apiVersion, and no name as a reference has.
func (p *place) isEmbedded() bool {
	if p.field != nil && p.field.Schema.Resolved().EmbeddedResource {
		return true
	}
	return isFreeForm(p.field) && p.value.Get("apiVersion") != nil && p.value.Get("name") == nil
}

func isFreeForm(f *augment.Field) bool {
	if f == nil {
		return true
	}
	s := f.Schema.Resolved()
	return len(s.Properties) == 0 && s.AdditionalProperties == nil && (s.Type == schemas.Object || s.Type == schemas.Untyped)
}

// isTop reports whether the place is a resource whose schema is that of a kind.
func (p *place) isTop() bool { return p.isResource && p.field.Path() == "" }

// isType reports whether the place is the apiVersion or the kind of a resource.
func (p *place) isType() bool {
	return p.holder != nil && p.holder.isResource && anyKind.Schema.Property(p.step.Key) != nil
}

// isDeclared reports whether the holder's schema names the place.
func (p *place) isDeclared() bool {
	if p.holder == nil || p.holder.field == nil {
		return false
	}
	return p.holder.field.Schema.Resolved().Property(p.step.Key) != nil || p.holder.isResource && p.step.Key == "metadata" && p.field != nil
}
