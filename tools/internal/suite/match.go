package suite

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/jmespath-community/go-jmespath"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/tools/internal/composition/compose"
	"github.com/weft/weft/tools/internal/review"
)

// A matcher looks for the parts of objects in an outcome.
type matcher struct {
	out      *compose.Outcome
	rendered []*document.Document
}

func newMatcher(out *compose.Outcome) matcher {
	m := matcher{out: out}
	all := out.Objects(compose.Include{FullXR: true, Results: true, Context: true})
	// Tests that were written for Upbound's CLI know a result in this form.
	for _, e := range out.Events {
		if e.Step != "" {
			all = append(all, map[string]any{"apiVersion": compose.RenderVersion, "kind": "Result", "step": e.Step, "severity": "SEVERITY_" + strings.ToUpper(e.Severity), "message": e.Message})
		}
	}
	for _, object := range all {
		m.rendered = append(m.rendered, document.Of(document.From(object).Canonical()))
	}
	return m
}

// match returns nothing if an object has all that is wanted, as it is rendered or completed.
// Otherwise it says how the nearest differs.
func (m matcher) match(want *document.Node) diag.List {
	var (
		nearest *document.Document
		part    *document.Node
		score   int
		kinds   []string
		names   []string
	)
	wanted := document.Of(want)
	for _, doc := range m.rendered {
		if kinds = append(kinds, doc.Kind+" ("+doc.APIVersion+")"); doc.APIVersion != wanted.APIVersion || doc.Kind != wanted.Kind {
			continue
		}
		if names = append(names, compose.NameOf(doc)); compose.NameOf(wanted) != "" && compose.NameOf(wanted) != compose.NameOf(doc) {
			continue
		}
		for _, got := range []*document.Node{doc.Root, m.completed(doc)} {
			cut, err := cutTo(want, got, "")
			if err != nil {
				return diag.Of(err)
			}
			distance := len(objects.Diff(want, cut, nil))
			if distance == 0 {
				return nil
			}
			if !document.Equal(want.Get("metadata", "name"), cut.Get("metadata", "name")) {
				distance += 1 << 20
			}
			if nearest == nil || distance < score {
				nearest, part, score = doc, cut, distance
			}
		}
	}
	switch kind := wanted.Kind + " (" + wanted.APIVersion + ")"; {
	case len(names) == 0:
		return diag.List{{Code: diag.TestFailed, Pos: want.Pos(), Message: "no " + kind + " is rendered" + suggest.Hint(kind, kinds)}}
	case nearest == nil:
		return diag.List{{Code: diag.TestFailed, Pos: want.Pos(), Message: fmt.Sprintf("no %s is composed as %q, only as %s", wanted.Kind, compose.NameOf(wanted), strings.Join(names, ", "))}}
	}
	subject := objects.Named(nearest.Root)
	if name := compose.NameOf(nearest); name != "" {
		subject = diag.Object{Kind: fmt.Sprintf("composed resource %q", name)}
	}
	var found diag.List
	for _, field := range review.Mismatches(want, part, m.rendered...) {
		at := cmp.Or(want.Follow(field.Route), want)
		found = append(found, diag.Diagnostic{Code: diag.TestFailed, Pos: at.Pos(), Object: subject, Field: field.Path, Message: "differs " + legend + hint(nearest.Root, field.Route), Related: lines(field.Lines)})
	}
	return found
}

// hint offers the nearest key for the first on a route that an object lacks.
func hint(object *document.Node, route document.Route) string {
	for i, step := range route {
		if object.Follow(route[:i+1]) == nil {
			var keys []string
			for _, field := range object.Follow(route[:i]).Fields() {
				keys = append(keys, field.Key())
			}
			return suggest.Hint(step.Key, keys)
		}
	}
	return ""
}

// completed returns an object with the server's defaults, and the generateName that Upbound's CLI gives even one with a name.
func (m matcher) completed(doc *document.Document) *document.Node {
	object := m.out.Defaulted(doc)
	if compose.NameOf(doc) != "" && object.Get("metadata", "generateName") == nil {
		return object.With(document.NewString(m.out.XR.GetName()+"-"), "metadata", "generateName")
	}
	return object
}

// cutTo returns as much of a value, which may be nil, as a test asks about. The two are equal if the test holds.
// Field is the nearest key above.
func cutTo(want, got *document.Node, field string) (*document.Node, error) {
	switch {
	case want.Type() == document.Null && got.Type() == document.Null:
		return want, nil
	case field == "uid" && want.Type() == document.String && want.Text() == "":
		return want, nil // A uid differs between engines, so fixtures leave it empty.
	case want.Type() == document.Object && (got.Type() == document.Object || slices.ContainsFunc(want.Fields(), isExpression)):
		return cutFields(want, got)
	case want.Type() == document.Object && got == nil && len(want.Fields()) > 0:
		return cutFields(want, got)
	case want.Type() != document.Array || got.Type() != document.Array:
		return got, nil
	}
	items := slices.Clone(got.Items())
	// Crossplane adds conditions of its own, which differ between its versions.
	if field == "conditions" && len(want.Items()) > 0 && !slices.ContainsFunc(want.Items(), func(c *document.Node) bool { return c.Get("type") == nil }) {
		items = nil
		for _, c := range want.Items() {
			if i := slices.IndexFunc(got.Items(), func(other *document.Node) bool { return document.Equal(c.Get("type"), other.Get("type")) }); i >= 0 {
				items = append(items, got.Items()[i])
			}
		}
	}
	for i := range min(len(items), len(want.Items())) {
		item, err := cutTo(want.Items()[i], items[i], field)
		if err != nil {
			return nil, err
		}
		items[i] = item
	}
	return document.NewArray(items...), nil
}

func cutFields(want, got *document.Node) (*document.Node, error) {
	var fields []*document.Node
	for _, w := range want.Fields() {
		value := got.Get(w.Key())
		if isExpression(w) && value == nil {
			var err error
			if value, err = evaluate(w, got); err != nil {
				return nil, err
			}
		}
		value, err := cutTo(w, value, w.Key())
		if err != nil {
			return nil, err
		}
		if value != nil {
			fields = append(fields, value.As(w.Key()))
		}
	}
	return document.NewObject(fields...), nil
}

// isExpression reports whether a field's key is JMESPath in parentheses, as in Chainsaw's assertions.
func isExpression(field *document.Node) bool {
	return strings.HasPrefix(field.Key(), "(") && strings.HasSuffix(field.Key(), ")")
}

func evaluate(field, subject *document.Node) (*document.Node, error) {
	// The library takes numbers only as floats.
	var data any
	err := json.Unmarshal([]byte(subject.String()), &data)
	if err == nil {
		data, err = jmespath.Search(field.Key(), data)
	}
	if err != nil {
		return nil, field.Problem(diag.InvalidValue, "cannot be evaluated as JMESPath: %v", err)
	}
	return document.From(data), nil
}
