package compat

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"
	celmodel "k8s.io/apiserver/pkg/cel"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

// A pair is the two schemas of a value. It is zero for a value of which nothing is known.
type pair struct{ old, now *schemas.Schema }

// lacks reports whether no old value has a field, even with the new defaults.
func (p pair) lacks(name string) bool {
	if p.old == nil || p.old.Type != schemas.Object || takesAnyKey(p.old) || p.old.Property(name) != nil {
		return false
	}
	return p.now.Property(name) != nil && p.now.Property(name).Default == nil
}

func pairOf(old, now *schemas.Schema) pair {
	if old == nil || now == nil {
		return pair{}
	}
	return pair{old.Resolved(), now.Resolved()}
}

// A scope decides, by their form, expressions about any value that the old schema accepts. In doubt it says no.
type scope struct {
	variables map[string]pair
	// known are true of that value.
	known []ast.Expr
	// present are fields that it has, where the expression in hand counts.
	present []ast.Expr
}

// call takes a call apart. The target of a method is its first argument.
func call(e ast.Expr) (function string, args []ast.Expr) {
	if e.Kind() != ast.CallKind {
		return "", nil
	}
	if e.AsCall().IsMemberFunction() {
		args = append(args, e.AsCall().Target())
	}
	return e.AsCall().FunctionName(), append(args, e.AsCall().Args()...)
}

func same(a, b ast.Expr) bool {
	x, errX := parser.Unparse(a, ast.NewSourceInfo(nil))
	y, errY := parser.Unparse(b, ast.NewSourceInfo(nil))
	return errX == nil && errY == nil && x == y
}

func fieldName(e ast.Expr) string {
	name, _ := celmodel.Unescape(e.AsSelect().FieldName()) // Then the rule does not compile.
	return name
}

func (s scope) schemaOf(e ast.Expr) pair {
	switch e.Kind() {
	case ast.IdentKind:
		return s.variables[e.AsIdent()]
	case ast.SelectKind:
		if outer := s.schemaOf(e.AsSelect().Operand()); outer.old != nil {
			return pairOf(outer.old.Property(fieldName(e)), outer.now.Property(fieldName(e)))
		}
	default:
	}
	return pair{}
}

// exists reports whether a variable or a field always has a value. To read one that has none is an error, which breaks a rule.
func (s scope) exists(e ast.Expr) bool {
	if e.Kind() != ast.SelectKind {
		return e.Kind() == ast.IdentKind
	}
	outer, name := s.schemaOf(e.AsSelect().Operand()), fieldName(e)
	return slices.ContainsFunc(s.present, func(field ast.Expr) bool { return same(field, e) }) ||
		outer.old != nil && s.exists(e.AsSelect().Operand()) && (mustSet(outer.old, name) || cmp.Or(outer.now.Property(name), new(schemas.Schema)).Default != nil)
}

// isTest reports whether an expression only asks for a field, and cannot be an error.
func (s scope) isTest(e ast.Expr) bool {
	function, args := call(e)
	return function == operators.LogicalNot && s.isTest(args[0]) ||
		function == "has" && len(args) == 1 && args[0].Kind() == ast.SelectKind && s.exists(args[0].AsSelect().Operand())
}

// assuming returns the scope in which an expression is not the opposite of a value. It has the fields that this shows.
func (s scope) assuming(e ast.Expr, value bool) scope {
	switch function, args := call(e); {
	case function == operators.LogicalNot:
		return s.assuming(args[0], !value)
	case function == operators.LogicalAnd && value, function == operators.LogicalOr && !value:
		return s.assuming(args[0], value).assuming(args[1], value)
	case value && s.isTest(e):
		s.present = append(slices.Clip(s.present), args[0])
	}
	return s
}

// inside returns the scope of the body of a macro. It knows what a known all says of each item.
func (s scope) inside(args []ast.Expr) scope {
	inner, list := scope{variables: maps.Clone(s.variables), present: s.present}, s.schemaOf(args[0])
	if inner.variables[args[1].AsIdent()] = (pair{}); list.old != nil {
		inner.variables[args[1].AsIdent()] = pairOf(list.old.Items, list.now.Items)
	}
	for _, e := range s.known {
		if function, known := call(e); function == "all" && len(known) == 3 && same(known[0], args[0]) && same(known[1], args[1]) {
			inner.known = append(inner.known, known[2])
		}
	}
	return inner
}

// holds reports whether an expression is always true.
func (s scope) holds(e ast.Expr) bool {
	for i, fact := range s.known {
		function, args := call(fact)
		rest := slices.Delete(slices.Clone(s.known), i, i+1)
		given := func(facts ...ast.Expr) bool {
			return scope{s.variables, slices.Concat(rest, facts), s.present}.holds(e)
		}
		switch {
		case same(fact, e), isWeaker(e, fact):
			return true
		case function == operators.LogicalAnd:
			return given(args...)
		}
	}
	return s.follows(e) || slices.ContainsFunc(s.known, func(fact ast.Expr) bool { return s.followsByCases(e, fact) })
}

