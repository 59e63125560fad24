package openapi

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/document"
)

// A rule reads one line of a check block into keywords.
type rule struct {
	*reader
	schema *document.Node
	// guard is the attribute that must be set for the line to apply, if any.
	guard string
	// loops has the path in schema of each variable of an enclosing all.
	loops map[string][]string
}

func (r *reader) check(schema *document.Node, line tree) *document.Node {
	u := &rule{reader: r, schema: schema, loops: map[string][]string{}}
	guard := line.get("if_cond")
	switch u.guard = r.guarded(guard); {
	case guard.exists() && u.guard == "":
		r.fail(guard, "the if of a check in an XRD can only ask whether the checked attribute is set")
	case !u.read(line.get("test")):
		r.fail(line, `OpenAPI has no keyword for this check; write it as a CEL rule, with @info({"x-kubernetes-validations" = [...]})`)
	case line.get("msg").exists():
		r.fail(line.get("msg"), "an XRD cannot hold the message of a check: remove it, or write a CEL rule with @info")
	}
	return u.schema
}

// guarded returns the attribute that a condition wants to be set, or "" if it asks something else.
func (r *reader) guarded(t tree) string {
	switch ops, right := t.field("ops").Items(), t.list("comparators"); {
	case t.sort() == "Identifier":
		return t.dotted()
	case t.sort() == "Paren":
		return r.guarded(t.get("expr"))
	case t.sort() == "Binary" && t.field("op").Text() == "And" && r.guarded(t.get("left")) == r.guarded(t.get("right")):
		return r.guarded(t.get("left"))
	case len(ops) == 1 && slices.Contains([]string{"NotEq", "IsNot", "NotIn"}, ops[0].Text()):
		value := r.constant(right[0])
		if value != nil && !value.Any(func(n *document.Node) bool { return n.Type() != document.Null && n.Type() != document.Array }) {
			return t.get("left").dotted()
		}
	}
	return ""
}

// subject returns the path in the schema of what an expression names, or nil.
func (u *rule) subject(t tree) []string {
	names := t.names()
	if len(names) == 0 {
		return nil
	}
	path, isLoop := u.loops[names[0]]
	if isLoop {
		names = names[1:]
	} else if u.guard != "" && u.guard != names[0] && u.guard != t.dotted() {
		return nil
	}
	for _, name := range names {
		path = slices.Concat(path, []string{"properties", name})
	}
	if u.schema.Get(path...) == nil {
		return nil
	}
	return path
}

func (u *rule) typeAt(path []string) string { return u.schema.Get(path...).Get("type").Text() }

// add reports whether the path leads to one of the types.
func (u *rule) add(at tree, path []string, keyword *document.Node, types ...string) bool {
	if path == nil || !slices.Contains(types, u.typeAt(path)) {
		return false
	}
	u.schema = u.set(at, u.schema, path, keyword)
	return true
}

// read reports whether all of an expression has become keywords.
func (u *rule) read(t tree) bool {
	switch t.sort() {
	case "Paren":
		return u.read(t.get("expr"))
	case "Binary":
		return t.field("op").Text() == "And" && u.read(t.get("left")) && u.read(t.get("right"))
	case "Compare":
		operands := append([]tree{t.get("left")}, t.list("comparators")...)
		for i, op := range t.field("ops").Items() {
			if !u.compare(operands[i], op.Text(), operands[i+1]) && !u.compare(operands[i+1], mirrored[op.Text()], operands[i]) {
				return false
			}
		}
		return true
	case "Quant":
		list, variables := u.subject(t.get("target")), t.list("variables")
		if list == nil || u.typeAt(list) != "array" || t.field("op").Text() != "All" || len(variables) != 1 || t.get("if_cond").exists() {
			return false
		}
		defer func(outer map[string][]string) { u.loops = outer }(maps.Clone(u.loops))
		u.loops[variables[0].dotted()] = slices.Concat(list, []string{"items"})
		return u.read(t.get("test"))
	case "Call":
		return u.call(t, t.list("args"))
	}
	return false
}

func (u *rule) call(t tree, args []tree) bool {
	if len(args) == 0 {
		return false
	}
	path, last := u.subject(args[0]), u.constant(args[len(args)-1])
	switch name := t.get("func").dotted(); {
	case name == "regex.match" && last.Type() == document.String:
		return u.add(t, path, last.As("pattern"), "string")
	case name == "multiplyof" && last.Type() == document.Number:
		return u.add(t, path, last.As("multipleOf"), "integer", "number")
	case name == "isunique":
		isScalar := slices.Contains([]string{"string", "integer", "number", "boolean"}, u.typeAt(slices.Concat(path, []string{"items"})))
		return isScalar && u.add(t, path, document.NewString("set").As("x-kubernetes-list-type"), "array")
	}
	return false
}

var (
	mirrored = map[string]string{"Lt": "Gt", "LtE": "GtE", "Gt": "Lt", "GtE": "LtE", "Eq": "Eq"}
	// sides has the bounds that a comparison sets, and sizes what len counts in each type.
	sides = map[string][]string{"Lt": {"max"}, "LtE": {"max"}, "Gt": {"min"}, "GtE": {"min"}, "Eq": {"min", "max"}}
	sizes = map[string]string{"string": "Length", "array": "Items", "object": "Properties"}
)

// compare reads a comparison whose right side is a constant.
func (u *rule) compare(left tree, op string, right tree) bool {
	value := u.constant(right)
	if op == "In" && value.Type() == document.Array {
		return u.add(left, u.subject(left), value.As("enum"), "string", "integer", "number", "boolean")
	}
	if value.Type() != document.Number || u.subject(right) != nil {
		return false
	}
	args := left.list("args")
	for _, side := range sides[op] {
		if left.get("func").dotted() == "len" && len(args) == 1 {
			path := u.subject(args[0])
			n, isInt := value.Int()
			n += map[string]int64{"Lt": -1, "Gt": 1}[op]
			if !isInt || !u.add(left, path, document.NewInt(n).As(side+sizes[u.typeAt(path)]), "string", "array", "object") {
				return false
			}
			continue
		}
		if !u.add(left, u.subject(left), value.As(side+"imum"), "integer", "number") {
			return false
		}
		if keyword := map[string]string{"Lt": "exclusiveMaximum", "Gt": "exclusiveMinimum"}[op]; keyword != "" {
			u.schema = u.set(left, u.schema, u.subject(left), document.NewBool(true).As(keyword))
		}
	}
	return sides[op] != nil
}
