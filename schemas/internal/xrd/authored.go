package xrd

import (
	"slices"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/decode"
)

// The keywords that Crossplane copies from the author's schema, besides properties.
var (
	keptAtRoot   = []string{"description", "x-kubernetes-validations"}
	keptInStatus = []string{"description", "x-kubernetes-validations", "required", "oneOf"}
	keptInSpec   = append([]string{"x-kubernetes-preserve-unknown-fields"}, keptInStatus...)
)

const dropped = "Crossplane leaves this out of the CRD, so it has no effect"

// addAuthored adds to root what Crossplane keeps of the author's schema n.
func addAuthored(d *decode.Decoder, root *schemas.Schema, n *document.Node) {
	for _, field := range copyKeywords(d, root, n, keptAtRoot) {
		switch field.Key() {
		case "apiVersion", "kind":
		case "metadata":
			limitName(d, root.Property("metadata").Property("name"), field)
		case "spec":
			addFields(d, root.Property("spec"), field, keptInSpec)
		case "status":
			addFields(d, root.Property("status"), field, keptInStatus)
		default:
			d.Warnf(field, dropped)
		}
	}
}

// copyKeywords decodes the kept keywords of n into s, and returns the nodes of its properties.
func copyKeywords(d *decode.Decoder, s *schemas.Schema, n *document.Node, kept []string) []*document.Node {
	if !d.Is(n, document.Object) {
		return nil
	}
	s.Pos = n.Pos()
	var properties []*document.Node
	for _, field := range n.Children() {
		switch name := d.KeywordName(field.Key()); {
		case name == "properties":
			if d.Is(field, document.Object) {
				properties = field.Children()
			}
		case name == "" || slices.Contains(kept, name):
			d.Keyword(field, s)
		case !restates(s, name, field):
			d.Warnf(field, dropped)
		}
	}
	return properties
}

// restates reports whether dropping a keyword loses nothing.
func restates(s *schemas.Schema, name string, n *document.Node) bool {
	switch name {
	case "type":
		return n.Text() == string(s.Type)
	case "required":
		return !slices.ContainsFunc(n.Children(), func(item *document.Node) bool { return !s.Requires(item.Text()) })
	default:
		return name == "title" || name == "example" || name == "externalDocs" || n.Type() == document.Null
	}
}

// addFields adds the author's spec or status to the one that holds the injected fields.
func addFields(d *decode.Decoder, s *schemas.Schema, n *document.Node, kept []string) {
	var authored []schemas.Property
	for _, field := range copyKeywords(d, s, n, kept) {
		if s.Property(field.Key()) != nil {
			d.Warnf(field, "Crossplane replaces this field with its own")
			continue
		}
		authored = append(authored, d.Property(field))
	}
	s.Properties = append(s.Properties, authored...)
	decode.SortProperties(s)
}

// limitName applies the one thing that an author can say about metadata.
func limitName(d *decode.Decoder, name *schemas.Schema, metadata *document.Node) {
	n := metadata.Get("properties").Get("name")
	if !d.Is(n, document.Object) {
		return
	}
	for _, field := range n.Children() {
		switch keyword := d.KeywordName(field.Key()); {
		case keyword == "maxLength":
			if limit := d.Int(field); limit != nil && *limit < *name.MaxLength {
				name.Pos, name.MaxLength = n.Pos(), limit
			}
		case keyword != "description" && !restates(name, keyword, field):
			d.Warnf(field, dropped)
		}
	}
}
