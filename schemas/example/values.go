package example

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

// anything is the schema of what has none.
var anything = &schemas.Schema{PreserveUnknownFields: true, Nullable: true}

// Inner returns the schema that a step leads to, which takes anything if there is none.
func Inner(s *schemas.Schema, step document.Step) *schemas.Schema {
	if s = s.Resolved(); step.Index >= 0 {
		return cmp.Or(s.Items, anything)
	}
	return cmp.Or(s.Property(step.Key), s.AdditionalProperties, anything)
}

// Value draws a value that is likely to fit a schema.
func (m *Maker) Value(s *schemas.Schema, hints Hints) *document.Node { return m.draw(s, hints, nil) }

// draw is [Maker.Value] for a value that has a route.
func (m *Maker) draw(s *schemas.Schema, h Hints, route document.Route) *document.Node {
	s = s.Resolved()
	typ := s.Type
	switch {
	case len(route) > 0 && route[0].Index >= 0:
		typ = schemas.Array
	case len(route) > 0:
		typ = schemas.Object
	case len(s.Enum) > 0:
		named := slices.DeleteFunc(slices.Clone(s.Enum), func(v schemas.Value) bool { return !slices.Contains(h.Texts, document.From(v).Text()) })
		if len(named) > 0 && m.chance(h, 2) {
			return document.From(pick(m, h, named))
		}
		return document.From(pick(m, h, s.Enum))
	case s.IntOrString:
		typ = pick(m, h, []schemas.Type{schemas.Integer, schemas.String})
	case typ == schemas.Untyped:
		typ = pick(m, h, []schemas.Type{schemas.Object, schemas.String, schemas.Integer, schemas.Number, schemas.Boolean, schemas.Array})
	}
	switch typ {
	case schemas.Boolean:
		return document.NewBool(pick(m, h, []bool{true, false}))
	case schemas.Integer, schemas.Number:
		return m.number(s, h, typ == schemas.Integer)
	case schemas.Array:
		return m.list(s, h, route, m.size(s.MinItems, s.MaxItems, h))
	case schemas.Object:
		return m.object(s, h, route)
	default:
		return document.NewString(m.text(s, h))
	}
}

// pick takes the first unless the hints ask for variety.
func pick[T any](m *Maker, h Hints, choices []T) T {
	if !h.Varied {
		return choices[0]
	}
	return choices[m.random.IntN(len(choices))]
}

func (m *Maker) chance(h Hints, oneIn int) bool { return h.Varied && m.random.IntN(oneIn) == 0 }

// near returns one of the hints' numbers, or a neighbour.
func (m *Maker) near(h Hints) float64 { return pick(m, h, h.Numbers) + float64(m.random.IntN(3)-1) }

func (m *Maker) number(s *schemas.Schema, h Hints, isWhole bool) *document.Node {
	value := 1.0
	switch {
	case len(h.Numbers) > 0 && m.chance(h, 2):
		value = m.near(h)
	case h.Varied:
		value = pick(m, h, []float64{1, 2, 0, -1, 1.5, 1000, float64(m.random.IntN(1000))})
	}
	return nearest(s, value, isWhole)
}

// nearest returns a number that fits a schema, as close to a value as it can.
func nearest(s *schemas.Schema, value float64, isWhole bool) *document.Node {
	step := 0.5
	if s.MultipleOf != nil && *s.MultipleOf > 0 {
		step = *s.MultipleOf
	} else if isWhole {
		step = 1
	}
	steps := math.Ceil(value / step)
	if s.Minimum != nil {
		if steps = max(steps, math.Ceil(*s.Minimum/step)); s.ExclusiveMinimum && steps*step == *s.Minimum {
			steps++
		}
	}
	if s.Maximum != nil {
		if steps = min(steps, math.Floor(*s.Maximum/step)); s.ExclusiveMaximum && steps*step == *s.Maximum {
			steps--
		}
	}
	// A narrow range has no such step in it.
	if value = steps * step; s.Minimum != nil && s.Maximum != nil && (value < *s.Minimum || value == *s.Minimum && s.ExclusiveMinimum) {
		value = (*s.Minimum + *s.Maximum) / 2
	}
	return Number(value)
}

// Number returns a whole number as an integer.
func Number(value float64) *document.Node { return document.From(document.NewFloat(value).Value()) }

