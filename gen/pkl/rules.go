package pkl

import (
	"slices"
	"strings"

	"github.com/weft/weft/gen/internal/check"
	"github.com/weft/weft/gen/internal/expr"
	"github.com/weft/weft/gen/internal/layout"
)

// A function checks a value, and throws the message of the first rule that it breaks.
type function struct {
	name        string
	key         string // The declaration without the name.
	declaration doc
}

// ruleFunctions returns the functions that a value of t must pass.
func (m *module) ruleFunctions(t *layout.Type, hint string) []string {
	var names []string
	if own := m.typeRules(t); len(own) > 0 {
		names = append(names, m.declare(hint, m.parameterType(t), own))
	}
	if rules := m.objectRules(t); len(rules) > 0 {
		names = append(names, m.declare(t.Object.Name, m.parameterType(t.Object.Type()), rules))
	}
	return names
}

func (m *module) typeRules(t *layout.Type) []check.Check {
	return slices.DeleteFunc(slices.Clone(m.Checks.Type(t).List), func(c check.Check) bool { return c.Keyword != "" })
}

func (m *module) objectRules(t *layout.Type) []check.Check {
	if t.Object == nil || t.Object.IsKind() || m.IsExternal(t.Object.Unit) {
		return nil
	}
	return m.Checks.Object(t.Object).List
}

func (m *module) parameterType(t *layout.Type) doc {
	switch {
	case t.Shape == layout.List:
		return text("Listing")
	case t.Shape == layout.Map:
		return text("Mapping")
	case t.Object != nil && t.Object.IsLoose():
		return text("Object")
	default:
		return m.bareType(t, false)
	}
}

// kindFunction declares the function for a kind's own rules and those of its
// top-level fields. It hangs on apiVersion, which every renderer reads. As a
// constraint on spec, a rule would make spec depend on all that the rule reads,
// and a field of spec could not be defined as spec.other.
func (m *module) kindFunction(o *layout.Object) (string, bool) {
	var checks []check.Check
	for _, f := range o.Fields {
		written := expr.Written(expr.Self, f)
		guard := expr.True
		if !f.Required || f.Type.Nullable {
			guard = expr.New(expr.OpNotNull, written)
		}
		for _, name := range m.ruleFunctions(f.Type, f.Name) {
			checks = append(checks, check.Check{Holds: expr.Implies(guard, expr.Call(localPrefix+name, written))})
		}
	}
	checks = append(checks, m.Checks.Object(o).List...)
	if len(checks) == 0 {
		return "", false
	}
	return m.declare(o.Name, text("module"), checks), true
}

// localPrefix marks a call of one of the module's functions, not the runtime's.
const localPrefix = "module."

// declare adds a function unless the module has one like it, and returns its name.
func (m *module) declare(hint string, parameter doc, checks []check.Check) string {
	self := m.names.Claim("self", nil)
	defer delete(m.names, self)
	m.variables[expr.SelfVar] = self

	operands := make([]doc, len(checks))
	for i, c := range checks {
		condition := c.Holds
		if c.Message != nil {
			condition = expr.New(expr.OpOr, append(disjuncts(c.Holds), expr.Call(throw, c.Text()))...)
		}
		least := precAnd + 1
		if len(checks) == 1 {
			least = precIf
		}
		operands[i] = m.expr(condition, least)
	}
	declaration := func(name string) doc {
		heading := bracketed("local const function "+name+"(", []doc{sequence(text(self+": "), parameter)}, "): Boolean")
		return assignment(heading, chain(operands, "&&"))
	}

	var key page
	key.line(0, declaration(""))
	if i := slices.IndexFunc(m.functions, func(f function) bool { return f.key == key.String() }); i >= 0 {
		return m.functions[i].name
	}
	hint = layout.Identifier(hint)
	name := m.functionNames.Claim("check"+strings.ToUpper(hint[:1])+hint[1:], nil)
	m.functions = append(m.functions, function{name: name, key: key.String(), declaration: declaration(name)})
	return name
}

func disjuncts(e *expr.Expr) []*expr.Expr {
	if e.Op == expr.OpOr {
		return slices.Clone(e.Args)
	}
	return []*expr.Expr{e}
}
