package gitops

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
)

var variable = lazy.Regexp(`\$\{([_[:alpha:]]\w*)[^}]*\}`)

// IsVariable reports whether Flux takes a text as the name of a variable.
func IsVariable(name string) bool {
	m := variable().FindStringSubmatch("${" + name + "}")
	return m != nil && m[1] == name
}

func isExempt(root *document.Node) bool {
	const key = "kustomize.toolkit.fluxcd.io/substitute"
	return root.Get("metadata", "labels", key).Text() == "disabled" || root.Get("metadata", "annotations", key).Text() == "disabled"
}

// fill leaves a text as it is if one of its variables has neither a value nor a default.
func (a *Applied) fill(n *document.Node, variables map[string]string) *document.Node {
	filled := func(text string) *document.Node {
		value, err := substitute(text, variables)
		if name, ok := errors.AsType[unsetError](err); ok {
			d := n.Problem(diag.UnfilledVariable, "Flux would leave ${%s} empty, or fail; %s", string(name), advice(string(name)))
			d.Severity = diag.Warning
			a.unfilled = append(a.unfilled, d)
		} else if err != nil {
			a.faults = append(a.faults, n.Problem(diag.Syntax, "Flux cannot fill in the variables: %v", err))
		}
		return value
	}
	value := n
	if strings.Contains(n.Text(), "$") {
		if value = cmp.Or(filled(n.Text()), n); value.Type() != document.String {
			a.retyped = append(a.retyped, n.Pos())
		}
	}
	if strings.Contains(n.Key(), "$") {
		value = value.As(cmp.Or(filled(n.Key()).Spelling(), n.Key()))
	}
	return value
}

type unsetError string

func (e unsetError) Error() string { return string(e) + " is not set" }

// substitute does to one text what Flux does to a whole object: it prints YAML, replaces, and reads the result.
// So quotes in the file do not last, and "${PORT}" becomes a number. No error quotes a value.
func substitute(text string, variables map[string]string) (*document.Node, error) {
	printed, err := yaml.Marshal([]string{text})
	if err != nil {
		return nil, err
	}
	template, err := envsubst.Parse(string(printed))
	if err != nil {
		return nil, fmt.Errorf("%w; write $$ for a dollar sign", err)
	}
	var last string
	replaced, err := template.Execute(func(name string) (string, bool) {
		value, ok := variables[name]
		last = name
		return strings.ReplaceAll(value, "\n", ""), ok
	})
	if err != nil {
		return nil, unsetError(last)
	}
	values, err := document.Parse("", []byte(replaced))
	if err != nil || len(values) != 1 || len(values[0].Items()) != 1 {
		return nil, errors.New("the result is not YAML")
	}
	return values[0].Items()[0].As(""), nil
}

func advice(name string) string { return "give its value with --substitute " + name + "=VALUE" }

// explain names the flag in each error about a value that still has a variable. That takes the place of its warning.
func (a Applied) explain(found diag.List) diag.List {
	refused := map[string]bool{}
	found = found.Map(func(d *diag.Diagnostic) {
		n, rest := a.Root.Locate(d.Field)
		if d.Code == diag.WrongType && slices.Contains(a.retyped, d.Pos) {
			d.Message = fmt.Sprintf("Flux makes %s of this, even in quotes; for a string, put quotes in the variable's value", n.Type())
		}
		if rest != "" || !d.Severity.Fails() || isExempt(a.Root) || d.Code == diag.UnknownField {
			return
		}
		if m := variable().FindStringSubmatch(n.Key() + n.Text()); m != nil && (a.Kind != "Secret" || m[0] == n.Text()) {
			refused[d.Field] = true
			hint := "; if Flux fills in " + m[1] + ", " + advice(m[1])
			if d.Message += hint; d.Full != "" {
				d.Full += hint
			}
		}
	})
	return slices.Concat(found, a.faults, a.unfilled.Filter(func(d diag.Diagnostic) bool { return !refused[d.Field] }))
}