func (m *Maker) size(least, most *int64, h Hints) int {
	size := int64(pick(m, h, []int{1, 1, 2, 2, 0, 3}))
	if len(h.Numbers) > 0 && m.chance(h, 6) {
		size = int64(min(max(m.near(h), 0), 130))
	}
	return int(min(max(size, *cmp.Or(least, new(int64))), *cmp.Or(most, new(int64(MaxSize))), MaxSize))
}

// List returns a list of a size, whose items differ where the schema asks for that.
func (m *Maker) List(s *schemas.Schema, size int, hints Hints) *document.Node {
	return m.list(s.Resolved(), hints, nil, size)
}

func (m *Maker) list(s *schemas.Schema, h Hints, route document.Route, size int) *document.Node {
	var items []*document.Node
	itemSchema, seen := cmp.Or(s.Items, anything), map[string]bool{}
	if size = affordable(int64(size), itemSchema); len(route) > 0 {
		size, route = max(size, 1), route[1:]
	}
	mustDiffer := s.UniqueItems || s.ListType == schemas.ListSet || s.ListType == schemas.ListMap
	for misses := 0; len(items) < size; {
		item := m.draw(itemSchema, h, route)
		// Rules about repeats are met, or broken, by an item that is nearly another.
		if len(items) > 0 && !mustDiffer && m.chance(h, 3) {
			if item = items[0]; len(item.Fields()) > 0 && m.chance(h, 2) {
				key := pick(m, h, item.Fields()).Key()
				item = item.With(m.draw(Inner(itemSchema, document.Step{Key: key, Index: -1}), h, nil), key)
			}
		}
		identity := item.String()
		if len(s.ListMapKeys) > 0 {
			identity = document.ArrayOf(s.ListMapKeys, func(key string) *document.Node { return item.Get(key) }).String()
		}
		if mustDiffer && seen[identity] && misses < 20+4*size {
			misses, h.Varied = misses+1, true
			continue
		}
		items, seen[identity], route = append(items, item), true, nil
	}
	return document.NewArray(items...)
}

func (m *Maker) object(s *schemas.Schema, h Hints, route document.Route) *document.Node {
	object := document.NewObject()
	set := func(name string, rest document.Route) {
		if object.Get(name) == nil {
			object = object.With(m.draw(Inner(s, document.Step{Key: name, Index: -1}), h, rest), name)
		}
	}
	if s.EmbeddedResource {
		object = object.With(document.NewString("example.org/v1"), "apiVersion").With(document.NewString("Example"), "kind")
	}
	if len(route) > 0 {
		set(route[0].Key, route[1:])
	}
	for _, name := range m.required(s, h, object) {
		set(name, nil)
	}
	oneIn := 2 + m.random.IntN(3)
	for _, p := range s.Properties {
		if slices.Contains(h.Names, p.Name) && m.chance(h, oneIn) {
			set(p.Name, nil)
		}
	}
	// By the convention for unions, an enum names the one member that is set.
	for _, p := range s.Properties {
		for _, tag := range p.Schema.Enum {
			member := slices.IndexFunc(s.Properties, func(q schemas.Property) bool { return strings.EqualFold(q.Name, document.From(tag).Text()) })
			switch isFree := len(route) == 0 || route[0].Key != p.Name; {
			case member < 0 || len(s.Rules) == 0 || m.chance(h, 8):
			case object.Get(s.Properties[member].Name) != nil && isFree:
				object = object.With(document.From(tag), p.Name)
			case document.Equal(object.Get(p.Name), document.From(tag)) && (!isFree || len(route) == 0):
				set(s.Properties[member].Name, nil)
			}
		}
	}
	size := int(*cmp.Or(s.MinProperties, new(int64)))
	if s.AdditionalProperties != nil && len(route) == 0 {
		if size = m.size(s.MinProperties, s.MaxProperties, h); size > 0 && len(h.Texts) > 0 && m.chance(h, 3) {
			set(pick(m, h, h.Texts), nil)
		}
	}
	return m.Fill(s, object, size)
}

