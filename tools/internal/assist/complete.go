package assist

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/tools/internal/render/describe"
)

// A Sort is what a choice offers.
type Sort uint8

// The sorts of choices. An apiVersion is a Value.
const (
	Field Sort = iota
	Value
	Kind
)

// An Edit puts plain text in place of a span.
type Edit struct {
	Span Span
	Text string
}

// A Choice is something that can be typed at a position.
type Choice struct {
	Label string
	// Filter is the label as it would be typed from the start of the edit's span: in quotes, if one is there.
	Filter string
	// Edit replaces the whole word at the position, and has one line.
	Edit Edit
	// Also is made with it, elsewhere. It gives a kind its apiVersion.
	Also []Edit
	Sort Sort
	// Detail is a few plain words, and Docs is Markdown.
	Detail, Docs string
	Deprecated   bool
}

// Complete returns all that can be typed at a position, the likeliest first. It is for the editor to match them with the word there.
func (f File) Complete(at diag.Position) []Choice {
	o := f.outline(at)
	if o == nil || strings.Contains(o.source(o.word), "\n") || strings.HasPrefix(o.source(o.word), "*") {
		return nil
	}
	c := completer{outline: o, known: f.Known, replaced: o.span(o.word), newline: "\n"}
	if strings.Contains(f.Text, "\r\n") {
		c.newline = "\r\n"
	}
	if root := o.at.root(); root.bracket != 0 {
		c.isJSON = strings.HasSuffix(f.Name, ".json") || strings.HasPrefix(strings.TrimLeft(o.text, "{[ \t\n"), `"`)
	}
	switch e := o.at; {
	case e.role == loose:
		return c.inside(o.place(f.Known, e.holder), e.holder.bracket == 0)
	case e.role == field && o.word == e.key:
		return c.fields(o.place(f.Known, e.holder))
	case e.role == item && e.holder.bracket == 0:
		return c.inside(o.place(f.Known, e), len(e.entries) == 0)
	default:
		return c.values(o.place(f.Known, e))
	}
}

type completer struct {
	*outline
	known    *registry.Registry
	replaced Span
	newline  string
	isJSON   bool
}

// inside offers what begins a value, or goes on with it: a field, a scalar, or either after a new dash.
func (c completer) inside(p *place, isBlock bool) []Choice {
	if !isBlock {
		return c.fields(p)
	}
	items := p.field.Items()
	if items == nil {
		return append(c.fields(p), c.values(p)...)
	}
	p = &place{kind: p.kind, field: items, isResource: items.Schema.Resolved().EmbeddedResource}
	choices := append(c.fields(p), c.values(p)...)
	for i := range choices {
		choices[i].Edit.Text = c.padded("- ") + strings.TrimPrefix(choices[i].Edit.Text, " ")
	}
	return choices
}

// fields offers those that an object lacks, the required ones first.
func (c completer) fields(p *place) []Choice {
	if p.field == nil {
		return nil
	}
	names := p.field.Schema.Resolved().PropertyNames()
	if p.isResource {
		names = append(names, anyKind.Schema.Required...)
		if p.kind != anyKind || p.id.Kind != "" {
			names = append(names, "metadata")
		}
		if p.isList() {
			names = append(names, "items")
		}
	}
	slices.Sort(names)
	var ranks [4][]Choice
	for _, name := range slices.Compact(names) {
		if p.value.Get(name) != nil && (c.at.role != field || name != c.unquoted(c.word)) {
			continue
		}
		choice, rank := c.choice(Field, document.NewString(name)), 2
		holder, isType := p.field, p.isResource && anyKind.Schema.Property(name) != nil
		if isType {
			holder = c.known.Augments().Root(anyKind)
		}
		isNested := true
		if f := holder.Property(name); f != nil {
			s, subject := f.Schema.Resolved(), describe.Property(p.kind, holder, name)
			choice.Detail, choice.Docs, choice.Deprecated = subject.Summary(), subject.Markdown(), isDeprecated(f.Schema) || isDeprecated(s)
			isNested = s.Type == schemas.Object || s.Type == schemas.Array
			switch {
			case isType:
				rank = 0
			case subject.Required():
				rank = 1
			case choice.Deprecated:
				rank = 3
			}
		}
		switch {
		case c.at.role == field:
		case isNested && c.at.holder.bracket == 0:
			choice.Edit.Text += ":"
		default:
			choice.Edit.Text += ": "
		}
		ranks[rank] = append(ranks[rank], choice)
	}
	return slices.Concat(ranks[:]...)
}

