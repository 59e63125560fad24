package describe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
)

// summary names a field's type, as in "list of Container, required".
func summary(f *augment.Field, required bool) string {
	var words []string
	all := layers(f)
	for _, layer := range all[:len(all)-1] {
		if layer.Items() != nil {
			words = append(words, "list of")
		} else {
			words = append(words, "map of")
		}
	}
	text := strings.Join(append(words, typeName(all[len(all)-1].Schema)), " ")
	if required {
		text += ", required"
	}
	return text
}

func typeName(site *schemas.Schema) string {
	switch s := site.Resolved(); {
	case s.IntOrString:
		return "integer or string"
	case site.Ref != nil:
		return site.Ref.Name[strings.LastIndexByte(site.Ref.Name, '.')+1:]
	case s.EmbeddedResource:
		return "resource"
	default:
		return cmp.Or(string(s.Type), "any")
	}
}

// rules lists what a schema demands of its own value.
func (sub Subject) rules(site *schemas.Schema) []string {
	s := site.Resolved()
	var lines []string
	add := func(when bool, format string, args ...any) {
		if when {
			lines = append(lines, strings.Map(printable, fmt.Sprintf(format, args...)))
		}
	}
	bound := func(limit *float64, exclusive bool, inclusiveWords, exclusiveWords string) {
		if limit != nil {
			add(!exclusive, "%s %s", inclusiveWords, show(*limit))
			add(exclusive, "%s %s", exclusiveWords, show(*limit))
		}
	}
	count := func(least, most *int64, noun string) {
		if least != nil {
			add(true, "%s: at least %d", noun, *least)
		}
		if most != nil {
			add(true, "%s: at most %d", noun, *most)
		}
	}
	add(site.Default != nil, "default: %s", show(site.Default))
	add(site.Default == nil && s.Default != nil, "default: %s", show(s.Default))
	add(site.Nullable || s.Nullable, "may be null")
	add(site.Deprecated || s.Deprecated, "deprecated")
	add(len(s.Enum) > 0, "one of %s", show(s.Enum))
	add(s.Format != "", "format: %s", s.Format)
	add(s.Pattern != "", "pattern: %s", s.Pattern)
	bound(s.Minimum, s.ExclusiveMinimum, "at least", "more than")
	bound(s.Maximum, s.ExclusiveMaximum, "at most", "less than")
	bound(s.MultipleOf, false, "a multiple of", "")
	count(s.MinLength, s.MaxLength, "characters")
	count(s.MinItems, s.MaxItems, "items")
	count(s.MinProperties, s.MaxProperties, "fields")
	add(s.UniqueItems || s.ListType == schemas.ListSet && !s.MayRepeat, "items are distinct")
	add(s.ListType == schemas.ListMap && !s.MayRepeat, "items are distinct by %s", strings.Join(s.ListMapKeys, " and "))
	add(s.PreserveUnknownFields && s.Type == schemas.Object, "takes unknown fields")
	add(len(s.AllOf) > 0, "all of: %s", branches(s.AllOf))
	add(len(s.AnyOf) > 0 && !s.IntOrString, "at least one of: %s", branches(s.AnyOf))
	add(len(s.OneOf) > 0, "exactly one of: %s", branches(s.OneOf))
	if s.Not != nil {
		add(true, "not: %s", branches([]*schemas.Schema{s.Not}))
	}
	rules := site.Rules
	if site != s {
		rules = slices.Concat(s.Rules, rules)
	}
	for _, rule := range rules {
		add(true, "CEL: %s", strings.Join(strings.Fields(rule.Rule), " "))
		add(true, "  %s(%s)", strings.TrimLeft(strings.Join(strings.Fields(rule.Message), " ")+" ", " "), sub.place(rule.Pos))
	}
	return lines
}

// valueRule words an augment's rule on one line.
func (sub Subject) valueRule(v *augment.Value) string {
	parts := sub.rules(v.Keywords)
	if v.Syntax != "" {
		parts = append(parts, augment.Syntaxes[v.Syntax])
	}
	if v.OrEmpty {
		parts = append(parts, "may be empty")
	}
	if v.Keys != nil {
		parts = append(parts, "keys: "+sub.valueRule(v.Keys))
	}
	return strings.Join(parts, "; ")
}

func branches(list []*schemas.Schema) string {
	texts := make([]string, len(list))
	for i, s := range list {
		if texts[i] = show(s); s.Ref != nil {
			texts[i] = typeName(s)
		}
	}
	return strings.Join(texts, ", ")
}

func show(v schemas.Value) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(v) != nil {
		return fmt.Sprint(v)
	}
	return strings.TrimSpace(text.String())
}
