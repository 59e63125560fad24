package krm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// ResultAt returns a result about a field of an item, or about all of it if path is empty.
func ResultAt(item *yaml.RNode, severity diag.Severity, path, format string, args ...any) diag.Result {
	r := diag.Result{Message: fmt.Sprintf(format, args...), Severity: severity, Resource: new(yamllayout.Named(item.YNode())), File: FileOf(item)}
	if path != "" {
		r.Field = &diag.ResultField{Path: path}
	}
	return r
}

// WarnOfConfig adds a warning for each of some problems of the config's fields.
func (l *List) WarnOfConfig(problems diag.List) {
	for _, d := range problems {
		l.Results = append(l.Results, ResultAt(l.Config, diag.Warning, d.Field, "%s", d.Message))
	}
}

// FileOf returns the file of an item, or nil if it has none.
func FileOf(item *yaml.RNode) *diag.ResultFile {
	notes := yamllayout.Get(item.YNode(), "metadata", "annotations")
	path := cmp.Or(yamllayout.Text(notes, bookkeeping.Path), yamllayout.Text(notes, bookkeeping.LegacyPath))
	if path == "" {
		return nil
	}
	index, _ := strconv.Atoi(cmp.Or(yamllayout.Text(notes, bookkeeping.Index), yamllayout.Text(notes, bookkeeping.LegacyIndex))) // The default is 0.
	return &diag.ResultFile{Path: path, Index: index}
}

// Failed reports whether any result is an error.
func Failed(results []diag.Result) bool {
	return slices.ContainsFunc(results, func(r diag.Result) bool { return r.Severity.Fails() })
}

// readResults reads a program's results, and gives each the file of its resource.
func readResults(v *document.Node, items []*yaml.RNode) (results []diag.Result, _ error) {
	var entries []*document.Node
	problems := document.Decode(document.Rooted(document.NewObject(v.As("results"))).Get("results"), &entries, document.Strict)
	files := map[diag.Object]*yaml.RNode{}
	for i := len(items) - 1; i >= 0 && len(entries) > 0; i-- {
		files[yamllayout.Named(items[i].YNode())] = items[i]
	}
	for _, entry := range entries {
		if entry == nil {
			continue
		}
		r, found := readResult(entry)
		if r.File == nil && r.Resource != nil && files[*r.Resource] != nil {
			r.File = FileOf(files[*r.Resource])
		}
		results, problems = append(results, r), append(problems, found...)
	}
	return results, problems.Err()
}

// readResult refuses an unknown field only at the top. Below that, other tools add their own.
func readResult(v *document.Node) (diag.Result, diag.List) {
	var top struct {
		Message  string            `yaml:"message"`
		Severity diag.Severity     `yaml:"severity"`
		Resource *document.Node    `yaml:"resourceRef"`
		Field    *document.Node    `yaml:"field"`
		File     *document.Node    `yaml:"file"`
		Tags     map[string]string `yaml:"tags"`
	}
	if problems := document.Decode(v, &top, document.AnyScalar); len(problems) > 0 {
		return diag.Result{}, problems
	}
	const lenient = document.AnyScalar | document.UnknownFields
	r := diag.Result{Message: top.Message, Severity: cmp.Or(top.Severity, diag.Error), Tags: top.Tags}
	problems := append(document.Decode(top.Resource, &r.Resource, lenient), document.Decode(top.File, &r.File, lenient)...)
	if top.Field != nil && (top.Field.Type() != document.String || top.Field.Text() != "") {
		valueOf := func(key string) (n yaml.Node) {
			if value := top.Field.Get(key); value != nil {
				n = *document.ToYAML(value)
			}
			return n
		}
		r.Field = &diag.ResultField{Path: cmp.Or(top.Field.Text(), top.Field.Get("path").Spelling()), Current: valueOf("currentValue"), Proposed: valueOf("proposedValue")}
	}
	for path, lacking := range map[string]bool{"message": r.Message == "", "field.path": r.Field != nil && r.Field.Path == "", "file.path": r.File != nil && r.File.Path == ""} {
		if lacking {
			problems = append(problems, v.ProblemAt(path, diag.Required, "is required"))
		}
	}
	if r.Severity.Fails() && r.Severity != diag.Error {
		problems = append(problems, v.ProblemAt("severity", diag.InvalidValue, "must be error, warning or info, not %q", r.Severity))
	}
	return r, problems
}