// isDeprecated also goes by Go's convention, as Kubernetes' schemas have no keyword for it.
func isDeprecated(s *schemas.Schema) bool {
	text := "\n" + strings.ToLower(s.Description)
	return s.Deprecated || strings.Contains(text, "\ndeprecated:") || strings.Contains(text, ". deprecated:")
}

// values offers the scalars that a place can have, if they are few, or else its default.
func (c completer) values(p *place) (choices []Choice) {
	var allowed []schemas.Value
	if p.field != nil {
		allowed = enumOf(p.field.Schema)
		for _, rule := range p.field.ValueRules() {
			if rule.Keywords.Enum != nil {
				allowed = rule.Keywords.Enum
			}
		}
	}
	if p.isType() && (allowed == nil || p.holder.isTop()) {
		return c.types(p)
	}
	if p.field == nil {
		return nil
	}
	usual := document.From(cmp.Or(p.field.Schema.Default, p.field.Schema.Resolved().Default))
	if allowed == nil && usual.Spelling() != "" {
		allowed = []schemas.Value{usual.Value()}
	}
	for _, v := range allowed {
		if v == "" || v == nil {
			continue // These stand for a field that is not set.
		}
		value := document.From(v)
		choice := c.choice(Value, value)
		if usual.Type() != document.Null && document.Equal(value, usual) {
			choice.Detail = "default"
		}
		if !slices.ContainsFunc(choices, func(earlier Choice) bool { return earlier.Edit == choice.Edit }) {
			choices = append(choices, choice)
		}
	}
	return choices
}

func enumOf(site *schemas.Schema) (all []schemas.Value) {
	s := site.Resolved()
	if len(s.Enum) > 0 {
		return s.Enum
	}
	if s.Type == schemas.Boolean {
		return []schemas.Value{true, false}
	}
	for _, branch := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf) {
		all = append(all, branch.Resolved().Enum...)
	}
	return all
}

// choice returns the choice that writes a value in place of the word, in the quotes that the word begins with.
func (c completer) choice(sort Sort, value *document.Node) Choice {
	label := cmp.Or(value.Text(), string(document.AppendJSON(nil, value)))
	quote := ""
	if !c.word.isEmpty() && isQuote(c.text[c.word.start]) {
		quote = c.text[c.word.start : c.word.start+1]
	}
	return Choice{Label: label, Filter: quote + label + quote, Sort: sort, Edit: Edit{c.replaced, c.padded(c.written(value, quote))}}
}

// written returns a value on one line, in quotes where YAML would take it for something else.
func (c completer) written(value *document.Node, quote string) string {
	text, err := document.FormatYAML(value)
	line := strings.TrimSuffix(string(text), "\n")
	switch {
	case err != nil || c.isJSON || value.Type() != document.String || strings.Contains(line, "\n") || quote == `"`:
	case quote == "'" && line == value.Text():
		return "'" + strings.ReplaceAll(line, "'", "''") + "'"
	case c.at.holder.bracket == 0 || !strings.ContainsAny(line, ",[]{}?"):
		return line
	}
	return string(document.AppendJSON(nil, value))
}

// padded keeps text apart from a colon or a dash right before the word.
func (c completer) padded(text string) string {
	if c.word.isEmpty() && c.cursor > 0 && strings.IndexByte(":-", c.text[c.cursor-1]) >= 0 {
		return " " + text
	}
	return text
}
