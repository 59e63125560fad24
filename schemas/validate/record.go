package validate

import (
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/internal/explain"
)

var blocking = []field.ErrorType{
	field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
}

// record words the server's errors. Of those about a value of the wrong type it
// keeps one, since each keyword and each branch of an anyOf repeats the news.
func (j *judgement) record(errs field.ErrorList) {
	if len(errs) == 0 {
		return
	}
	conceal := holdsSecret(j.root)
	mistyped := make(map[string]*field.Error)
	for _, err := range errs {
		j.misshapen = j.misshapen || slices.Contains(blocking, err.Type)
		if path, _ := explain.Split(err); err.Type == field.ErrorTypeTypeInvalid {
			if other := mistyped[path]; other == nil || typeRank(err) > typeRank(other) {
				mistyped[path] = err
			}
		}
	}
	for _, err := range errs {
		path, _ := explain.Split(err)
		if kept := mistyped[path]; kept != nil && kept != err {
			continue
		}
		if j.generatedName && path == "metadata.name" {
			// A fault in the prefix is also one in the name that is made from it.
			if slices.ContainsFunc(errs, func(e *field.Error) bool { return e.Field == "metadata.generateName" }) {
				continue
			}
			p := explain.Error(j.root, err, true)
			j.add(j.root.ProblemAt("metadata.generateName", diag.InvalidValue, "%s", "the generated name is invalid: "+p.Message))
			continue
		}
		p := explain.Error(j.root, pinpoint(j.root, err), conceal)
		if err.Type == field.ErrorTypeRequired && j.onlyAlternativeRequires(path) {
			p.Message = "is required by one of the alternatives"
		}
		j.add(p)
	}
}

// onlyAlternativeRequires reports whether a missing field is the complaint of one
// branch of a oneOf or an anyOf, where another branch might be what is wanted.
func (j *judgement) onlyAlternativeRequires(path string) bool {
	parent, rest := j.root.Locate(path)
	s := j.shapeOf(parent)
	if s == nil || s.ValueValidation == nil || rest == "" {
		return false
	}
	name := strings.TrimPrefix(rest, ".")
	requires := func(branch structural.NestedValueValidation) bool { return slices.Contains(branch.Required, name) }
	v := s.ValueValidation
	return !slices.Contains(v.Required, name) && (slices.ContainsFunc(v.OneOf, requires) || slices.ContainsFunc(v.AnyOf, requires))
}

func (j *judgement) shapeOf(n *document.Node) *structural.Structural {
	if n == j.root {
		return j.shape
	}
	return childShape(j.shapeOf(n.Parent()), n)
}

// typeRank prefers the error that names every type allowed, and then one that
// names a type to one that names a format.
func typeRank(err *field.Error) int {
	_, detail := explain.Split(err)
	return slices.IndexFunc([]string{"object", "array", "boolean", "number", "string", "integer", "integer,string"}, func(name string) bool {
		return strings.HasPrefix(detail, "must be of type "+name+":")
	})
}

// pinpoint moves an error about labels, annotations or finalizers, which the
// server gives to the whole collection, to the entry that it quotes.
func pinpoint(root *document.Node, err *field.Error) *field.Error {
	text, isText := err.BadValue.(string)
	n, rest := root.Locate(err.Field)
	if !isText || rest != "" || n.Parent() == nil || n.Parent().Key() != "metadata" {
		return err
	}
	for _, entry := range n.Children() {
		isKey := n.Type() == document.Object && err.Origin != "format=k8s-label-value"
		if isKey && entry.Key() == text || !isKey && entry.Text() == text {
			moved := *err
			moved.Field = entry.Path()
			return &moved
		}
	}
	return err
}

func (j *judgement) add(p diag.Diagnostic) {
	if !j.isDropped(p.Field) {
		j.errors = append(j.errors, p)
	}
}

// holdsSecret reports whether n is or embeds a Secret.
func holdsSecret(n *document.Node) bool {
	return n.Get("kind").Text() == "Secret" && (n.Get("data") != nil || n.Get("stringData") != nil) ||
		slices.ContainsFunc(n.Children(), holdsSecret)
}
