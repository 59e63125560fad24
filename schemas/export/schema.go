package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
)

// maxCopies bounds how often a definition is written out in one kind, since
// definitions that refer to each other can be reached in very many ways.
const maxCopies = 64

// A place is a field, the same field without the user's augments, and the
// values that the objects at hand have there. Either field may be nil.
type place struct {
	field, shipped *augment.Field
	samples        []any
}

func (p place) property(name string) place {
	below := place{field: p.field.Property(name), shipped: p.shipped.Property(name)}
	for _, sample := range p.samples {
		if fields, ok := sample.(object); ok && fields[name] != nil {
			below.samples = append(below.samples, fields[name])
		}
	}
	return below
}

func (p place) items() place {
	below := place{field: p.field.Items(), shipped: p.shipped.Items()}
	for _, sample := range p.samples {
		items, _ := sample.([]any)
		below.samples = append(below.samples, items...)
	}
	return below
}

// values returns the place of a map's values, with the samples of every key.
func (p place) values() place {
	below := place{field: p.field.Values(), shipped: p.shipped.Values()}
	for _, sample := range p.samples {
		fields, _ := sample.(object)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			below.samples = append(below.samples, fields[key])
		}
	}
	return below
}

type writer struct {
	opts           Options
	marks, shipped *augment.Set
	definitions    object
	open           map[*schemas.Definition]bool
	copies         map[*schemas.Definition]int
	err            error
}

// field writes a place. Its schema is the field's, or else the declared one.
func (w *writer) field(p place, declared *schemas.Schema) object {
	s := cmp.Or(declared, &schemas.Schema{})
	if declared == nil && p.field != nil {
		s = p.field.Schema
	}
	out := w.shape(p, s)
	writeMarks(out, p)
	return out
}

func (w *writer) shape(p place, s *schemas.Schema) object {
	out := w.keywords(s)
	if def := s.Ref; def != nil {
		// Samples end, so following them cannot go on for ever.
		if len(p.samples) == 0 && (w.open[def] || w.copies[def] >= maxCopies) {
			out["$ref"] = w.shared(def)
			return out
		}
		was := w.open[def]
		w.open[def] = true
		w.copies[def]++
		body := w.shape(p, def.Schema)
		w.open[def] = was
		maps.Copy(body, out)
		return body
	}
	properties := object{}
	for _, property := range s.Properties {
		properties[property.Name] = w.field(p.property(property.Name), property.Schema)
	}
	if s.AdditionalProperties != nil {
		out["additionalProperties"] = w.field(p.values(), s.AdditionalProperties)
	}
	if s.Items != nil {
		out["items"] = w.field(p.items(), s.Items)
	}
	for _, sample := range p.samples {
		switch sample := sample.(type) {
		case object:
			w.undeclared(p, s, sample, properties)
		case []any:
			if out["items"] == nil && p.field != nil {
				out["type"], out["items"] = schemas.Array, w.field(p.items(), nil)
			}
		}
	}
	if len(properties) > 0 {
		out["properties"] = properties
		if len(s.Properties) == 0 && s.AdditionalProperties == nil {
			out["x-kubernetes-preserve-unknown-fields"] = true // It is still free-form.
		}
	}
	for keyword, branches := range map[string][]*schemas.Schema{"allOf": s.AllOf, "anyOf": s.AnyOf, "oneOf": s.OneOf} {
		for _, branch := range branches {
			written, _ := out[keyword].([]object)
			out[keyword] = append(written, w.branch(branch))
		}
	}
	if s.Not != nil {
		out["not"] = w.branch(s.Not)
	}
	return out
}

// branch writes a constraint, which has no marks and so needs no copies.
func (w *writer) branch(s *schemas.Schema) object {
	open, copies := w.open, w.copies
	defer func() { w.open, w.copies = open, copies }()
	w.open, w.copies = map[*schemas.Definition]bool{}, map[*schemas.Definition]int{}
	markReferred(s, w.open)
	return w.shape(place{}, s)
}

// undeclared adds the fields of a sample that only an augment knows.
func (w *writer) undeclared(p place, s *schemas.Schema, sample, properties object) {
	for _, name := range slices.Sorted(maps.Keys(sample)) {
		if properties[name] != nil {
			continue
		}
		below := p.property(name)
		if below.field == nil {
			continue
		}
		if values := p.field.Values(); s.AdditionalProperties != nil && values != nil && values.Marks.String() == below.field.Marks.String() {
			continue
		}
		properties[name] = w.field(below, nil)
	}
}

// shared writes a definition once, with the marks that hold wherever it is used.
func (w *writer) shared(def *schemas.Definition) string {
	name := w.opts.Prefix + def.Name
	if w.definitions[name] == nil {
		w.definitions[name] = object{}
		open, copies := w.open, w.copies
		w.open, w.copies = map[*schemas.Definition]bool{}, map[*schemas.Definition]int{}
		markReferred(def.Schema, w.open)
		w.definitions[name] = w.field(place{field: w.marks.Definition(def), shipped: w.shipped.Definition(def)}, def.Schema)
		w.open, w.copies = open, copies
	}
	return pointer(name)
}

// markReferred adds the definitions that s refers to directly.
func markReferred(s *schemas.Schema, into map[*schemas.Definition]bool) {
	if s == nil {
		return
	}
	if s.Ref != nil {
		into[s.Ref] = true
	}
	for _, property := range s.Properties {
		markReferred(property.Schema, into)
	}
	for _, below := range slices.Concat([]*schemas.Schema{s.Items, s.AdditionalProperties, s.Not}, s.AllOf, s.AnyOf, s.OneOf) {
		markReferred(below, into)
	}
}

// keywords returns what s says of the value itself.
func (w *writer) keywords(s *schemas.Schema) object {
	flat := *s
	flat.Properties, flat.Items, flat.AdditionalProperties = nil, nil, nil
	flat.AllOf, flat.AnyOf, flat.OneOf, flat.Not = nil, nil, nil, nil
	flat.Extensions, flat.MayRepeat, flat.Description = nil, false, ""
	out := object{}
	data, err := json.Marshal(flat)
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		err = decoder.Decode(&out)
	}
	w.err = cmp.Or(w.err, err)
	maps.Copy(out, s.Extensions)
	return out
}
