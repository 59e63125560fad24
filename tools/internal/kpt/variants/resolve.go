package variants

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/weft/weft/functions/expr"
)

// A resolver fills in the variables of one level. It keeps its first error, and does nothing after it.
type resolver struct {
	ctx   context.Context
	known expr.Vars
	// next is the level that gets what is left. The Kptfile compiles for itself.
	next level
	err  error
}

// resolve returns what is left of e, or else passes its value to use.
func (r *resolver) resolve(e *expression, next *expr.Env, want expr.Want, use func(expr.Value) error) *expression {
	if e == nil || r.err != nil {
		return nil
	}
	var res expr.Resolution
	if res, r.err = e.program.Resolve(r.ctx, r.known); r.err != nil {
		return nil
	}
	if res.Residual == "" {
		r.err = use(res.Value)
		return nil
	}
	left := &expression{Source: expr.Source{Text: res.Residual, Field: e.Field, Pos: e.Pos}}
	if next != nil {
		left.program, r.err = next.Compile(left.Source, want)
	}
	return left
}

// text returns the value of e, or else static and what is left of e.
func (r *resolver) text(static string, e *expression, next *expr.Env) (string, *expression) {
	left := r.resolve(e, next, expr.WantString, func(v expr.Value) (err error) {
		static, err = v.Text()
		return err
	})
	return static, left
}

func (r *resolver) entry(e mapExpr, next *expr.Env) mapExpr {
	var value string
	if e.Value != nil {
		value = *e.Value
	}
	e.Key, e.KeyExpr = r.text(e.Key, e.KeyExpr, next)
	if value, e.ValueExpr = r.text(value, e.ValueExpr, next); e.ValueExpr == nil {
		e.Value = &value
	}
	if e.Key == "" && e.KeyExpr == nil && r.err == nil {
		r.err = e.place().errorf("the key is empty")
	}
	return e
}

// overlay lays entries over a copy of static, and returns those that must wait.
// A later entry still beats an earlier one, whichever of them waits.
func (r *resolver) overlay(static map[string]string, entries []mapExpr, next *expr.Env) (map[string]string, []mapExpr) {
	data := map[string]string{}
	maps.Copy(data, static)
	var left []mapExpr
	for _, e := range entries {
		if e = r.entry(e, next); e.KeyExpr == nil {
			left = slices.DeleteFunc(left, func(earlier mapExpr) bool { return earlier.Key == e.Key })
		}
		if e.KeyExpr != nil || e.ValueExpr != nil || slices.ContainsFunc(left, func(earlier mapExpr) bool { return earlier.KeyExpr != nil }) {
			left = append(left, e)
		} else {
			data[e.Key] = *e.Value
		}
	}
	return data, left
}

func (r *resolver) settings(s Settings) Settings {
	c := &s.PackageContext
	c.Data, c.DataExprs = r.overlay(c.Data, c.DataExprs, r.next.context)
	keys, expressions := slices.Clone(c.RemoveKeys), c.RemoveKeyExprs
	c.RemoveKeyExprs = nil
	for _, e := range expressions {
		if key, left := r.text("", e, r.next.context); left != nil {
			c.RemoveKeyExprs = append(c.RemoveKeyExprs, left)
		} else {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	c.RemoveKeys = slices.Compact(keys)
	s.Pipeline.Mutators, s.Pipeline.Validators = r.functions(s.Pipeline.Mutators), r.functions(s.Pipeline.Validators)
	return s
}

// functions leaves out those whose condition is known to be false.
func (r *resolver) functions(functions []function) (kept []function) {
	next := r.next.pipeline
	for _, f := range functions {
		run := true
		f.When = r.resolve(f.When, next, expr.WantBool, func(v expr.Value) (err error) {
			run, err = v.Bool()
			return err
		})
		if !run {
			continue
		}
		if f.ConfigPath == "" {
			f.ConfigMap, f.ConfigMapExprs = r.overlay(f.ConfigMap, f.ConfigMapExprs, next)
		} else { // It can have no configMap, so even values stay entries.
			f.ConfigMapExprs = slices.Clone(f.ConfigMapExprs)
			for i, e := range f.ConfigMapExprs {
				f.ConfigMapExprs[i] = r.entry(e, next)
			}
		}
		f.ConfigExprs = slices.Clone(f.ConfigExprs)
		for i, e := range f.ConfigExprs {
			f.ConfigExprs[i].ValueExpr = r.field(e.ValueExpr, next)
		}
		kept = append(kept, f)
	}
	return kept
}

// field resolves an entry of configExprs. Those have no plain form, so a value becomes a literal.
func (r *resolver) field(e *expression, next *expr.Env) *expression {
	literal := &expression{Source: expr.Source{Field: e.Field, Pos: e.Pos}}
	return cmp.Or(r.resolve(e, next, expr.WantAny, func(v expr.Value) error {
		node, err := v.Node()
		if literal.Text = node.String(); err == nil && next != nil {
			literal.program, err = next.Compile(literal.Source, expr.WantAny)
		}
		return err
	}), literal)
}

// summary is all that an expression sees of an object.
func (m metadata) summary() map[string]any {
	return map[string]any{"name": m.Name, "namespace": m.Namespace, "labels": m.Labels, "annotations": m.Annotations}
}
