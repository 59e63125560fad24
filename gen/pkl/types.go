package pkl

import (
	"slices"

	"github.com/weft/weft/gen/internal/check"
	"github.com/weft/weft/gen/internal/expr"
	"github.com/weft/weft/gen/internal/layout"
	"github.com/weft/weft/gen/internal/pattern"
)

var scalarNames = map[layout.Shape]string{
	layout.Boolean: "Boolean", layout.Integer: "Int", layout.Number: "Number", layout.String: "String",
}

// typeAt returns the type of a value with its constraints. hint names the
// function for its rules, which are left to the caller unless withRules is set.
func (m *module) typeAt(t *layout.Type, hint string, nullable, withRules bool) doc {
	members := m.alternatives(t, func(elem *layout.Type) doc { return m.typeAt(elem, hint+"Item", t.HoldsNull(), true) })
	constraints := m.keywordConstraints(t)
	if withRules {
		for _, name := range m.ruleFunctions(t, hint) {
			constraints = append(constraints, call(name, text("this")))
		}
	}

	d := chain(members, "|")
	if len(members) > 1 && (nullable || len(constraints) > 0) {
		d = parenthesized(d)
	}
	if len(constraints) > 0 {
		d = sequence(d, bracketed("(", constraints, ")"))
	}
	if nullable {
		d = sequence(d, text("?"))
	}
	return d
}

// bareType returns a type without constraints. For new, it is the type that is amended.
func (m *module) bareType(t *layout.Type, forNew bool) doc {
	if forNew && t.Object != nil {
		return text(m.className(t.Object, t.Name))
	}
	if t.Shape == layout.String {
		return text("String")
	}
	return chain(m.alternatives(t, func(elem *layout.Type) doc {
		d := m.bareType(elem, false)
		switch {
		case !t.HoldsNull():
			return d
		case elem.Shape == layout.Union || elem.Kind != nil || elem.Object != nil && elem.Object.IsLoose():
			return sequence(parenthesized(d), text("?"))
		default:
			return sequence(d, text("?"))
		}
	}), "|")
}

// alternatives returns the members of a union type, or else the one type.
func (m *module) alternatives(t *layout.Type, element func(*layout.Type) doc) []doc {
	var names []string
	switch values, isLiteral := check.Literals(t); {
	case isLiteral:
		for _, v := range values {
			names = append(names, quote(v))
		}
	case t.Shape == layout.List:
		return []doc{sequence(text("Listing"), bracketed("<", []doc{element(t.Elem)}, ">"))}
	case t.Shape == layout.Map:
		return []doc{sequence(text("Mapping"), bracketed("<", []doc{text("String"), element(t.Elem)}, ">"))}
	default:
		names = m.typeNames(t)
	}
	docs := make([]doc, len(names))
	for i, name := range names {
		docs[i] = text(name)
	}
	return docs
}

func (m *module) typeNames(t *layout.Type) []string {
	switch t.Shape {
	case layout.Free:
		return []string{m.helper("FreeValue")}
	case layout.FreeObject:
		return []string{m.helper("FreeObject")}
	case layout.Union:
		var names []string
		for _, member := range t.Members {
			names = append(names, scalarNames[member])
		}
		if t.Quantity {
			names = append(names, "DataSize")
		}
		return names
	case layout.Struct:
		name := m.className(t.Object, t.Name)
		switch {
		case startsDynamic(t):
			return []string{name, "*Dynamic", "Mapping"}
		case t.Kind != nil:
			return []string{"*" + name, m.className(t.Kind, t.Kind.Name)}
		case t.Object.Embedded:
			return []string{"*" + name, "Dynamic", "Mapping", "Typed"}
		case t.Object.IsLoose():
			return []string{"*" + name, "Dynamic", "Mapping"}
		default:
			return []string{name}
		}
	default:
		if isInt32(t) {
			return []string{"Int32"}
		}
		return []string{scalarNames[t.Shape]}
	}
}

func isInt32(t *layout.Type) bool { return t.Shape == layout.Integer && t.Schema.Format == "int32" }

// keywordConstraints returns the checks that Pkl's own message, which quotes
// the constraint and the value, explains well enough.
func (m *module) keywordConstraints(t *layout.Type) []doc {
	checks := slices.DeleteFunc(slices.Clone(m.Checks.Type(t).List), func(c check.Check) bool {
		return c.Keyword == "" || c.Keyword == check.Int32 && isInt32(t)
	})
	if t.Object != nil && t.Object.IsLoose() {
		checks = slices.Insert(checks, 0, check.Check{Holds: expr.Conforms(expr.Self, t)})
	}
	// A bare name would find a sibling field before the value's own member.
	m.variables[expr.SelfVar] = "this"
	constraints := make([]doc, len(checks))
	for i, c := range checks {
		if e := c.Holds; e.Op == expr.OpMatches && e.Args[0].Op == expr.OpVar {
			constraints[i] = m.patternConstraint(e.Name)
		} else {
			constraints[i] = m.expr(e, precIf)
		}
	}
	return constraints
}

// patternConstraint uses the string's own methods, as Pkl's language server evaluates those and
// no function of ours. A schema's pattern may match any part, so matches is only for an anchored one.
func (m *module) patternConstraint(re2 string) doc {
	method := "contains"
	if pattern.IsWhole(re2) {
		method = "matches"
	}
	return call(method, call("Regex", m.pattern(re2)))
}
