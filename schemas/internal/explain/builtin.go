package explain

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/suggest"
)

// Some details are a whole message, and others only add to the error's type, as in "when `hostUsers` is false".
var saysWhat = lazy.Regexp(`(?i)must|not|only|require|forbid|immutable`)

// InManifest restates the errors of a built-in kind's code, which speak of Go values
// in the server's internal types, in terms of the manifest at root. It may search all of that for each.
func InManifest(root *document.Node, errs field.ErrorList) field.ErrorList {
	out := make(field.ErrorList, len(errs))
	for i, original := range errs {
		err := *original
		// What follows is a diff or an excerpt, which may quote any value.
		err.Detail, _, _ = strings.Cut(err.Detail, "\n")
		err.BadValue = scalar(err.BadValue)
		err.Field = writtenAt(root, &err)
		switch name, _ := err.BadValue.(string); {
		case err.Type == field.ErrorTypeNotFound:
			err.Type, err.Detail, err.BadValue = field.ErrorTypeInvalid, "nothing has the name "+show(name)+suggest.Hint(name, names(root)), nil
		case err.Type == field.ErrorTypeTooLong:
			err.Type, err.BadValue = field.ErrorTypeInvalid, nil // It does count bytes.
		case err.Type == field.ErrorTypeForbidden && err.Detail != "" && !saysWhat().MatchString(err.Detail):
			err.Detail = "is not allowed (" + err.Detail + ")"
		case err.Type == field.ErrorTypeRequired && err.Detail != "" && !saysWhat().MatchString(err.Detail):
			err.Detail = "is required (" + err.Detail + ")"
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
		if either, ok := reflect.TypeAssert[intstr.IntOrString](v); ok && either.Type == intstr.Int {
			return int64(either.IntVal)
		} else if ok {
			return either.StrVal
		}
	}
	return nil
}

// aliases are fields that the server fills in from another, or names wrongly, and what a manifest has in their place.
var aliases = strings.NewReplacer("data[", "stringData[", "clusterIPs[0]", "clusterIP", "serviceAccountName", "serviceAccount", "metadata.taints", "spec.taints")

// writtenAt returns the path of what an error is about. The server's own may leave out a step or an index,
// as in spec.template.labels, or end at a map and quote one entry. Below where it leads, the nearest
// value that has its last keys, or the only one with the quoted text, is then taken.
func writtenAt(root *document.Node, err *field.Error) string {
	at, rest := root.Locate(err.Field)
	if other, missing := root.Locate(aliases.Replace(err.Field)); rest != "" && missing == "" {
		at, rest = other, ""
	}
	text := ""
	if err.BadValue != nil {
		text = fmt.Sprint(err.BadValue)
	}
	if rest != "" && err.Type != field.ErrorTypeRequired {
		if n := cmp.Or(nearest(at, rest, text), nearest(at, rest[max(strings.LastIndexByte(rest, '.'), 0):], text)); n != nil {
			at, rest = n, ""
		}
	}
	// A default, such as 0, may be anywhere by chance.
	if quoted := quoting(at, text); len(quoted) == 1 && (len(text) > 1 || text != "" && rest == "") {
		return quoted[0].Path()
	}
	return at.Path() + rest
}

// nearest returns what a path leads to from the shallowest value at or below n where it leads to a text.
// Without a text to go by, it must be the only one from n or from its children.
func nearest(n *document.Node, path, text string) *document.Node {
	for depth, level := 0, []*document.Node{n}; len(level) > 0 && (text != "" || depth < 2); depth++ {
		var found, next []*document.Node
		for _, parent := range level {
			if at, rest := parent.Locate(path); rest == "" && (text == "" || at.Spelling() == text || len(quoting(at, text)) > 0) {
				found = append(found, at)
			}
			next = append(next, parent.Children()...)
		}
		if level = next; len(found) == 1 || len(found) > 1 && text != "" {
			return found[0]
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
