// Package decode reads schemas and the typed fields around them from document
// nodes. It keeps going after a problem, so that one run reports them all.
//
// Every loader decodes schemas here. What differs between sources is a
// [Dialect], and the table in keywords.go says what each makes of a keyword.
package decode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/schemas"
)

// A Dialect is a variety of schema.
type Dialect uint8

// The dialects are bits, so that a keyword can name several.
const (
	// CRD is what the API server takes in a CustomResourceDefinition.
	CRD Dialect = 1 << iota
	// XRD is CRD as Crossplane reads it, which is without regard to the case of keywords.
	XRD
	// OpenAPI is OpenAPI 2 and 3, and JSON Schema. Its schemas are not yet in the
	// model's form: a reference is the first branch of an allOf.
	OpenAPI
)

// A Decoder collects what is wrong with the nodes that it reads. Its methods
// return the zero value for a node that is absent, null or of the wrong type.
type Decoder struct {
	Dialect  Dialect
	Problems diag.List
	Warnings diag.List

	// The rest serves the dialect OpenAPI.

	// Refer returns the definition that a $ref names, or nil after a problem.
	Refer func(ref *document.Node) *schemas.Definition
	// Closed gains the schemas that refuse unknown fields outright.
	Closed map[*schemas.Schema]bool
	// Limits lists the keywords that the model cannot hold.
	Limits diag.List
	// Loosened counts the places where a branch of a junctor would take more than its source does.
	Loosened int
}

// Errorf records a problem at n.
func (d *Decoder) Errorf(n *document.Node, format string, args ...any) {
	d.Problems.Addf(n.Pos(), n.Path(), format, args...)
}

// ErrorAt records a problem at a path below n, which need not exist.
func (d *Decoder) ErrorAt(n *document.Node, path, format string, args ...any) {
	d.Problems = append(d.Problems, ProblemAt(n, path, fmt.Sprintf(format, args...)))
}

// Warnf records a warning at n.
func (d *Decoder) Warnf(n *document.Node, format string, args ...any) {
	d.Warnings.Addf(n.Pos(), n.Path(), format, args...)
}

// ProblemAt returns a problem at a path below n. If the path does not exist,
// the position is that of the nearest field that does, and the message points
// out a key there that may have been meant for the missing one.
func ProblemAt(n *document.Node, path, message string) diag.Diagnostic {
	found, rest := n.Locate(path)
	if name, ok := strings.CutPrefix(rest, "."); ok && found.Type() == document.Object {
		name, _, _ = strings.Cut(name, ".")
		var keys []string
		for _, field := range found.Children() {
			keys = append(keys, field.Key())
		}
		if near := suggest.Nearest(name, keys); near != "" {
			message += fmt.Sprintf("; is %q misspelt?", near)
		}
	}
	return diag.Diagnostic{Pos: found.Pos(), Field: strings.TrimPrefix(found.Path()+rest, "."), Message: message}
}

// Is reports whether n has the given type. Any other type but null is a problem.
func (d *Decoder) Is(n *document.Node, want document.Type) bool {
	got := n.Type()
	switch {
	case got == want:
		return true
	case got == document.Null:
	case want == document.String && (got == document.Bool || got == document.Number):
		d.Errorf(n, "must be a string, but reads as %v; put it in quotes", n.Value())
	case got == document.String && (want == document.Bool || want == document.Number):
		d.Errorf(n, "must be %s, not the string %q", want, n.Text())
	default:
		d.Errorf(n, "must be %s, not %s", want, got)
	}
	return false
}

// Require returns a field of an object. It records a problem and returns nil
// unless the field has the given type. A nil object was reported by the caller.
func (d *Decoder) Require(object *document.Node, key string, want document.Type) *document.Node {
	n := object.Get(key)
	if object != nil && n.Type() == document.Null {
		d.ErrorAt(object, key, "is required")
	}
	return d.Optional(object, key, want)
}

// Optional is [Decoder.Require] for a field that may be absent.
func (d *Decoder) Optional(object *document.Node, key string, want document.Type) *document.Node {
	if n := object.Get(key); d.Is(n, want) {
		return n
	}
	return nil
}

// String reads a string.
func (d *Decoder) String(n *document.Node) string {
	d.Is(n, document.String)
	return n.Text()
}

// Choice reads a string that must be one of those allowed.
func (d *Decoder) Choice(n *document.Node, allowed ...string) string {
	if !d.Is(n, document.String) {
		return ""
	}
	if !slices.Contains(allowed, n.Text()) {
		d.Errorf(n, "must be %s, not %q", suggest.Either(allowed), n.Text())
		return ""
	}
	return n.Text()
}

// Bool reads a boolean.
func (d *Decoder) Bool(n *document.Node) bool {
	return d.Is(n, document.Bool) && n.Value() == true
}

// Int reads a whole number.
func (d *Decoder) Int(n *document.Node) *int64 {
	if !d.Is(n, document.Number) {
		return nil
	}
	i, ok := n.Value().(int64)
	if !ok {
		d.Errorf(n, "must be a whole number that fits 64 bits, not %v", n.Value())
		return nil
	}
	return &i
}

// Float reads any number.
func (d *Decoder) Float(n *document.Node) *float64 {
	if !d.Is(n, document.Number) {
		return nil
	}
	if i, ok := n.Value().(int64); ok {
		return new(float64(i))
	}
	f, _ := n.Value().(float64)
	return &f
}

// List reads the items of a list.
func (d *Decoder) List(n *document.Node) []*document.Node {
	if !d.Is(n, document.Array) {
		return nil
	}
	return n.Children()
}

// Strings reads a list of strings.
func (d *Decoder) Strings(n *document.Node) []string {
	var list []string
	for _, item := range d.List(n) {
		if item.Type() == document.Null {
			d.Errorf(item, "must be a string, but reads as null; put it in quotes")
		} else if d.Is(item, document.String) {
			list = append(list, item.Text())
		}
	}
	return list
}

// Known warns of each field of an object that is not among the known ones. The
// server drops such fields, or refuses them if the client asks it to be strict.
func (d *Decoder) Known(object *document.Node, known ...string) {
	for _, field := range object.Children() {
		if !slices.Contains(known, field.Key()) {
			d.Warnf(field, "unknown field, which has no effect%s", suggest.Hint(field.Key(), known))
		}
	}
}
