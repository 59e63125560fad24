package validate

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	quantity "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/explain"
)

// A walk goes over an object of a built-in kind as Go's JSON decoder does, to which null is no value.
// It goes by the schema of the chosen version, and finds every fault where the decoder names only the first.
type walk struct {
	*judgement
	// keywords has required fields and enums checked too, for a kind whose own code is not linked.
	keywords bool
}

func (w walk) fail(n *document.Node, message string) {
	w.malformed(n.Problem(diag.InvalidValue, "%s", message))
}

func (w walk) value(n *document.Node, site, outer *schemas.Schema) {
	s := site.Resolved()
	is := func(t document.Type, name string) bool {
		if n.Type() != t {
			w.malformed(n.Mismatch(name))
		}
		return n.Type() == t
	}
	switch {
	case n.Type() == document.Null:
	case site.Ref != nil && site.Ref.Name == schemas.QuantityName:
		if _, err := quantity.ParseQuantity(strings.TrimSpace(n.Text())); n.Type() != document.Number && err != nil {
			w.fail(n, "must be a quantity, such as 500m or 1Gi")
		}
	case s.IntOrString:
		if n.Type() != document.String {
			w.integer(n, "an integer or a string", "int32")
		}
	case s.Type == schemas.Integer:
		w.integer(n, "an integer", s.Format)
	case s.Type == schemas.Number:
		is(document.Number, "a number")
	case s.Type == schemas.Boolean:
		is(document.Bool, "a boolean")
	// Go also reads bytes from a list of numbers.
	case s.Format == schemas.Base64Format && n.Type() == document.Array && !slices.ContainsFunc(n.Children(), isNotByte):
	case s.Type == schemas.String && is(document.String, "a string"):
		w.text(n, site, s)
	case s.Type == schemas.Array && is(document.Array, "a list"):
		for _, item := range n.Children() {
			w.value(item, s.Items, outer)
		}
	case s.Type == schemas.Object && is(document.Object, "an object"):
		w.object(n, s, outer)
	}
}

func isNotByte(n *document.Node) bool {
	i, whole := n.Value().(int64)
	return !whole || i < 0 || i > math.MaxUint8
}

func (w walk) integer(n *document.Node, want, format string) {
	if n.Type() != document.Number {
		w.malformed(n.Mismatch(want))
	} else if i, whole := n.Value().(int64); !whole || format == "int32" && (i < math.MinInt32 || i > math.MaxInt32) {
		w.malformed(n.Mismatch(want))
	}
}

func (w walk) text(n *document.Node, site, s *schemas.Schema) {
	switch text := n.Text(); {
	case s.Format == schemas.Base64Format:
		if _, err := base64.StdEncoding.DecodeString(text); err != nil {
			w.fail(n, "must be in base64")
		}
	case s.Format == "date-time":
		layout, example := time.RFC3339, "2006-01-02T15:04:05Z"
		if site.Ref != nil && site.Ref.ShortName() == "meta.v1.MicroTime" {
			layout, example = metav1.RFC3339Micro, "2006-01-02T15:04:05.000000Z"
		}
		if _, err := time.Parse(layout, text); err != nil {
			w.fail(n, "must be a time such as "+example)
		}
	case len(s.Enum) > 0 && w.keywords && !slices.Contains(s.Enum, schemas.Value(text)):
		var allowed []string
		for _, v := range s.Enum {
			if v != "" {
				allowed = append(allowed, fmt.Sprint(v))
			}
		}
		w.errors = append(w.errors, explain.Error(w.root, field.NotSupported(field.NewPath(n.Path()), text, allowed), holdsSecret(w.root)))
	}
}

func (w walk) object(n *document.Node, s, outer *schemas.Schema) {
	for _, child := range n.Children() {
		inner := w
		switch declared := s.Property(child.Key()); {
		case declared != nil:
			inner.keywords = w.keywords && (child.Key() != "status" || s.Property("kind") == nil || w.opts.JudgeStatus)
			inner.value(child, declared, s)
		case s.AdditionalProperties != nil:
			w.value(child, s.AdditionalProperties, outer)
		case s.PreserveUnknownFields:
		case w.version.Newer:
			w.warnings = append(w.warnings, unknownField(child, outline(s, 2), outline(outer, 1)))
		default:
			w.errors = append(w.errors, unknownField(child, outline(s, 2), outline(outer, 1)))
		}
	}
	for _, name := range s.Required {
		if w.keywords && n.Get(name).Type() == document.Null && name != "metadata" && (s.Property(name) == nil || s.Property(name).Default == nil) {
			w.errors = append(w.errors, explain.Error(w.root, field.Required(field.NewPath(n.Path()).Child(name), ""), false))
		}
	}
}

// outline returns the names of the fields of s, to a depth.
func outline(s *schemas.Schema, depth int) *structural.Structural {
	shape := &structural.Structural{Properties: map[string]structural.Structural{}}
	if s != nil && depth > 0 {
		for _, p := range s.Resolved().Properties {
			shape.Properties[p.Name] = *outline(p.Schema, depth-1)
		}
	}
	return shape
}
