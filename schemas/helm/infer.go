package helm

import (
	"slices"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

var (
	// openKey matches the keys that, by convention, hold Kubernetes' or an application's own fields.
	openKey = lazily(`(?i)(resources|annotations|labels|selector|securityContext|probe|affinity|strategy|config|configuration|env)$`)
	// mapKey matches the keys that Kubernetes has for maps.
	mapKey = lazily(`(?i)(annotations|labels|selector|securityContext|affinity|resources)$`)
	// dataKey matches a key that is data, such as a file's or a label's name.
	dataKey = lazily(`[./]|^[A-Z][A-Z0-9_]+$`)
	// switchKey matches the keys that templates only test.
	switchKey = lazily(`(?i)(enabled?|create|install)$`)
)

func anything() *schemas.Schema {
	return &schemas.Schema{Nullable: true, PreserveUnknownFields: true}
}

func union(types ...schemas.Type) *schemas.Schema {
	s := anything()
	for _, t := range types {
		s.AnyOf = append(s.AnyOf, &schemas.Schema{Type: t})
	}
	return s
}

// infer returns the schema that a default suggests.
func (l *loader) infer(at place) *schemas.Schema {
	s := &schemas.Schema{Nullable: true}
	switch kind := at.value.Type(); {
	case l.onlyKeys && len(at.use.keys) > 0:
		l.object(s, anything(), at)
		return s
	case at.value == nil || kind == document.Null:
		return anything()
	case len(at.value.Children()) == 0 && (kind == document.Object || kind == document.Array && mapKey().MatchString(at.key) && !at.use.loose && !at.within):
		// Many charts write {} for what their templates use as a list, and some [] for a map.
		s = union(schemas.Object, schemas.Array)
	case kind == document.Object:
		l.object(s, anything(), at)
	case kind == document.Array && !l.onlyKeys && (at.use.loose || at.within):
		s = anything()
	case kind == document.Array:
		s.Type, s.Items = schemas.Array, l.item(at)
	case at.use.structured || len(at.use.keys) > 0 || at.within && kind == document.String:
		s = anything()
	default:
		s = scalar(at)
	}
	s.Pos = at.value.Pos()
	return s
}

// scalar takes any scalar, as templates print them all alike. A switch takes only a boolean, since any text turns one on, "false" too.
func scalar(at place) *schemas.Schema {
	if at.value.Type() == document.Bool && (switchKey().MatchString(at.key) || !at.use.whole && !at.within) {
		return &schemas.Schema{Nullable: true, Type: schemas.Boolean}
	}
	return union(schemas.Boolean, schemas.Integer, schemas.Number, schemas.String)
}

// item returns the schema of a list's items. The defaults are only samples, so
// they name fields but do not type them.
func (l *loader) item(at place) *schemas.Schema {
	items := at.value.Children()
	if len(items) == 0 || slices.ContainsFunc(items, func(n *document.Node) bool { return n.Type() != document.Object }) {
		return anything()
	}
	var keys []string
	for _, item := range items {
		for _, field := range item.Children() {
			keys = append(keys, field.Key())
		}
	}
	slices.Sort(keys)
	s := anything()
	s.Type = schemas.Object
	for _, key := range slices.Compact(keys) {
		s.Properties = append(s.Properties, schemas.Property{Name: key, Schema: anything()})
	}
	return s
}