// followsByCases reports whether an expression holds in each case of a fact that has several.
func (s scope) followsByCases(e, fact ast.Expr) bool {
	given := func(one ast.Expr, goal ast.Expr) bool {
		return scope{s.variables, []ast.Expr{one}, s.present}.holds(goal)
	}
	function, cases := call(fact)
	if own, args := call(e); function == operators.Conditional && own == function && same(args[0], cases[0]) {
		return given(cases[1], args[1]) && given(cases[2], args[2])
	}
	return function == operators.LogicalOr && given(cases[0], e) && given(cases[1], e)
}

// follows is [scope.holds] by the parts of the expression.
func (s scope) follows(e ast.Expr) bool {
	switch function, args := call(e); {
	case function == operators.LogicalAnd:
		return s.holds(args[0]) && s.holds(args[1])
	case function == operators.LogicalOr:
		return s.assuming(args[1], false).holds(args[0]) || s.assuming(args[0], false).holds(args[1])
	case function == operators.LogicalNot:
		return s.fails(args[0])
	case function == operators.Conditional:
		return s.fails(args[0]) && s.holds(args[2]) || s.holds(args[0]) && s.holds(args[1]) ||
			s.isTest(args[0]) && s.assuming(args[0], true).holds(args[1]) && s.assuming(args[0], false).holds(args[2])
	case function == operators.NotEquals:
		return s.cannotEqual(args[0], args[1])
	case function == operators.LessEquals:
		size, of := call(args[0])
		bound, ok := constant(args[1])
		return size == "size" && ok && s.mostItems(of[0]) <= bound
	case function == "all" && len(args) == 3:
		return s.exists(args[0]) && s.inside(args).holds(args[2])
	default:
		return e.Kind() == ast.LiteralKind && e.AsLiteral() == types.True
	}
}

// fails reports whether an expression is always false.
func (s scope) fails(e ast.Expr) bool {
	switch function, args := call(e); {
	case function == operators.LogicalAnd:
		return s.assuming(args[1], true).fails(args[0]) || s.assuming(args[0], true).fails(args[1])
	case function == operators.LogicalOr:
		return s.fails(args[0]) && s.fails(args[1])
	case function == operators.LogicalNot:
		return s.holds(args[0])
	case function == operators.Equals:
		return s.cannotEqual(args[0], args[1])
	case function == "has" && len(args) == 1 && args[0].Kind() == ast.SelectKind:
		outer := args[0].AsSelect().Operand()
		return s.exists(outer) && s.schemaOf(outer).lacks(fieldName(args[0]))
	case (function == "exists" || function == "exists_one") && len(args) == 3:
		return s.exists(args[0]) && s.inside(args).fails(args[2])
	default:
		return e.Kind() == ast.LiteralKind && e.AsLiteral() == types.False
	}
}

// cannotEqual reports whether a field's old enum lacks a constant.
func (s scope) cannotEqual(field, literal ast.Expr) bool {
	p := s.schemaOf(field)
	if p.old == nil || len(p.old.Enum) == 0 || literal.Kind() != ast.LiteralKind || !s.exists(field) {
		return false
	}
	value := document.From(literal.AsLiteral().Value())
	return !slices.ContainsFunc(append(slices.Clip(p.old.Enum), p.now.Default), func(v schemas.Value) bool { return document.Equal(document.From(v), value) })
}

// mostItems bounds the size of a value.
func (s scope) mostItems(e ast.Expr) float64 {
	if function, args := call(e); function == "filter" && len(args) == 3 && s.exists(args[0]) && s.inside(args).fails(args[2]) {
		return 0
	}
	if old := s.schemaOf(e).old; old != nil && s.exists(e) {
		if most := cmp.Or(old.MaxItems, old.MaxLength, old.MaxProperties); most != nil {
			return float64(*most)
		}
	}
	return math.Inf(1)
}

func constant(e ast.Expr) (float64, bool) {
	if e.Kind() != ast.LiteralKind {
		return 0, false
	}
	return numberOf(document.From(e.AsLiteral().Value()))
}

// isWeaker reports whether one comparison follows from another of the same value.
func isWeaker(e, fact ast.Expr) bool {
	is, args := call(e)
	was, known := call(fact)
	if len(args) != 2 || len(known) != 2 || !same(args[0], known[0]) {
		return false
	}
	if is == operators.In && args[1].Kind() == ast.ListKind && (was == operators.Equals || was == operators.In && known[1].Kind() == ast.ListKind) {
		choices := known[1:]
		if was == operators.In {
			choices = known[1].AsList().Elements()
		}
		return !slices.ContainsFunc(choices, func(choice ast.Expr) bool {
			return !slices.ContainsFunc(args[1].AsList().Elements(), func(other ast.Expr) bool { return same(choice, other) })
		})
	}
	directions := map[string]float64{operators.Less: 1, operators.LessEquals: 1, operators.Greater: -1, operators.GreaterEquals: -1}
	direction, allowsEqual := directions[is], is == operators.LessEquals || is == operators.GreaterEquals
	if direction == 0 || directions[was] != direction && was != operators.Equals {
		return false
	}
	bound, ok := constant(args[1])
	old, isConstant := constant(known[1])
	return same(args[1], known[1]) && allowsEqual || ok && isConstant && direction*old < direction*bound
}
