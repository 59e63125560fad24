package kptfile

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/expr"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/yamllayout"
)

// ExpressionsPrefix begins the key of an annotation that holds a function's
// [Expressions] as YAML, where kpt ignores them. The function's name follows,
// or its position, as in mutators.0.
const ExpressionsPrefix = "expressions.weft.dev/"

// Expressions are the fields of a function that kpt refuses.
type Expressions struct {
	When *expr.Source `yaml:"when,omitempty"`
	// Condition is another name for When, to which [Parse] moves it.
	Condition      *expr.Source `yaml:"condition,omitempty"`
	ConfigMapExprs []MapExpr    `yaml:"configMapExprs,omitempty"`
	ConfigExprs    []FieldExpr  `yaml:"configExprs,omitempty"`
}

// IsZero reports whether there is no expression.
func (e Expressions) IsZero() bool {
	return e.When == nil && e.Condition == nil && len(e.ConfigMapExprs)+len(e.ConfigExprs) == 0
}

// A MapExpr gives one entry of a ConfigMap. It has one key and one value.
type MapExpr struct {
	Key       *string      `yaml:"key"`
	KeyExpr   *expr.Source `yaml:"keyExpr"`
	Value     *string      `yaml:"value"`
	ValueExpr *expr.Source `yaml:"valueExpr"`
}

// A FieldExpr sets a field of a function's config.
type FieldExpr struct {
	Path      string       `yaml:"path"`
	ValueExpr *expr.Source `yaml:"valueExpr"`
}

// place says where the expressions are that were read from root, whose own path is prefix.
func (r *reader) place(in Expressions, root *yaml.Node, prefix string) {
	all := []*expr.Source{in.When, in.Condition}
	for _, e := range in.ConfigMapExprs {
		all = append(all, e.KeyExpr, e.ValueExpr)
	}
	for _, e := range in.ConfigExprs {
		all = append(all, e.ValueExpr)
	}
	for _, e := range all {
		if e != nil {
			e.Place(r.file, r.data, root)
			e.Field = prefix + e.Field
		}
	}
}

// annotations gives the functions the expressions that annotations hold for them.
func (r *reader) annotations(k *Kptfile, value *document.Node, root *yaml.Node) {
	named := map[string][]*Function{}
	for list, functions := range map[string][]*Function{"mutators.": k.Pipeline.Mutators, "validators.": k.Pipeline.Validators} {
		for i, f := range functions {
			named[list+strconv.Itoa(i)] = []*Function{f}
			if f.Name != "" {
				named[f.Name] = append(named[f.Name], f)
			}
		}
	}
	for _, note := range value.Get("metadata", "annotations").Fields() {
		key, pos := note.Key(), note.Pos()
		name, ok := strings.CutPrefix(key, ExpressionsPrefix)
		switch found := named[name]; {
		case !ok:
		case len(found) == 0:
			r.problems.Addf(pos, key, "the pipeline has no function %q%s", name, hint(name, slices.Sorted(maps.Keys(named))))
		case len(found) > 1:
			r.problems.Addf(pos, key, "%d functions are named %q", len(found), name)
		case !found[0].IsZero():
			r.problems.Addf(pos, key, "%s has expressions already; keep them in one place", found[0].Field)
		default:
			r.annotation(found[0], yamllayout.Follow(root, note.Route()))
		}
	}
}

func hint(name string, known []string) string {
	if near := suggest.Nearest(name, known); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	return "; known are: " + strings.Join(known, ", ")
}

// annotation reads the YAML in a string, with the positions that it has in the file.
func (r *reader) annotation(f *Function, text *yaml.Node) {
	start := diag.Position{File: r.file, Line: text.Line, Column: text.Column}
	switch lines := strings.Split(string(document.Normalize(r.data)), "\n"); {
	case text.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		start.Column++
	case text.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && start.Line < len(lines):
		next := lines[start.Line]
		start.Line, start.Column = start.Line+1, len(next)-len(strings.TrimLeft(next, " "))+1
	}
	stream, err := krm.ReadFile("the annotation", []byte(text.Value))
	if err == nil && stream.Len() != 1 {
		err = fmt.Errorf("there must be one document, not %d", stream.Len())
	}
	if err != nil {
		r.problems.Addf(start, "", "%v", err)
		return
	}
	root := stream.Items()[0].YNode()
	yamllayout.Walk(root, func(n *yaml.Node) { n.Line, n.Column = start.Line+max(n.Line, 1)-1, start.Column+max(n.Column, 1)-1 })
	found := document.Decode(yamllayout.Written(r.file, root), &f.Expressions, document.AnyScalar)
	r.problems = append(r.problems, found.Map(func(d *diag.Diagnostic) { d.Field = f.Field + "." + d.Field })...)
	r.place(f.Expressions, root, f.Field+".")
}
