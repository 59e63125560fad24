package check

import (
	"slices"
	"strings"

	"github.com/weft/weft/gen/internal/expr"
	"github.com/weft/weft/gen/internal/layout"
	"github.com/weft/weft/schemas"
)

func (s *site) junctors(schema *schemas.Schema, v subject) []Check {
	var checks []Check
	for _, branch := range schema.AllOf {
		checks = append(checks, s.all(branch, v)...)
	}
	if holds, ok := s.branches("anyOf", schema.AnyOf, v); ok && !restatesUnion(schema.AnyOf, v) {
		checks = append(checks, demand(expr.Or(holds...), "must have at least one of: "+describeEach(schema.AnyOf)))
	}
	if holds, ok := s.branches("oneOf", schema.OneOf, v); ok && !restatesUnion(schema.OneOf, v) {
		count := expr.Call("countTrue", expr.New(expr.OpList, holds...))
		checks = append(checks, demand(expr.Eq(count, expr.Int(1)), "must have exactly one of: "+describeEach(schema.OneOf)))
	}
	if schema.Not != nil {
		if holds, ok := s.branches("not", []*schemas.Schema{schema.Not}, v); ok {
			checks = append(checks, demand(expr.Not(holds[0]), "must not have "+describe(schema.Not)))
		}
	}
	return checks
}

// branches returns the condition of each branch. One that is inexact would let
// the junctor refuse a valid value, so then there are none.
func (s *site) branches(name string, branches []*schemas.Schema, v subject) ([]*expr.Expr, bool) {
	if len(branches) == 0 {
		return nil, false
	}
	trial := &site{Lowering: &Lowering{}, path: s.path, pos: s.pos}
	holds := make([]*expr.Expr, len(branches))
	for i, branch := range branches {
		holds[i] = expr.True
		for _, c := range trial.all(branch, v) {
			holds[i] = expr.And(holds[i], c.Holds)
		}
	}
	if trial.inexact || len(trial.Limits) > 0 {
		s.leaveOut(name, "one of its branches cannot be checked exactly")
		return nil, false
	}
	return holds, true
}

// restatesUnion reports whether the branches only list the members of v's type.
func restatesUnion(branches []*schemas.Schema, v subject) bool {
	var members []layout.Shape
	for _, branch := range branches {
		shape, isScalar := layout.ScalarShape(branch.Type)
		if !isScalar || len((&site{Lowering: &Lowering{}}).all(branch, v)) > 1 {
			return false
		}
		members = append(members, shape)
	}
	slices.Sort(members)
	return slices.Equal(members, v.t.Members)
}

func describeEach(branches []*schemas.Schema) string {
	texts := make([]string, len(branches))
	for i, branch := range branches {
		texts[i] = describe(branch)
	}
	return strings.Join(texts, "; ")
}

// describe sums up a branch for a message.
func describe(s *schemas.Schema) string {
	parts := slices.Clone(s.Required)
	add := func(when bool, text string) {
		if when {
			parts = append(parts, text)
		}
	}
	add(s.Type != schemas.Untyped, "type "+string(s.Type))
	add(s.Format != "", "format "+s.Format)
	add(s.Pattern != "", "pattern "+s.Pattern)
	add(len(s.Enum) > 0, "a value in "+JSON(s.Enum))
	for _, p := range s.Properties {
		if text := describe(p.Schema); text != otherLimits {
			parts = append(parts, p.Name+" with "+text)
		}
	}
	for _, branch := range s.AllOf {
		parts = append(parts, describe(branch))
	}
	add(len(s.AnyOf) > 0, "any of ("+describeEach(s.AnyOf)+")")
	add(len(s.OneOf) > 0, "one of ("+describeEach(s.OneOf)+")")
	if s.Not != nil {
		parts = append(parts, "not "+describe(s.Not))
	}
	if len(parts) == 0 {
		return otherLimits
	}
	return strings.Join(parts, " and ")
}

const otherLimits = "what the schema lists"
