// Package check lowers all that a schema demands of a value, beyond its type,
// to conditions on [expr.Self]: keywords, junctors, list types, CEL rules, and
// the augments' rules of single values.
//
// A check accepts whatever the server accepts. What cannot be lowered so is
// left out and recorded as a limit.
package check

import (
	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/internal/cel"
	"github.com/weft/weft/gen/internal/expr"
	"github.com/weft/weft/gen/internal/layout"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas"
)

// A Check is a condition on a value that is not null.
type Check struct {
	Holds *expr.Expr
	// Message is a string that says what is wrong, such as "must be at least 1".
	Message *expr.Expr
	// Path leads from the value to the part of it that Message is about.
	Path string
	// Keyword is set where Holds is a single keyword, and explains itself.
	Keyword string
	// Rule is set for a CEL rule.
	Rule *schemas.Rule
}

// Checks holds what is known about a type or an object.
type Checks struct {
	List []Check
	// Notes tell the reader of the documentation what is not in List.
	Notes []string
}

var noChecks = &Checks{}

// A Lowering lowers the checks of one package, each once.
type Lowering struct {
	// Refuse, if set, returns why the language cannot attach a check to a kind's
	// root, or "" if it can.
	Refuse func(holds *expr.Expr) string

	Limits diag.List
	Rules  gen.RuleCount

	compiler cel.Compiler
	types    map[*layout.Type]*Checks
	objects  map[*layout.Object]*Checks
}

// Type returns the checks on a value as it is written for t. They leave out
// those of its elements, and those of its object.
func (l *Lowering) Type(t *layout.Type) *Checks {
	if l.types[t] == nil {
		if len(t.Narrowing)+len(t.Values) == 0 && (t.Shape == layout.Struct || layout.OnlyTyped(t.Schema) && !refusesNullElements(t)) {
			return noChecks
		}
		s := &site{Lowering: l, path: t.Path, pos: t.Pos}
		self := subject{x: expr.View(expr.Self, t), t: t}
		var list []Check
		if t.Shape != layout.Struct {
			list = append(nullableElements(self), s.own(self)...)
		}
		for _, narrowing := range t.Narrowing {
			list = append(list, s.all(narrowing, self)...)
		}
		list = append(list, s.values(t.Values, self)...)
		if l.types == nil {
			l.types = map[*layout.Type]*Checks{}
		}
		l.types[t] = s.finish(list)
	}
	return l.types[t]
}

// Object returns the checks on a whole object, which leave out those of its fields.
func (l *Lowering) Object(o *layout.Object) *Checks {
	if l.objects[o] == nil {
		s := &site{Lowering: l, path: o.Path, pos: o.Schema.Pos}
		all := nullableFields(o)
		if !layout.OnlyTyped(o.Schema) {
			all = append(all, s.own(subject{x: expr.Self, t: o.Type()})...)
		}
		all = append(all, s.values(o.Values, subject{x: expr.Self, t: o.Type()})...)
		var list []Check
		for _, c := range all {
			if !o.IsKind() || l.Refuse == nil || l.Refuse(c.Holds) == "" {
				list = append(list, c)
			} else {
				s.withdraw(c, l.Refuse(c.Holds))
			}
		}
		if l.objects == nil {
			l.objects = map[*layout.Object]*Checks{}
		}
		l.objects[o] = s.finish(list)
	}
	return l.objects[o]
}

// Withdraw records that a language found no place for a check of the value at path.
func (l *Lowering) Withdraw(c Check, pos schemas.Position, path, reason string) {
	(&site{Lowering: l, path: path, pos: pos}).withdraw(c, reason)
}

// A site is the place in a schema whose checks are being lowered.
type site struct {
	*Lowering
	path  string
	pos   schemas.Position
	notes []string
	// inexact is set once a keyword has been left out.
	inexact bool
}

// A subject is a viewed value that is not null.
type subject struct {
	x *expr.Expr
	t *layout.Type
}

func (s *site) finish(list []Check) *Checks {
	checks := &Checks{Notes: s.notes}
	for _, c := range list {
		if c.Holds = expr.Simplify(c.Holds); !c.Holds.Same(expr.True) {
			checks.List = append(checks.List, c)
		}
	}
	return checks
}

func (s *site) leaveOut(what, reason string) {
	s.inexact = true
	s.Limits.Addf(s.pos, s.path, "%s is not checked: %s", what, reason)
	s.notes = append(s.notes, "Only the API server checks "+what+".")
}

func (s *site) withdraw(c Check, reason string) {
	if c.Rule != nil {
		s.Rules.Compiled--
		s.leaveOutRule(*c.Rule, reason)
		return
	}
	message, _ := c.Text().Value.(string)
	s.leaveOut("the demand `"+message+"`", reason)
}

func demand(holds *expr.Expr, message string) Check {
	return Check{Holds: holds, Message: expr.Const(message)}
}

func keyword(name string, holds *expr.Expr, message string) Check {
	return Check{Holds: holds, Message: expr.Const(message), Keyword: name}
}

// Below returns c as seen from one step further up: a field's name, [] or [*].
func (c Check) Below(step string) Check {
	if c.Path != "" && c.Path[0] != '[' {
		step += "."
	}
	c.Path, c.Keyword = step+c.Path, ""
	return c
}

// Text returns the message with the path in front of it.
func (c Check) Text() *expr.Expr {
	if c.Path == "" {
		return c.Message
	}
	if text, ok := c.Message.Value.(string); ok {
		return expr.Const(c.Path + ": " + text)
	}
	return expr.New(expr.OpAdd, expr.Const(c.Path+": "), c.Message)
}

// Under returns c for a value that is there only where guard holds.
func (c Check) Under(guard *expr.Expr) Check {
	c.Holds = expr.Implies(guard, c.Holds)
	if c.Message.Op != expr.OpConst {
		c.Message = expr.If(guard, c.Message, expr.Const(""))
	}
	return c
}

// ForEach returns a check on the variable v as one on every item of a list.
func (c Check) ForEach(v *expr.Var, list *expr.Expr) Check {
	if c.Message.Op != expr.OpConst {
		failing := expr.Loop(expr.OpFilter, v, list, expr.Not(c.Holds))
		c.Message = expr.Call("firstText", expr.Loop(expr.OpMap, v, failing, c.Message))
	}
	c.Holds = expr.Loop(expr.OpAll, v, list, c.Holds)
	return c
}

// On returns c with another value in place of [expr.Self].
func (c Check) On(value *expr.Expr) Check {
	c.Holds, c.Message = c.Holds.Replace(expr.SelfVar, value), c.Message.Replace(expr.SelfVar, value)
	return c
}
