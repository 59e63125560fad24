package compat

import (
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/example"
)

// keywords has a function for each family of them that a site can have beside its type, its default and its children.
var keywords = []func(site){
	site.enum, site.bounds, site.multiples, site.lengths, site.pattern, site.format, site.sizes, site.listKeys, site.required, site.openness, site.junctors, site.rules,
}

// draws is how many values are tried where none is known to show a change.
const draws = 30

type candidates = func(*example.Maker) iter.Seq[*document.Node]

func given(values ...*document.Node) candidates {
	return func(*example.Maker) iter.Seq[*document.Node] { return slices.Values(values) }
}

// repeated yields what one gives plainly, and then with some hints.
func repeated(times int, hints example.Hints, one func(*example.Maker, example.Hints) *document.Node) candidates {
	return func(m *example.Maker) iter.Seq[*document.Node] {
		return func(yield func(*document.Node) bool) {
			for i, more := 0, yield(one(m, example.Hints{})); more && i < times; i++ {
				more = yield(one(m, hints))
			}
		}
	}
}

func drawn(s *schemas.Schema) candidates {
	return repeated(draws, example.HintsOf(s.Rules...), func(m *example.Maker, h example.Hints) *document.Node { return m.Value(s, h) })
}

// reshaped yields values of the old schema after a change.
func (s site) reshaped(change func(*example.Maker, *document.Node) *document.Node) candidates {
	return repeated(draws, example.HintsOf(s.old.Rules...), func(m *example.Maker, h example.Hints) *document.Node { return change(m, m.Value(s.old, h)) })
}

// scalar notes a change that refuses some scalars, of which those in the old enum are all that there can be.
func (s site) scalar(refuses func(*document.Node) bool, tries []*document.Node, format string, args ...any) {
	if len(s.old.Enum) > 0 {
		tries = document.ArrayOf(s.old.Enum, document.From).Items()
	}
	if tries = slices.DeleteFunc(tries, func(v *document.Node) bool { return !refuses(v) }); len(tries) > 0 || len(s.old.Enum) == 0 {
		s.suspect(given(tries...), format, args...)
	}
}

func (s site) defaults() {
	was, is := document.From(s.old.Default), document.From(s.now.Default)
	switch {
	case document.Equal(was, is):
	case s.old.Default == nil:
		s.suspect(nil, "now has the default %s", is).Code = diag.SchemaChanged
	case s.now.Default == nil:
		s.suspect(nil, "no longer has the default %s", was).Code = diag.SchemaChanged
	default:
		s.suspect(nil, "has the default %s, where it had %s", is, was).Code = diag.SchemaChanged
	}
}

// types reports whether the two have a type in common, so that the other keywords can be compared.
func (s site) types() bool {
	was, is := typesOf(s.old), typesOf(s.now)
	takes := func(name string) bool {
		return len(is) == 0 || slices.Contains(is, name) || name == string(schemas.Integer) && slices.Contains(is, string(schemas.Number))
	}
	// The server drops a null from an object, so only elsewhere is one refused.
	if s.old.Nullable && !s.now.Nullable && len(was) > 0 {
		s.suspect(given(document.NewNull()), "no longer takes null").needsProof = true
	}
	if len(is) == 0 || len(was) > 0 && !slices.ContainsFunc(was, func(name string) bool { return !takes(name) }) {
		return true
	}
	s.suspect(drawn(s.old), "changed from %s to %s", cmp.Or(strings.Join(was, " or "), "any type"), strings.Join(is, " or "))
	return slices.ContainsFunc(was, takes)
}

// typesOf returns no name for a value of any type.
func typesOf(s *schemas.Schema) (names []string) {
	if s.IntOrString {
		return []string{string(schemas.Integer), string(schemas.String)}
	}
	if s.Type != schemas.Untyped {
		return []string{string(s.Type)}
	}
	for _, branch := range slices.Concat(s.AnyOf, s.OneOf) {
		if branch.Resolved().Type == schemas.Untyped {
			return nil
		}
		names = append(names, string(branch.Resolved().Type))
	}
	return names
}

func (s site) may(types ...schemas.Type) bool {
	was := typesOf(s.old)
	return len(was) == 0 || slices.ContainsFunc(types, func(t schemas.Type) bool { return slices.Contains(was, string(t)) })
}

