package kcl

import (
	"slices"

	"github.com/weft/weft/gen/internal/check"
	"github.com/weft/weft/gen/internal/emit"
	"github.com/weft/weft/gen/internal/expr"
	"github.com/weft/weft/gen/internal/layout"
)

// whyNotOwn returns why a schema's own check block cannot hold a condition, or "".
func whyNotOwn(holds *expr.Expr) string {
	if holds.UsesWhole(expr.SelfVar) {
		return "a KCL schema cannot refer to itself as a whole"
	}
	if holds.Contains(func(e *expr.Expr) bool {
		return e.Op == expr.OpField && e.Args[0].Same(expr.Self) && !isNameable(e.Field)
	}) {
		return "a KCL schema cannot refer to its own quoted attribute"
	}
	return ""
}

func isNameable(f *layout.Field) bool {
	_, ok := identifier(f.Name)
	return ok
}

func isOwn(c check.Check) bool { return whyNotOwn(c.Holds) == "" && whyNotOwn(c.Message) == "" }

// objectChecks returns every check on an object and its fields, as conditions
// on [expr.Self]. Fields come first, since rules rely on their being valid.
func (g *generator) objectChecks(o *layout.Object) []check.Check {
	var checks []check.Check
	for _, f := range o.Fields {
		if !o.Unit.IsValues && g.isUnchecked(f.Type) {
			continue
		}
		written := expr.Written(expr.Self, f)
		if o.Unit.IsValues && f.Required && !f.Type.Nullable {
			// A chart makes its values' instance in a check, where KCL misses what is missing.
			checks = append(checks, check.Check{Holds: expr.New(expr.OpNotNull, written), Message: expr.Const(f.Name + " is required")})
		}
		for _, c := range g.valueChecks(f.Type, written) {
			// KCL looks for missing attributes only after it has run the checks.
			checks = append(checks, c.Under(expr.New(expr.OpNotNull, written)).Below(f.Name))
		}
	}
	for _, c := range g.Checks.Object(o).List {
		var present []*expr.Expr
		for _, f := range o.Fields {
			reads := func(e *expr.Expr) bool { return e.Field == f && e.Args[0].Same(expr.Self) }
			if f.Required && !f.Type.Nullable && (c.Holds.Contains(reads) || c.Message.Contains(reads)) {
				present = append(present, expr.New(expr.OpNotNull, expr.Written(expr.Self, f)))
			}
		}
		checks = append(checks, c.Under(expr.And(present...)))
	}
	return checks
}

// isUnchecked reports whether t is a scalar whose type says all, as most are.
func (g *generator) isUnchecked(t *layout.Type) bool {
	return scalarNames[t.Shape] != "" && len(g.Checks.Type(t).List) == 0
}

// deferredChecks returns the checks that an object leaves to its holders.
func (g *generator) deferredChecks(o *layout.Object) []check.Check {
	if g.IsExternal(o.Unit) {
		return nil
	}
	if _, started := g.deferred[o]; !started {
		g.deferred[o] = nil // A definition can hold itself.
		g.deferred[o] = slices.DeleteFunc(g.objectChecks(o), isOwn)
	}
	return g.deferred[o]
}

// valueChecks returns the checks that the holder of a value must make.
func (g *generator) valueChecks(t *layout.Type, written *expr.Expr) []check.Check {
	var checks []check.Check
	demand := func(holds *expr.Expr, message string) {
		checks = append(checks, check.Check{Holds: holds, Message: expr.Const(message)})
	}
	if takesAny(t) && t.Shape != layout.Free && !g.Options.Models {
		demand(expr.Call("isObject", written), "must be an object")
	}
	switch t.Shape {
	case layout.Struct:
		if takesAny(t) {
			checks = append(checks, instanceChecks(t, written)...)
		}
		for _, c := range g.deferredChecks(t.Object) {
			checks = append(checks, c.On(written))
		}
	case layout.List:
		item := &expr.Var{Hint: "item"}
		guard := expr.New(expr.OpNotNull, expr.Ref(item))
		if !t.HoldsNull() && !g.Options.Models {
			// None passes for a value of any type.
			demand(expr.Not(expr.New(expr.OpIn, expr.Null, written)), "must not hold None")
			guard = expr.True
		}
		for _, c := range g.valueChecks(t.Elem, expr.Ref(item)) {
			checks = append(checks, c.Under(guard).ForEach(item, written).Below("[]"))
		}
	case layout.Map:
		value := &expr.Var{Hint: "value"}
		for _, c := range g.valueChecks(t.Elem, expr.Ref(value)) {
			checks = append(checks, c.ForEach(value, expr.Call("valuesOf", written)).Below("[*]"))
		}
	default:
	}
	for _, c := range g.Checks.Type(t).List {
		checks = append(checks, c.On(written))
	}
	return checks
}

// instanceChecks returns the checks that an untyped value would pass for t. Of
// an instance made in a check, KCL neither looks for the missing attributes nor
// converts the nested dicts, so each level is spelled out.
func instanceChecks(t *layout.Type, written *expr.Expr) []check.Check {
	var checks []check.Check
	switch t.Shape {
	case layout.List:
		item := &expr.Var{Hint: "item"}
		for _, c := range instanceChecks(t.Elem, expr.Ref(item)) {
			checks = append(checks, c.ForEach(item, written).Below("[]"))
		}
	case layout.Struct:
		checks = append(checks, check.Check{Holds: expr.Conforms(written, t), Message: expr.Const("must be a valid " + t.Name)})
		for _, f := range t.Object.Fields {
			field := expr.Written(written, f)
			present := expr.New(expr.OpNotNull, field)
			if f.Required {
				checks = append(checks, check.Check{Holds: present, Message: expr.Const(f.Name + " is required")})
			}
			for _, c := range instanceChecks(f.Type, field) {
				checks = append(checks, c.Under(present).Below(f.Name))
			}
		}
	default:
	}
	return checks
}

func (f *file) checkBlock(o *layout.Object) {
	f.fields, f.variables = emit.Names{"len": o.Open}, map[*expr.Var]string{}
	for _, field := range o.Fields {
		f.fields[field.Name] = true
	}
	started := false
	for _, c := range f.objectChecks(o) {
		if !isOwn(c) {
			if o.IsKind() {
				f.Checks.Withdraw(c, o.Schema.Pos, "", "a KCL schema cannot refer to its own quoted attribute")
			}
			continue
		}
		if !started {
			f.line(0)
			f.line(1, "check:")
			started = true
		}
		f.checkLine(c)
	}
}

// checkLine prints the presence tests that open a condition as its "if".
func (f *file) checkLine(c check.Check) {
	holds := expr.Simplify(c.Holds)
	var guards []*expr.Expr
	for holds.Op == expr.OpOr && holds.Args[0].Op == expr.OpNot && holds.Args[0].Args[0].Op == expr.OpNotNull {
		guards, holds = append(guards, holds.Args[0].Args[0]), expr.Or(holds.Args[1:]...)
	}
	condition := f.expr(holds, precOr)
	if len(guards) > 0 {
		condition += " if " + f.expr(expr.And(guards...), precOr)
	}
	f.line(2, condition, ", ", f.expr(c.Text(), precPrimary))
}