// required returns the fields that an object needs, those of one of its alternatives too.
func (m *Maker) required(s *schemas.Schema, h Hints, given *document.Node) []string {
	names := slices.Clone(s.Required)
	for _, part := range s.AllOf {
		names = append(names, m.required(part, h, given)...)
	}
	for _, choices := range [][]*schemas.Schema{s.OneOf, s.AnyOf} {
		fits := slices.IndexFunc(choices, func(c *schemas.Schema) bool {
			return slices.ContainsFunc(c.Required, func(name string) bool { return given.Get(name) != nil })
		})
		if fits >= 0 {
			names = append(names, m.required(choices[fits], h, given)...)
		} else if len(choices) > 0 {
			names = append(names, m.required(pick(m, h, choices), h, given)...)
		}
	}
	return names
}

// Fill adds fields to an object until it has some number, as far as its schema has any.
func (m *Maker) Fill(s *schemas.Schema, object *document.Node, size int) *document.Node {
	fields, names := slices.Clone(object.Fields()), s.PropertyNames()
	if s.AdditionalProperties != nil || s.PreserveUnknownFields {
		for i := range affordable(int64(size), s.AdditionalProperties) {
			names = append(names, "key"+strconv.Itoa(i+1))
		}
	}
	for _, name := range names {
		if len(fields) < size && object.Get(name) == nil {
			fields = append(fields, m.draw(Inner(s, document.Step{Key: name, Index: -1}), Hints{}, nil).As(name))
		}
	}
	return document.NewObject(fields...)
}

// Formats has a text of each format that the server checks, by its name without hyphens.
var Formats = map[string]string{
	"date": "2030-01-31", "datetime": "2030-01-31T08:00:00Z", "duration": "5m", "byte": "dGV4dA==", "uri": "https://example.org/", "email": "me@example.org",
	"hostname": "www.example.org", "ipv4": "203.0.113.7", "ipv6": "2001:db8::7", "cidr": "203.0.113.0/24", "mac": "00:00:5e:00:53:07",
	"uuid": "00000000-0000-1000-8000-000000000000", "uuid3": "00000000-0000-3000-8000-000000000000", "uuid4": "00000000-0000-4000-8000-000000000000",
	"uuid5": "00000000-0000-5000-8000-000000000000", "bsonobjectid": "000000000000000000000000", "isbn": "0000000000", "isbn10": "0000000000",
	"isbn13": "0000000000000", "creditcard": "4242424242424242", "ssn": "000-00-0000", "hexcolor": "#000000", "rgbcolor": "rgb(0,0,0)",
	"k8sshortname": "a", "k8slongname": "a.b",
}

// oddTexts are what rules about names, addresses, amounts and times tend to tell apart.
var oddTexts = []string{"", "A", "a b", "a.b", "a/b", "*", "*.example.org", "/", "-", "0", "1s", "90m", "1Gi", "203.0.113.7", "203.0.113.0/24", "https://example.org/"}

func (m *Maker) text(s *schemas.Schema, h Hints) string {
	if text, ok := Formats[strings.ReplaceAll(s.Format, "-", "")]; ok {
		return text
	}
	query, text := QueryOf(s), "a"
	switch {
	case len(h.Patterns) > 0 && m.chance(h, 3):
		asked := query
		asked.Match = pick(m, h, h.Patterns)
		text = m.search(asked, h)
	case len(h.Texts) > 0 && m.chance(h, 2):
		text = pick(m, h, []string{"", "", "a"}) + pick(m, h, h.Texts) + pick(m, h, []string{"", "", "a"})
	case len(h.Numbers) > 0 && m.chance(h, 4):
		text = strings.Repeat("a", int(min(max(m.near(h), 0), MaxSize)))
	case m.chance(h, 4):
		text = pick(m, h, oddTexts)
	case m.chance(h, 3):
	case h.Varied:
		text += strconv.Itoa(m.random.IntN(1000))
	}
	if query.Fits(text) {
		return text
	}
	return m.search(query, h)
}

// search is slow, so a few answers serve for all.
func (m *Maker) search(query TextQuery, h Hints) string {
	if known := m.texts[query]; len(known) == 0 || h.Varied && len(known) < 32 && m.random.IntN(len(known)) < 8 {
		search := query
		if len(known) > 0 {
			search.Seed, search.Least = m.random.Uint64(), min(query.Least+m.random.IntN(4), query.Most)
		}
		text, _ := search.Find()
		if text == "" && query.Least == 0 {
			search.Least = 1
			text, _ = search.Find()
		}
		m.texts[query] = append(known, text)
	}
	return pick(m, h, m.texts[query])
}