// allValues returns those that the old schema may take, or nil if they are many.
func (s site) allValues() (all []*document.Node) {
	switch old := s.old; {
	case len(old.Enum) > 0:
		return document.ArrayOf(old.Enum, document.From).Items()
	case old.Type == schemas.Boolean:
		return []*document.Node{document.NewBool(true), document.NewBool(false)}
	case old.Type == schemas.Integer && old.Minimum != nil && old.Maximum != nil && *old.Maximum-*old.Minimum < draws:
		for i := range draws {
			v := math.Ceil(*old.Minimum) + float64(i)
			if (v > *old.Minimum || !old.ExclusiveMinimum) && (v < *old.Maximum || v == *old.Maximum && !old.ExclusiveMaximum) {
				all = append(all, example.Number(v))
			}
		}
	}
	return all
}

func (s site) enum() {
	kept := document.ArrayOf(s.now.Enum, document.From)
	list := func(values []*document.Node) string {
		return strings.Trim(strings.ReplaceAll(document.NewArray(values...).String(), `","`, `", "`), "[]")
	}
	all := s.allValues()
	lost := slices.DeleteFunc(slices.Clone(all), func(v *document.Node) bool {
		return slices.ContainsFunc(kept.Items(), func(other *document.Node) bool { return document.Equal(v, other) })
	})
	switch {
	case len(s.now.Enum) == 0:
	case all != nil && len(lost) == 0:
	case len(s.old.Enum) == 0 && s.old.Type == schemas.String && s.old.Format == "":
		query := example.QueryOf(s.old)
		var choices []string
		for _, v := range kept.Items() {
			choices = append(choices, regexp.QuoteMeta(v.Text()))
		}
		query.Miss = "^(" + strings.Join(choices, "|") + ")$"
		s.texts(query, "now takes only %s", list(kept.Items()))
	case len(s.old.Enum) == 0 && all != nil:
		s.suspect(given(lost...), "now takes only %s", list(kept.Items()))
	case len(s.old.Enum) == 0:
		s.suspect(drawn(s.old), "now takes only %s", list(kept.Items()))
	case len(lost) > 0:
		s.suspect(given(lost...), "no longer takes %s", list(lost))
	}
}

func numberOf(v *document.Node) (float64, bool) {
	if i, ok := v.Int(); ok {
		return float64(i), true
	}
	return v.Float()
}

