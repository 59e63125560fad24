package helm

import (
	"cmp"
	"maps"
	"slices"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

// A place is one value, with all that the chart says of it outside its schema.
type place struct {
	key, path string
	value     *document.Node // The default, or nil.
	use       *usage
	// open means that the value is within one that is passed on whole.
	open bool
	// within means that an object around it goes where the scan cannot follow.
	within bool
	// listed means that the value is within a list, which replaces the default
	// instead of being merged with it.
	listed bool
}

func (p place) entered() place {
	p.open = p.open || p.use.whole || openKey().MatchString(p.key)
	return p
}

func (p place) field(key string) place {
	path := key
	if p.path != "" {
		path = p.path + "." + key
	}
	return place{key: key, path: path, value: p.value.Get(key), use: cmp.Or(p.use.keys[key], &usage{}), open: p.open, within: p.within || p.use.whole, listed: p.listed}.entered()
}

func (p place) element(listed bool) place {
	return place{path: p.path + "[]", use: &usage{}, open: true, listed: listed || p.listed}
}

// An expansion is an object of the chart's schema that is being copied.
type expansion struct {
	source *schemas.Schema
	listed bool
}

// value returns the schema of a place. Declared is nil if the chart's schema lacks it.
func (l *loader) value(declared *schemas.Schema, at place) *schemas.Schema {
	if l.count++; l.count > maxSchemas {
		return anything()
	}
	if declared == nil {
		return l.infer(at)
	}
	from := declared.Resolved()
	key := expansion{from, at.listed}
	if outer := l.expanding[key]; outer != nil && at.value == nil {
		if len(from.Properties) == 0 {
			return anything() // Only an object has a name to recur by.
		}
		return &schemas.Schema{Nullable: true, Ref: &schemas.Definition{Name: at.path, Schema: outer}}
	}
	s := &schemas.Schema{Pos: declared.Pos, Type: from.Type, Nullable: true, Deprecated: declared.Deprecated || from.Deprecated}
	if at.value == nil {
		l.expanding[key] = s
		defer delete(l.expanding, key)
	}
	switch from.Type {
	case schemas.Object:
		if len(from.Properties) == 0 && from.AdditionalProperties != nil {
			s.AdditionalProperties = l.value(from.AdditionalProperties, at.element(false))
			break
		}
		at.open = at.open || len(from.Properties) == 0
		l.object(s, from, at)
	case schemas.Array:
		s.Items = l.value(cmp.Or(from.Items, anything()), at.element(true))
		s.MinItems, s.MaxItems = from.MinItems, from.MaxItems
	case schemas.Untyped:
		s.IntOrString, s.AnyOf = from.IntOrString, alternatives(from)
		s.PreserveUnknownFields = true
		fallthrough
	default:
		s.Minimum, s.ExclusiveMinimum = from.Minimum, from.ExclusiveMinimum
		s.Maximum, s.ExclusiveMaximum = from.Maximum, from.ExclusiveMaximum
		s.MinLength, s.MaxLength, s.Pattern = from.MinLength, from.MaxLength, from.Pattern
		if len(from.Enum) > 0 && !slices.ContainsFunc(from.Enum, func(v schemas.Value) bool { _, is := v.(map[string]any); return is }) {
			s.Enum = append(slices.Clone(from.Enum), nil)
		}
	}
	return s
}

// alternatives returns the bare types of a union, or nil if it takes any type.
func alternatives(s *schemas.Schema) []*schemas.Schema {
	var types []schemas.Type
	for _, branch := range slices.Concat(s.AnyOf, s.OneOf) {
		types = append(types, branch.Resolved().Type)
	}
	if slices.Contains(types, schemas.Untyped) {
		return nil
	}
	slices.Sort(types)
	return union(slices.Compact(types)...).AnyOf
}

// object fills s with the fields that the schema, the defaults and the templates name.
func (l *loader) object(s, from *schemas.Schema, at place) {
	keys := map[string]bool{}
	for _, p := range from.Properties {
		keys[p.Name] = true
	}
	for _, child := range at.value.Children() {
		if at.value.Type() == document.Object {
			keys[child.Key()] = true
			at.open = at.open || at.path != "" && dataKey().MatchString(child.Key())
		}
	}
	s.Type = schemas.Object
	if from.PreserveUnknownFields || from.AdditionalProperties != nil {
		branches := len(from.AllOf) + len(from.AnyOf) + len(from.OneOf)
		s.PreserveUnknownFields = at.open || l.isTemplated || len(keys) == 0 || from.AdditionalProperties != nil || branches > 0
		for _, key := range slices.Concat(slices.Collect(maps.Keys(at.use.keys)), l.comments.disabled[at.value]) {
			keys[key] = true
		}
	} else {
		for key, use := range at.use.keys {
			if use.foreign {
				keys[key] = true
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		declared, here := cmp.Or(from.Property(key), from.AdditionalProperties), at.field(key)
		field := l.value(declared, here)
		field.Description = l.describe(declared, here)
		if at.listed && from.Requires(key) && declared != nil {
			s.Required = append(s.Required, key)
			field.Nullable = declared.Nullable || declared.Resolved().Nullable
		}
		s.Properties = append(s.Properties, schemas.Property{Name: key, Schema: field})
	}
}
