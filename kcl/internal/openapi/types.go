package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/document"
)

var (
	basicTypes = map[string]string{"Str": "string", "Int": "integer", "Float": "number", "Bool": "boolean"}
	anyValue   = document.NewBool(true).As("x-kubernetes-preserve-unknown-fields")
)

func typed(name string, keywords ...*document.Node) *document.Node {
	return document.NewObject(append([]*document.Node{document.NewString(name).As("type")}, keywords...)...)
}

// definition returns the schema of a schema statement or of a type alias.
func (r *reader) definition(def tree) *document.Node {
	if slices.Contains(r.open, def) {
		return r.fail(def, "%s holds itself, which the schema of an XRD cannot", def.defines())
	}
	defer r.enter(def)()
	if def.sort() == "TypeAlias" {
		return r.typeOf(def.get("ty"))
	}
	schema := typed("object")
	if parent := def.get("parent_name"); parent.exists() {
		schema = r.named(parent, parent.names())
	}
	for _, extra := range append(def.list("mixins"), def.get("args")) {
		if extra.exists() {
			r.fail(extra, "an XRD has no mixins and no parameters")
		}
	}
	description, docs := docstring(def.get("doc").field().Text())
	if description != "" {
		schema = schema.With(document.NewString(description), "description")
	}
	for _, a := range def.list("body") {
		schema = r.attribute(schema, a, docs[a.get("name").word()])
	}
	for name := range docs {
		if schema.Get("properties", name) == nil {
			r.fail(def.get("doc"), "the docstring describes %s, which is no attribute", name)
		}
	}
	if index := def.get("index_signature"); index.exists() {
		schema = r.withValues(schema, index, index.get("key_ty"), index.get("value_ty"))
		if index.get("value").exists() {
			r.fail(index, "an XRD has no default for the values of a map")
		}
	}
	for _, check := range def.list("checks") {
		schema = r.check(schema, check)
	}
	return r.decorated(schema, def)
}

func (r *reader) attribute(schema *document.Node, a tree, doc string) *document.Node {
	name := a.get("name").word()
	if a.sort() != "SchemaAttr" || strings.HasPrefix(name, "_") {
		r.fail(a, "the schema of an XRD can hold only public attributes, each with a type")
		return schema
	}
	field, isRequired := r.typeOf(a.get("ty")), !a.field("is_optional").Bool()
	if schema.Get("properties", name) != nil {
		r.fail(a, "%s is declared twice, here or in a parent", name)
	}
	if doc = cmp.Or(doc, commentAbove(a)); doc != "" {
		field = field.With(document.NewString(doc), "description")
	}
	if given := a.get("value"); given.exists() {
		if value := r.constant(given); value == nil {
			r.fail(given, "the default of %s must be a literal, or a variable that holds one", name)
		} else if value.Type() != document.Null {
			field, isRequired = field.With(value, "default"), false
		}
	}
	if isRequired {
		schema = schema.With(document.NewArray(append(slices.Clip(schema.Get("required").Items()), document.NewString(name))...), "required")
	}
	return schema.With(r.decorated(field, a), "properties", name)
}

// decorated adds the keywords that @info gives, by name or as a map.
func (r *reader) decorated(schema *document.Node, t tree) *document.Node {
	for _, call := range t.list("decorators") {
		var maps []*document.Node
		for _, arg := range call.list("args") {
			maps = append(maps, r.constant(arg))
		}
		for _, keyword := range call.list("keywords") {
			if value := r.constant(keyword.get("value")); value == nil {
				maps = append(maps, nil)
			} else {
				maps = append(maps, document.NewObject(value.As(keyword.get("arg").dotted())))
			}
		}
		if call.get("func").dotted() != "info" || slices.ContainsFunc(maps, func(m *document.Node) bool { return m.Type() != document.Object }) {
			r.fail(call, "the only decorator for an XRD is @info, with OpenAPI keywords as literals")
			continue
		}
		for _, keywords := range maps {
			schema = r.set(call, schema, nil, keywords.Fields()...)
		}
	}
	return schema
}

func (r *reader) typeOf(t tree) *document.Node {
	switch t.sort() {
	case "Basic":
		return typed(basicTypes[t.field("value").Text()])
	case "Any", "": // The type of a list's or a map's values may be left out.
		return document.NewObject(anyValue)
	case "Named":
		return r.named(t, t.names("value"))
	case "List":
		return typed("array", r.typeOf(t.get("value", "inner_type")).As("items"))
	case "Dict":
		return r.withValues(typed("object"), t, t.get("value", "key_type"), t.get("value", "value_type"))
	case "Union":
		return r.union(t)
	case "Literal":
		value := t.field("value", "value")
		if value.Get("suffix").Type() == document.Null {
			return typed(basicTypes[t.field("value", "type").Text()], document.NewArray(cmp.Or(value.Get("value"), value)).As("enum"))
		}
	}
	return r.fail(t, "an XRD has no such type")
}

func (r *reader) named(at tree, names []string) *document.Node {
	def := r.lookup(at.file, names)
	if def.sort() != "Schema" && def.sort() != "TypeAlias" {
		return r.fail(at, "an XRD has no type for %s", strings.Join(names, "."))
	}
	return r.definition(def)
}

// withValues lets an object have keys of the user's choosing.
func (r *reader) withValues(schema *document.Node, at, key, value tree) *document.Node {
	if key.exists() && key.sort() != "Any" && !document.Equal(r.typeOf(key), typed("string")) {
		r.fail(key, "the keys of a map in an XRD must be str")
	}
	if !value.exists() || value.sort() == "Any" {
		return r.set(at, schema, nil, anyValue)
	}
	if schema.Get("properties") != nil {
		r.fail(at, "in an XRD, the keys beside a schema's attributes can only have the type any")
	}
	return r.set(at, schema, nil, r.typeOf(value).As("additionalProperties"))
}

func (r *reader) union(t tree) *document.Node {
	var (
		types  []string
		values []*document.Node
		plain  int
	)
	members := t.list("value", "type_elements")
	for _, member := range members {
		schema := r.typeOf(member)
		types, values = append(types, schema.Get("type").Text()), append(values, schema.Get("enum").Items()...)
		if schema.Get("enum") == nil {
			plain++
		}
	}
	switch all := strings.Join(slices.Compact(slices.Sorted(slices.Values(types))), " "); {
	case plain == 0 && !strings.Contains(all, " "):
		return typed(all, document.NewArray(values...).As("enum"))
	case plain == 0 && all == "integer number":
		return typed("number", document.NewArray(values...).As("enum"))
	case plain == len(members) && all == "integer number":
		return typed("number")
	case plain == len(members) && all == "integer string":
		return document.NewObject(document.NewBool(true).As("x-kubernetes-int-or-string"))
	}
	return r.fail(t, "a union in an XRD must be of literals of one type, or be int | str or int | float")
}
