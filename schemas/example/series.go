package example

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

const (
	// maxBound is the longest list or map, and a sixty-fourth of the longest text, that is tried for being at its bound.
	maxBound = 64
	// maxValues is how many values an object gets before the rest are as small as can be.
	maxValues = 5000
	// maxMisses is how many draws in a row may give nothing new before a series ends.
	maxMisses = 50
)

// A tally counts how often each alternative of a value was taken, and likewise of the values inside.
type tally struct {
	taken []int
	// absent and present count for an optional field.
	absent, present int
	inner           map[string]*tally
}

func (t *tally) of(key string) *tally {
	if t.inner[key] == nil {
		if t.inner == nil {
			t.inner = map[string]*tally{}
		}
		t.inner[key] = &tally{}
	}
	return t.inner[key]
}

// isOpen reports whether an alternative at or below the value is still untried.
func (t *tally) isOpen() bool {
	for _, inner := range t.inner {
		if inner.isOpen() || inner.present > 0 && inner.absent == 0 {
			return true
		}
	}
	return slices.Contains(t.taken, 0)
}

// A style says which fields a draw sets.
type style int

const (
	bare  style = iota // Only the required ones.
	full               // All.
	mixed              // Those that were least tried, and so for their values.
)

// A drawing is one value in the making.
type drawing struct {
	*Maker
	style style
	// plain returns a text for a field that takes any.
	plain  func(field string) string
	values int
	// texts keeps the items of a list apart.
	texts map[*tally][]string
}

// Full returns a value with every field, and one item in each list. Plain names the text of a field that takes any.
func (m *Maker) Full(s *schemas.Schema, plain func(field string) string) *document.Node {
	return (&drawing{Maker: m, style: full, plain: plain, texts: map[*tally][]string{}}).value(s, "", &tally{})
}

// Series yields valid objects that are like one but for their spec, which is drawn from a schema. The first has only what is
// required, and the second every field. The next have each optional field or lack it, and try each enum value and each bound,
// in as few objects as they can. No two are equal, and the series ends when it finds no more.
func (m *Maker) Series(ctx context.Context, like *document.Node, spec *schemas.Schema) iter.Seq[*document.Node] {
	return func(yield func(*document.Node) bool) {
		root, seen := &tally{}, map[string]bool{}
		for round, misses := 0, 0; misses < maxMisses && ctx.Err() == nil; round++ {
			d := &drawing{Maker: m, style: min(style(round), mixed), texts: map[*tally][]string{}}
			count := 0
			d.plain = func(string) string { count++; return "a" + strconv.Itoa(count) }
			object := m.repair(ctx, like.With(d.value(spec, "", root), "spec"), document.Route{}.Field("spec"), nil, maxRepairs)
			if misses++; object == nil || seen[object.String()] {
				continue
			}
			if misses, seen[object.String()] = 0, true; !yield(object) {
				return
			}
		}
	}
}

// choose returns one of n alternatives. The first is the plainest.
func (d *drawing) choose(t *tally, n int) (choice int) {
	if t.taken == nil {
		t.taken = make([]int, n)
	}
	if d.style == mixed && d.values < maxValues {
		order := d.random.Perm(n)
		choice = order[0]
		if i := slices.IndexFunc(order, func(i int) bool { return t.taken[i] == 0 }); i >= 0 {
			choice = order[i]
		}
	}
	t.taken[choice]++
	return choice
}

func (d *drawing) includes(t *tally) bool {
	isPresent := d.style == full
	if d.style == mixed {
		isPresent = t.absent > 0 && (t.isOpen() || d.random.IntN(2) == 0)
	}
	if isPresent && d.values < maxValues {
		t.present++
		return true
	}
	t.absent++
	return false
}

func (d *drawing) value(s *schemas.Schema, field string, t *tally) *document.Node {
	d.values++
	if s.Nullable && s.Type != schemas.Untyped && d.choose(t.of("\x00null"), 2) == 1 {
		return document.NewNull()
	}
	switch s = s.Resolved(); {
	case len(s.Enum) > 0:
		return document.From(s.Enum[d.choose(t, len(s.Enum))])
	case s.Type == schemas.Boolean:
		return document.NewBool(d.choose(t, 2) == 0)
	case s.Type == schemas.Integer || s.Type == schemas.Number:
		numbers := bounds(s.Minimum, s.Maximum, 1, 2)
		return nearest(s, numbers[d.choose(t, len(numbers))], s.Type == schemas.Integer)
	case s.Type == schemas.String:
		return document.NewString(d.distinctText(s, field, t))
	case s.Type == schemas.Array:
		items := make([]*document.Node, affordable(d.count(s.MinItems, s.MaxItems, t), s.Items))
		for i := range items {
			items[i] = d.value(cmp.Or(s.Items, anything), field, t.of(""))
		}
		return document.NewArray(items...)
	case s.Type == schemas.Object && !s.EmbeddedResource:
		return d.fields(s, t)
	default:
		return d.Value(s, Hints{})
	}
}

// bounds returns some usual numbers, and then the bounds that are given.
func bounds[T int64 | float64](least, most *T, usual ...T) []T {
	for _, bound := range []*T{least, most} {
		if bound != nil && !slices.Contains(usual, *bound) {
			usual = append(usual, *bound)
		}
	}
	return usual
}

func (d *drawing) count(least, most *int64, t *tally) int64 {
	least = cmp.Or(least, new(int64))
	sizes := slices.DeleteFunc(bounds(least, most, max(*least, 1), 2), func(n int64) bool {
		return n < *least || most != nil && n > *most || n > max(*least, maxBound)
	})
	if len(sizes) == 0 || d.values > maxValues {
		return *least
	}
	return sizes[d.choose(t, len(sizes))]
}

func (d *drawing) fields(s *schemas.Schema, t *tally) *document.Node {
	var fields []*document.Node
	required := d.required(s, Hints{Varied: d.style == mixed}, nil)
	for _, p := range s.Properties {
		if slices.Contains(required, p.Name) || d.includes(t.of(p.Name)) {
			fields = append(fields, d.value(p.Schema, p.Name, t.of(p.Name)).As(p.Name))
		}
	}
	if s.AdditionalProperties != nil {
		for i := range affordable(d.count(s.MinProperties, s.MaxProperties, t), s.AdditionalProperties) {
			key := "key" + strconv.Itoa(i+1)
			fields = append(fields, d.value(s.AdditionalProperties, key, t.of("")).As(key))
		}
	}
	return document.NewObject(fields...)
}

// distinctText tries for a text that the same field has not had in another item.
func (d *drawing) distinctText(s *schemas.Schema, field string, t *tally) (text string) {
	if text, ok := Formats[strings.ReplaceAll(s.Format, "-", "")]; ok {
		return text
	}
	query := QueryOf(s)
	lengths := slices.DeleteFunc(bounds(s.MinLength, s.MaxLength, -1), func(n int64) bool { return n > maxBound*maxBound })
	if length := int(lengths[d.choose(t, len(lengths))]); length >= 0 {
		// A pattern may allow no text of that length.
		if exact := (TextQuery{Match: s.Pattern, Least: length, Most: length}); exact.Fits(d.search(exact, Hints{})) {
			query = exact
		}
	}
	text = d.plain(field)
	for try := 0; try < maxMisses && (!query.Fits(text) || slices.Contains(d.texts[t], text)); try++ {
		text = d.search(query, Hints{Varied: try > 0})
	}
	d.texts[t] = append(d.texts[t], text)
	return text
}
