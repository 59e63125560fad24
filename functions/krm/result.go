package krm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/weft/weft/internal/diag"

	"github.com/weft/weft/internal/document"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
)

// RefOf returns the name of an item.
func RefOf(item *yaml.RNode) diag.Object {
	return diag.Object{APIVersion: item.GetApiVersion(), Kind: item.GetKind(), Name: item.GetName(), Namespace: item.GetNamespace()}
}

// FileOf returns the file of an item, or nil if it has none.
func FileOf(item *yaml.RNode) *diag.ResultFile {
	notes := item.GetAnnotations()
	path := cmp.Or(notes[bookkeeping.Path], notes[bookkeeping.LegacyPath])
	if path == "" {
		return nil
	}
	index, _ := strconv.Atoi(cmp.Or(notes[bookkeeping.Index], notes[bookkeeping.LegacyIndex])) // The default is 0.
	return &diag.ResultFile{Path: path, Index: index}
}

// Failed reports whether any result is an error.
func Failed(results []diag.Result) bool {
	return slices.ContainsFunc(results, func(r diag.Result) bool { return r.Severity.Fails() })
}

// readResults reads a program's results, and gives each the file of its resource.
func readResults(v *document.Node, items []*yaml.RNode) ([]diag.Result, error) {
	if v.Type() == document.Null {
		return nil, nil
	}
	if v.Type() != document.Array {
		return nil, fmt.Errorf("results must be a list, not %s", v.Type())
	}
	var (
		results []diag.Result
		files   = map[diag.Object]*yaml.RNode{}
	)
	for i, entry := range v.Items() {
		if entry.Type() == document.Null {
			continue
		}
		r, err := readResult(entry)
		if err != nil {
			return nil, fmt.Errorf("results[%d]: %w", i, err)
		}
		if len(files) == 0 {
			for _, item := range slices.Backward(items) {
				files[RefOf(item)] = item
			}
		}
		if r.File == nil && r.Resource != nil && files[*r.Resource] != nil {
			r.File = FileOf(files[*r.Resource])
		}
		results = append(results, r)
	}
	return results, nil
}

func readResult(v *document.Node) (diag.Result, error) {
	if v.Type() != document.Object {
		return diag.Result{}, fmt.Errorf("a result must be an object, not %s", v.Type())
	}
	var r diag.Result
	for _, e := range v.Fields() {
		var err error
		switch path, isText := e.Text(), e.Type() == document.String; {
		case e.Type() == document.Null:
		case !slices.Contains([]string{"message", "severity", "resourceRef", "field", "file", "tags"}, e.Key()):
			return r, fmt.Errorf("unknown field %q; a result has message, severity, resourceRef, field, file and tags", e.Key())
		case e.Key() == "field" && isText && path == "":
		case e.Key() == "field" && isText:
			r.Field = &diag.ResultField{Path: path}
		default:
			err = document.ToYAML(document.NewObject(e)).Decode(&r)
		}
		if err != nil {
			return r, fmt.Errorf("%s cannot be %s of that shape", e.Key(), e.Type())
		}
	}
	switch r.Severity = cmp.Or(r.Severity, diag.Error); {
	case r.Message == "":
		return r, errors.New("a result needs a message")
	case r.Field != nil && r.Field.Path == "":
		return r, errors.New("field needs a path")
	case r.File != nil && r.File.Path == "":
		return r, errors.New("file needs a path")
	case r.Severity != diag.Error && r.Severity != diag.Warning && r.Severity != diag.Info:
		return r, fmt.Errorf("severity must be error, warning or info, not %q", r.Severity)
	}
	return r, nil
}
