package compat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/example"
)

// ruleDraws is how many values are tried against a rule.
const ruleDraws = 600

func (s site) rules() {
	for _, rule := range s.now.Rules {
		hints := example.HintsOf(rule)
		values := repeated(ruleDraws, hints, func(m *example.Maker, h example.Hints) *document.Node { return m.Value(s.old, h) })
		what, holds := "must now meet the rule", s.wasAlwaysMet(rule)
		switch {
		case holds && (isTransition(rule) || !changesDefault(s.old, s.now, hints.Names)):
			continue
		case holds:
			what = "can, with its new defaults, break the rule"
		case isTransition(rule):
			values, what = given(), "must now meet, in an update, the rule"
		}
		found := s.suspect(values, "%s %s", what, strings.Join(strings.Fields(rule.Rule), " "))
		found.rule, found.Pos, found.needsProof = &rule, cmp.Or(rule.Pos, found.Pos), holds
	}
}

// wasAlwaysMet reports whether the old schema shows that each of its values meets a rule.
func (s site) wasAlwaysMet(rule schemas.Rule) bool {
	facts := scope{variables: map[string]pair{"self": {s.old, s.now}, "oldSelf": {s.old, s.now}}}
	for _, old := range slices.Concat(s.old.Rules, boundRules(s.old)) {
		if old.Rule == rule.Rule && old.OptionalOldSelf == rule.OptionalOldSelf {
			return true
		}
		// One about updates says nothing of a new object.
		if e := example.ParseRule(old); e != nil && (!isTransition(old) || isTransition(rule)) {
			facts.known = append(facts.known, e)
		}
	}
	e := example.ParseRule(rule)
	return e != nil && facts.holds(e)
}

func boundRule(sign float64, bound float64, isOpen bool) schemas.Rule {
	return schemas.Rule{Rule: "self " + map[float64]string{1: ">", -1: "<"}[sign] + map[bool]string{false: "="}[isOpen] + " " + text(bound)}
}

func boundRules(s *schemas.Schema) (rules []schemas.Rule) {
	if s.Minimum != nil {
		rules = append(rules, boundRule(1, *s.Minimum, s.ExclusiveMinimum))
	}
	if s.Maximum != nil {
		rules = append(rules, boundRule(-1, *s.Maximum, s.ExclusiveMaximum))
	}
	return rules
}

// changesDefault reports whether a field of one of some names, or one inside such a field, has another default.
func changesDefault(old, now *schemas.Schema, names []string) bool {
	if old.Items != nil && now.Items != nil {
		return changesDefault(old.Items, now.Items, names)
	}
	return slices.ContainsFunc(now.Properties, func(p schemas.Property) bool {
		was := cmp.Or(old.Property(p.Name), new(schemas.Schema))
		return slices.Contains(names, p.Name) && (!document.Equal(document.From(was.Default), document.From(p.Schema.Default)) || changesDefault(was, p.Schema, names))
	})
}

func isTransition(rule schemas.Rule) bool {
	return !rule.OptionalOldSelf && slices.Contains(example.HintsOf(rule).Names, "oldSelf")
}
