package check

import (
	"slices"

	"github.com/weft/weft/gen/internal/expr"
	"github.com/weft/weft/gen/internal/layout"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
)

// syntaxes names the runtime function that tests for each of [augment.Syntaxes].
var syntaxes = map[augment.Syntax]string{
	"dnsLabel":     "isShortName",
	"dnsSubdomain": "isLongName",
	"dnsPrefix":    "isLongNamePrefix",
	"host":         "isHostOrWildcard",
	"labelKey":     "isQualifiedName",
	"labelValue":   "isLabelValue",
	"portName":     "isPortName",
	"configKey":    "isConfigKey",
	"envName":      "isEnvName",
	"headerName":   "isHeaderName",
	"resourceName": "isResourceName",
	"percentage":   "isPercentage",
	"share":        "isShare",
	"schedule":     "mayBeSchedule",
	"ip":           "mayBeIP",
	"cidr":         "mayBeCIDR",
	"absolutePath": "isAbsolutePath",
	"directPath":   "isDirectPath",
	"relativePath": "isRelativePath",
	"filePath":     "isFilePath",
}

func (s *site) values(rules []augment.ValueRule, v subject) (checks []Check) {
	for _, rule := range rules {
		checks = append(checks, s.valueAt(rule.Path, rule.Value, v)...)
	}
	return checks
}

// valueAt returns the checks of a rule for what lies at a path below v. Unlike
// a schema's keywords, it sees only what is written, and no default.
func (s *site) valueAt(path []string, rule *augment.Value, v subject) []Check {
	if len(path) == 0 {
		return s.value(rule, v)
	}
	step := path[0]
	below := func(written *expr.Expr, t *layout.Type, present *expr.Expr) []Check {
		checks := s.valueAt(path[1:], rule, subject{x: expr.View(written, t), t: t})
		for i, c := range checks {
			checks[i] = c.Under(present).Below(step)
		}
		return checks
	}
	if step == augment.EachItem {
		return as(v, schemas.Array, func(v subject) []Check {
			item, present := &expr.Var{Hint: "item"}, expr.True
			if v.t.HoldsNull() {
				present = expr.New(expr.OpNotNull, expr.Ref(item))
			}
			return forEach(below(expr.Ref(item), v.t.Elem, present), item, v.x)
		})
	}
	return as(v, schemas.Object, func(v subject) []Check {
		x, elem := v.x, freeType
		switch v.t.Shape {
		case layout.Map:
			elem = v.t.Elem
		case layout.Struct:
			if f := v.t.Object.Field(step); f != nil {
				// Even a required field needs the guard: KCL finds it missing only after the checks.
				return below(expr.Written(x, f), f.Type, expr.New(expr.OpNotNull, expr.Written(x, f)))
			}
			if !v.t.Object.Open {
				return nil
			}
			x = expr.Call("plain", x)
		default:
		}
		if step != augment.EachValue {
			written := expr.New(expr.OpIndex, x, expr.Const(step))
			return below(written, elem, expr.And(expr.New(expr.OpHasKey, x, expr.Const(step)), expr.New(expr.OpNotNull, written)))
		}
		if v.t.Shape == layout.Map && x.Op == expr.OpView {
			x = x.Args[0] // Its nulls are dropped below.
		}
		value := &expr.Var{Hint: "value"}
		return forEach(below(expr.Ref(value), elem, expr.True), value, expr.Call("valuesOf", x))
	})
}

func forEach(checks []Check, v *expr.Var, list *expr.Expr) []Check {
	for i, c := range checks {
		checks[i] = c.ForEach(v, list)
	}
	return checks
}

var stringType = &layout.Type{Shape: layout.String, Schema: freeType.Schema}

func (s *site) value(rule *augment.Value, v subject) []Check {
	checks := slices.Concat(
		as(v, schemas.Number, func(v subject) []Check { return bounds(rule.Keywords, v) }),
		as(v, schemas.String, func(v subject) []Check { return s.textValue(rule, v) }),
		as(v, schemas.Array, func(v subject) []Check { return s.lists(rule.Keywords, v) }),
	)
	if rule.Keys == nil || v.t.Shape != layout.Map {
		return checks
	}
	key := &expr.Var{Hint: "key"}
	for _, c := range s.textValue(rule.Keys, subject{x: expr.Ref(key), t: stringType}) {
		message, _ := c.Message.Value.(string)
		checks = append(checks, demand(c.Holds, "each key "+message).ForEach(key, expr.Call("keysOf", v.x)))
	}
	return checks
}

// bounds makes one check of two, since KCL compiles each again on every run.
func bounds(keywords *schemas.Schema, v subject) []Check {
	checks := numbers(keywords, v)
	if len(checks) < 2 {
		return checks
	}
	message := "must be from " + decimal(*keywords.Minimum) + " to " + decimal(*keywords.Maximum)
	return []Check{keyword("range", expr.And(checks[0].Holds, checks[1].Holds), message)}
}

func (s *site) textValue(rule *augment.Value, v subject) []Check {
	checks := slices.Concat(s.enum(rule.Keywords, v), s.texts(rule.Keywords, v))
	if rule.Syntax != "" {
		checks = append(checks, demand(expr.Call(syntaxes[rule.Syntax], v.x), "must be "+augment.Syntaxes[rule.Syntax]))
	}
	for i, c := range checks {
		if rule.OrEmpty {
			c.Holds = expr.Or(expr.Eq(v.x, expr.Const("")), c.Holds)
		}
		// The server sees the string only after Flux or Kustomize has filled it in.
		checks[i].Holds = expr.Or(c.Holds, expr.Call("hasVariable", v.x))
	}
	return checks
}
