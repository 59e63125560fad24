package decode

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

// Schema reads a schema. It never returns nil, and leaves out what it reports.
func (d *Decoder) Schema(n *document.Node) *schemas.Schema {
	if d.Dialect == OpenAPI {
		return d.openAPISchema(n)
	}
	s := &schema{Pos: n.Pos()}
	if !d.Is(n, document.Object) {
		return s
	}
	for _, field := range n.Children() {
		d.Keyword(field, s)
	}
	values := n.Get("additionalProperties")
	switch {
	case len(s.Properties) > 0 && (Closed(n) || values.Type() == document.Object):
		d.Errorf(values, "must be true or left out, since properties is set")
	case Closed(n) && !s.EmbeddedResource:
		// The model has no word for false, but an object that keeps no unknown field means the same.
		s.PreserveUnknownFields = s.PreserveUnknownFields && s.Type == schemas.Untyped
	case s.Type == schemas.Array && Closed(innermostItems(n)):
		s.PreserveUnknownFields = false
	}
	return s
}

func innermostItems(n *document.Node) *document.Node {
	for n.Get("items") != nil {
		n = n.Get("items")
	}
	return n
}

// Closed reports whether the schema n says additionalProperties: false.
func Closed(n *document.Node) bool {
	values := n.Get("additionalProperties")
	return values.Type() == document.Bool && values.Value() == false
}

// Keyword reads one field of a schema into s. A null value is no value.
func (d *Decoder) Keyword(n *document.Node, s *schemas.Schema) {
	v := vocabularies[d.Dialect]
	decode, ok := v.byName[n.Key()]
	if !ok {
		decode, ok = v.byName[d.KeywordName(n.Key())]
	}
	switch {
	case ok && n.Type() == document.Null:
	case ok:
		decode(d, n, s)
	case strings.HasPrefix(n.Key(), "x-"):
		if s.Extensions == nil {
			s.Extensions = make(map[string]schemas.Value)
		}
		s.Extensions[n.Key()] = n.Value()
		if hint := suggest.Hint(n.Key(), v.names); hint != "" {
			d.Warnf(n, "unknown extension%s", hint)
		}
	// Editors and generators add keywords of their own, so only a near miss is worth a word.
	case d.Dialect != OpenAPI || suggest.Hint(n.Key(), v.names) != "":
		d.Warnf(n, "unknown keyword, which has no effect%s", suggest.Hint(n.Key(), v.names))
	}
}

func (d *Decoder) schemas(n *document.Node) []*schema {
	var list []*schema
	for _, item := range d.List(n) {
		list = append(list, d.Schema(item))
	}
	return list
}

func decodeType(d *Decoder, n *document.Node, s *schema) {
	switch {
	case n.Type() == document.Array, n.Text() == "null":
		d.Errorf(n, "must name one type other than null; for more, use nullable or x-kubernetes-int-or-string")
	case n.Type() != document.String || n.Text() != "":
		s.Type = schemas.Type(d.Choice(n, "object", "array", "string", "integer", "number", "boolean"))
	}
}

func decodeDefault(_ *Decoder, n *document.Node, s *schema) {
	s.Default = n.Value()
}

func decodeEnum(d *Decoder, n *document.Node, s *schema) {
	for _, item := range d.List(n) {
		s.Enum = append(s.Enum, item.Value())
	}
}

func decodePattern(d *Decoder, n *document.Node, s *schema) {
	pattern := d.String(n)
	if _, err := syntax.Parse(pattern, syntax.Perl); err != nil {
		if fault, ok := errors.AsType[*syntax.Error](err); ok {
			err = fmt.Errorf("%s in %#q", fault.Code, fault.Expr)
		}
		d.Errorf(n, "must be a regular expression in RE2 syntax: %v", err)
		return
	}
	s.Pattern = pattern
}

func decodeItems(d *Decoder, n *document.Node, s *schema) {
	if n.Type() == document.Array {
		d.Errorf(n, "must be one schema, not a list of them")
		return
	}
	s.Items = d.Schema(n)
}

func refuseUniqueItems(d *Decoder, n *document.Node, _ *schema) {
	if d.Bool(n) {
		d.Errorf(n, "Kubernetes does not allow uniqueItems; use x-kubernetes-list-type: set")
	}
}

func decodeProperties(d *Decoder, n *document.Node, s *schema) {
	if !d.Is(n, document.Object) {
		return
	}
	s.Properties = slices.Grow(s.Properties, len(n.Children()))
	for _, field := range n.Children() {
		s.Properties = append(s.Properties, d.Property(field))
	}
	SortProperties(s)
}

// Property reads one field of a schema's properties.
func (d *Decoder) Property(n *document.Node) schemas.Property {
	if n.KeyConverted() {
		d.Warnf(n, "kubectl reads this name as %q; put it in quotes to keep it as written", n.Key())
	}
	return schemas.Property{Name: n.Key(), Schema: d.Schema(n)}
}

// SortProperties puts the properties of s in the model's order.
func SortProperties(s *schemas.Schema) {
	slices.SortFunc(s.Properties, func(a, b schemas.Property) int { return strings.Compare(a.Name, b.Name) })
}

func decodeRequired(d *Decoder, n *document.Node, s *schema) {
	s.Required = d.Strings(n)
	slices.Sort(s.Required)
	s.Required = slices.Compact(s.Required)
}

func decodeAdditionalProperties(d *Decoder, n *document.Node, s *schema) {
	switch {
	case n.Type() != document.Bool:
		s.AdditionalProperties = d.Schema(n)
	case d.Bool(n):
		s.AdditionalProperties = &schema{Pos: n.Pos()}
	}
}

func decodePreserveUnknownFields(d *Decoder, n *document.Node, s *schema) {
	s.PreserveUnknownFields = d.Bool(n)
	if n.Type() == document.Bool && !s.PreserveUnknownFields {
		d.Errorf(n, "must be true or left out")
	}
}

func decodeListType(d *Decoder, n *document.Node, s *schema) {
	s.ListType = schemas.ListType(d.Choice(n, "atomic", "set", "map"))
}

func decodeMapType(d *Decoder, n *document.Node, s *schema) {
	s.MapType = d.Choice(n, "atomic", "granular")
}

func decodeRules(d *Decoder, n *document.Node, s *schema) {
	for _, item := range d.List(n) {
		if item.Type() != document.Object {
			d.Errorf(item, "must be an object with a rule, not %s", item.Type())
			continue
		}
		d.Known(item, "rule", "message", "messageExpression", "reason", "fieldPath", "optionalOldSelf")
		rule := schemas.Rule{
			Message:           d.String(item.Get("message")),
			MessageExpression: d.String(item.Get("messageExpression")),
			Reason: d.Choice(item.Get("reason"),
				"FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"),
			FieldPath:       d.String(item.Get("fieldPath")),
			OptionalOldSelf: d.Bool(item.Get("optionalOldSelf")),
		}
		switch text := d.Require(item, "rule", document.String); {
		case text == nil:
		case strings.TrimSpace(text.Text()) == "":
			d.Errorf(text, "must not be empty")
		default:
			rule.Pos, rule.Rule = text.Pos(), text.Text()
			s.Rules = append(s.Rules, rule)
		}
	}
}
