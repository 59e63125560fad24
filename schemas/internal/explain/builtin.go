package explain

import (
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
)

// mostSought bounds the errors of one object for which the manifest is searched, as each search may visit all of it.
const mostSought = 200

// InManifest restates the errors of a built-in kind's code, which speak of Go values
// in the server's internal types, in terms of the manifest at root.
func InManifest(root *document.Node, errs field.ErrorList) field.ErrorList {
	out := make(field.ErrorList, len(errs))
	for i, original := range errs {
		err := *original
		// What follows is a diff or an excerpt, which may quote any value.
		err.Detail, _, _ = strings.Cut(err.Detail, "\n")
		if err.BadValue = scalar(err.BadValue); i < mostSought {
			err.Field = writtenAt(root, &err)
		}
		switch name, _ := err.BadValue.(string); {
		case err.Type == field.ErrorTypeNotFound && i < mostSought:
			err.Type, err.Detail, err.BadValue = field.ErrorTypeInvalid, "nothing has the name "+show(name)+suggest.Hint(name, names(root)), nil
		case err.Type == field.ErrorTypeTooLong:
			err.Type, err.BadValue = field.ErrorTypeInvalid, nil // It does count bytes.
		case strings.HasPrefix(err.Detail, "invalid character "):
			err.Detail = "must be JSON" // The decoder quotes a piece of what is often a secret.
		}
		out[i] = &err
	}
	return out
}

// Warning places one of the server's warnings, most of which begin with a path.
func Warning(root *document.Node, text string) diag.Diagnostic {
	path, message, ok := strings.Cut(text, ": ")
	if found, _ := root.Locate(path); !ok || found == root || strings.Contains(path, " ") {
		return root.Problem(diag.ServerWarning, "%s", text)
	}
	return root.ProblemAt(path, diag.ServerWarning, "%s", message)
}

// scalar returns a string, an int64 or a bool for any value that is written as one, and else nil.
func scalar(value any) any {
	switch v := reflect.Indirect(reflect.ValueOf(value)); {
	case v.Kind() == reflect.String:
		return v.String()
	case v.CanInt():
		return v.Int()
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.Kind() == reflect.Struct:
		if either, ok := v.Interface().(intstr.IntOrString); ok && either.Type == intstr.Int {
			return int64(either.IntVal)
		} else if ok {
			return either.StrVal
		}
	}
	return nil
}

// writtenAt returns the path of what an error is about. The server's own may leave out a step or an index,
// as in spec.template.labels, or end at a map and quote one entry. Below where it leads, the nearest
// value that has its last key, or the only one with the quoted text, is then taken.
func writtenAt(root *document.Node, err *field.Error) string {
	at, rest := root.Locate(err.Field)
	text := ""
	if err.BadValue != nil {
		text = fmt.Sprint(err.BadValue)
	}
	if rest != "" && err.Type != field.ErrorTypeRequired {
		// A missing step may be anywhere in the rest.
		for tail := rest; tail != ""; tail = tail[1+strings.IndexAny(tail[1:]+".", ".["):] {
			if n := nearest(at, tail, text); n != nil {
				at, rest = n, ""
				break
			}
		}
	}
	if quoted := quoting(at, text); text != "" && len(quoted) == 1 {
		return quoted[0].Path()
	}
	return at.Path() + rest
}

// nearest returns what a path leads to from the shallowest value at or below n that has it. It must
// hold the text, or be the only one of its depth.
func nearest(n *document.Node, path, text string) *document.Node {
	for level := []*document.Node{n}; len(level) > 0; {
		var found, next []*document.Node
		for _, parent := range level {
			if at, rest := parent.Locate(path); rest == "" {
				if text != "" && (at.Spelling() == text || len(quoting(at, text)) > 0) {
					return at
				}
				found = append(found, at)
			}
			next = append(next, parent.Children()...)
		}
		if level = next; text == "" && len(found) > 0 {
			if len(found) == 1 {
				return found[0]
			}
			break
		}
	}
	return nil
}

// quoting returns the values below n that are a text, or have it as their key.
func quoting(n *document.Node, text string) (found []*document.Node) {
	n.Any(func(below *document.Node) bool {
		if below != n && (below.Spelling() == text || below.Key() == text) {
			found = append(found, below)
		}
		return false
	})
	return found
}

// names returns those that a pod gives, for its containers to refer to.
func names(root *document.Node) (found []string) {
	root.Any(func(n *document.Node) bool {
		if n.Key() == "volumes" || n.Key() == "resourceClaims" {
			for _, item := range n.Items() {
				found = append(found, item.Get("name").Text())
			}
		}
		return false
	})
	return found
}