func text(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

func (s site) bounds() {
	// Upper bounds are lower ones of the negated values.
	compare := func(sign float64, was, is *float64, wasOpen, isOpen bool, closed, open string) {
		if is == nil || !s.may(schemas.Integer, schemas.Number) || len(s.old.Rules) > 0 && s.wasAlwaysMet(boundRule(sign, *is, isOpen)) {
			return
		}
		refuses := func(v float64) bool { return sign*v < sign**is || isOpen && v == *is }
		tries := []float64{*is, math.Floor(sign**is) * sign, (math.Ceil(sign**is) - 1) * sign}
		if step := s.old.MultipleOf; step != nil {
			tries = append(tries, (math.Ceil(sign**is / *step)-1)**step*sign)
		}
		if was != nil {
			least := *was
			if !s.may(schemas.Number) {
				if least = math.Ceil(sign**was) * sign; wasOpen && least == *was {
					least += sign
				}
			} else if wasOpen {
				least = math.Nextafter(least, sign*math.Inf(1))
			}
			if tries = append(tries, least, (*was+*is)/2); !refuses(least) {
				return
			}
		}
		s.scalar(func(v *document.Node) bool {
			number, ok := numberOf(v)
			return ok && refuses(number)
		}, document.ArrayOf(tries, example.Number).Items(), "must now be %s %s", map[bool]string{false: closed, true: open}[isOpen], text(*is))
	}
	compare(1, s.old.Minimum, s.now.Minimum, s.old.ExclusiveMinimum, s.now.ExclusiveMinimum, "at least", "more than")
	compare(-1, s.old.Maximum, s.now.Maximum, s.old.ExclusiveMaximum, s.now.ExclusiveMaximum, "at most", "less than")
}

func (s site) multiples() {
	was, is := s.old.MultipleOf, s.now.MultipleOf
	if was == nil && !s.may(schemas.Number) {
		was = new(1.0)
	}
	if is != nil && (was == nil || math.Abs(math.Remainder(*was, *is)) > 1e-9) {
		s.suspect(drawn(s.old), "must now be a multiple of %s", text(*is))
	}
}

// texts notes a change that refuses the texts of a query, unless there are none.
func (s site) texts(query example.TextQuery, format string, args ...any) {
	found, answer := query.Find()
	if answer == example.None || !s.may(schemas.String) {
		return
	}
	tries := []*document.Node{document.NewString(example.Formats[strings.ReplaceAll(s.old.Format, "-", "")])}
	// The shortest text may be empty, or break a rule.
	for seed := range uint64(3) {
		if answer == example.Found {
			other := query
			tries, other.Seed, other.Least = append(tries, document.NewString(found)), seed, len([]rune(found))+1
			found, answer = other.Find()
		}
	}
	s.scalar(func(v *document.Node) bool { return v.Type() == document.String && query.Fits(v.Text()) }, append(tries[1:], tries[0]), format, args...)
}

func (s site) lengths() {
	old, now := example.QueryOf(s.old), example.QueryOf(s.now)
	if short := old; now.Least > old.Least {
		short.Most = min(old.Most, now.Least-1)
		s.texts(short, "must now have at least %s", diag.Count(now.Least, "character"))
	}
	if long := old; now.Most < old.Most {
		long.Least = max(old.Least, now.Most+1)
		s.texts(long, "may now have at most %s", diag.Count(now.Most, "character"))
	}
}

func (s site) pattern() {
	if query := example.QueryOf(s.old); s.now.Pattern != "" && s.now.Pattern != s.old.Pattern {
		query.Miss = s.now.Pattern
		s.texts(query, "must now match %s", s.now.Pattern)
	}
}

// format needs proof, as the server passes over most formats.
func (s site) format() {
	if s.now.Format == "" || s.now.Format == s.old.Format {
		return
	}
	extremes := []*document.Node{document.NewString("?"), document.NewInt(math.MaxInt32 + 1), document.NewInt(math.MinInt32 - 1), document.NewFloat(1e39)}
	for _, name := range slices.Sorted(maps.Keys(example.Formats)) {
		extremes = append(extremes, document.NewString(example.Formats[name]))
	}
	s.suspect(func(m *example.Maker) iter.Seq[*document.Node] {
		return slices.Values(append(slices.Collect(drawn(s.old)(m)), extremes...))
	}, "must now have the format %s", s.now.Format).needsProof = true
}

func (s site) sizes() {
	compare := func(noun string, wasLeast, wasMost, isLeast, isMost *int64, ofSize func(int) candidates) {
		least, most := *cmp.Or(wasLeast, new(int64)), *cmp.Or(wasMost, new(int64(math.MaxInt64)))
		if noun == "field" {
			least = max(least, int64(len(s.old.Required)))
			if !takesAnyKey(s.old) {
				most = min(most, int64(len(s.old.Properties)))
			}
		}
		if isLeast != nil && *isLeast > least {
			s.suspect(ofSize(int(least)), "must now have at least %s", diag.Count(int(*isLeast), noun))
		}
		if isMost != nil && *isMost < most {
			s.suspect(ofSize(int(min(max(*isMost+1, least), example.MaxSize))), "may now have at most %s", diag.Count(int(*isMost), noun))
		} else if isMost != nil && noun == "field" && changesDefault(s.old, s.now, s.now.PropertyNames()) {
			s.suspect(ofSize(int(min(*isMost, example.MaxSize))), "can, with its new defaults, have more than %s", diag.Count(int(*isMost), noun)).needsProof = true
		}
	}
	compare("item", s.old.MinItems, s.old.MaxItems, s.now.MinItems, s.now.MaxItems, func(size int) candidates {
		return repeated(4, example.Hints{Varied: true}, func(m *example.Maker, h example.Hints) *document.Node { return m.List(s.old, size, h) })
	})
	compare("field", s.old.MinProperties, s.old.MaxProperties, s.now.MinProperties, s.now.MaxProperties, func(size int) candidates {
		return s.reshaped(func(m *example.Maker, v *document.Node) *document.Node {
			if v = m.Fill(s.old, v, size); len(s.old.Required) == 0 {
				return document.NewObject(v.Fields()[:min(size, len(v.Fields()))]...)
			}
			return v
		})
	})
}

func (s site) listKeys() {
	isUnique := func(l *schemas.Schema) bool {
		return !l.MayRepeat && (l.UniqueItems || l.ListType == schemas.ListSet || l.ListType == schemas.ListMap)
	}
	was, is := s.old.ListMapKeys, s.now.ListMapKeys
	keepsKeys := len(is) == 0 || len(was) > 0 && !slices.ContainsFunc(was, func(key string) bool { return !slices.Contains(is, key) })
	if !isUnique(s.now) || isUnique(s.old) && keepsKeys || s.old.MaxItems != nil && *s.old.MaxItems < 2 {
		return
	}
	// Two items agree in the new keys, and in little else.
	twins := repeated(draws, example.Hints{Varied: true, Names: slices.Concat(was, cmp.Or(s.old.Items, s.old).PropertyNames())}, func(m *example.Maker, h example.Hints) *document.Node {
		items := m.List(s.old, int(max(2, min(*cmp.Or(s.old.MinItems, new(int64)), example.MaxSize))), h).Items()
		for _, key := range is {
			items[1] = items[1].With(items[0].Get(key), key)
		}
		if len(is) == 0 {
			items[1] = items[0]
		}
		return document.NewArray(items...)
	})
	if len(is) == 0 {
		s.suspect(twins, "may no longer have an item twice").reachesInside = true
	} else {
		s.suspect(twins, "may no longer have two items with one %s", strings.Join(is, " and ")).reachesInside = true
	}
}

func mustSet(s *schemas.Schema, name string) bool {
	return s.Requires(name) && (s.Property(name) == nil || s.Property(name).Default == nil)
}

func (s site) required() {
	for _, name := range s.now.Required {
		// A default of the old schema does not help a manifest that leaves the field out.
		if mustSet(s.now, name) && !mustSet(s.old, name) && !s.isImplied(name) {
			without := s.reshaped(func(_ *example.Maker, v *document.Node) *document.Node { return v.With(nil, name) })
			s.field(name).suspect(without, "is now required").route = s.route
		}
	}
}

func (s site) openness() {
	if takesAnyKey(s.old) && !takesAnyKey(s.now) && s.now.Type == schemas.Object {
		inner := s.field(anyKey)
		inner.path = s.path
		inner.suspect(drawn(example.Inner(s.old, inner.route[len(s.route)])), "no longer takes fields that it does not declare")
	}
	if s.now.EmbeddedResource && !s.old.EmbeddedResource {
		s.suspect(drawn(s.old), "must now be a whole object, with an apiVersion and a kind").reachesInside = true
	}
}

func (s site) junctors() {
	texts := func(branches ...*schemas.Schema) (all []string) {
		for _, branch := range branches {
			data, _ := json.Marshal(branch) // It was decoded from such text.
			all = append(all, string(data))
		}
		return all
	}
	within := func(some, all []*schemas.Schema) bool {
		return !slices.ContainsFunc(texts(some...), func(text string) bool { return !slices.Contains(texts(all...), text) })
	}
	values := repeated(10*draws, example.Hints{Varied: true, Names: s.old.PropertyNames()}, func(m *example.Maker, h example.Hints) *document.Node { return m.Value(s.old, h) })
	// Those that only name types have been compared as types.
	isUnion := s.now.Type == schemas.Untyped && len(typesOf(s.now)) > 0
	for _, junctor := range []struct {
		name   string
		widens bool
	}{
		{"allOf", s.now.IntOrString || within(s.now.AllOf, s.old.AllOf)},
		{"anyOf", isUnion || len(s.now.AnyOf) == 0 || len(s.old.AnyOf) > 0 && within(s.old.AnyOf, s.now.AnyOf)},
		{"oneOf", isUnion || len(s.now.OneOf) == 0 || within(s.old.OneOf, s.now.OneOf) && within(s.now.OneOf, slices.Concat(s.old.OneOf, s.forNewFields(s.now.OneOf))) && len(s.old.OneOf) > 0},
		{"not", s.now.Not == nil || slices.Equal(texts(s.old.Not), texts(s.now.Not)) || len(s.forNewFields([]*schemas.Schema{s.now.Not})) > 0},
	} {
		if !junctor.widens {
			s.suspect(values, "must now fit another %s", junctor.name).reachesInside = true
		}
	}
	if (len(s.now.OneOf) > 0 || s.now.Not != nil) && changesDefault(s.old, s.now, s.now.PropertyNames()) {
		s.suspect(values, "can, with its new defaults, fail its oneOf or its not").needsProof = true
	}
}

// forNewFields returns the branches that require a field which no old object has.
func (s site) forNewFields(branches []*schemas.Schema) []*schemas.Schema {
	return slices.DeleteFunc(slices.Clone(branches), func(branch *schemas.Schema) bool {
		return !slices.ContainsFunc(branch.Required, pair{s.old, s.now}.lacks)
	})
}
