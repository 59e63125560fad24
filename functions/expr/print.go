package expr

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/weft/weft/internal/lazy"
)

// Levels of precedence, on the scale of operators.Precedence.
const (
	member  = 1
	unary   = 2
	loosest = 8
)

// A printer writes an expression as source, with values in place of the parts that are known.
type printer struct {
	facts map[int64]fact
	hide  bool // Wrap what is filled in with dyn().

	lists, adds bool // Whether it has written a list, and a "+".
	size        budget
	err         error
}

// print writes e, in parentheses if it binds more loosely than limit.
func (w *printer) print(e ast.Expr, limit int) string {
	text, level := w.filled(e)
	if level > limit {
		return "(" + text + ")"
	}
	return text
}

func (w *printer) filled(e ast.Expr) (string, int) {
	f := w.facts[e.ID()]
	if f.known && f.value != nil && f.value() != nil {
		text, err := w.literal(f.value(), 0)
		switch {
		case err == nil && w.hide:
			return "dyn(" + text + ")", member
		case err == nil:
			return text, levelOf(text)
		case e.Kind() == ast.IdentKind:
			w.err = cmp.Or(w.err, fmt.Errorf("cannot hand %s to the next level: %w", e.AsIdent(), err))
		}
	}
	switch {
	case f.same != nil && w.hide:
		return "dyn(" + w.print(f.same, loosest) + ")", member
	case f.same != nil:
		return w.filled(f.same)
	}
	return w.spelled(e)
}

func levelOf(literal string) int {
	if strings.HasPrefix(literal, "-") {
		return unary
	}
	return member
}

func (w *printer) spelled(e ast.Expr) (string, int) {
	var parts []string
	add := func(optional bool, text string) {
		if optional {
			text = "?" + text
		}
		parts = append(parts, text)
	}
	switch e.Kind() {
	case ast.LiteralKind:
		text, err := w.literal(e.AsLiteral(), 0)
		w.err = cmp.Or(w.err, err)
		return text, levelOf(text)
	case ast.SelectKind:
		return w.print(e.AsSelect().Operand(), member) + "." + fieldName(e.AsSelect().FieldName()), member
	case ast.CallKind:
		return w.call(e.AsCall())
	case ast.ListKind:
		w.lists = true
		for i, element := range e.AsList().Elements() {
			add(slices.Contains(e.AsList().OptionalIndices(), int32(i)), w.print(element, loosest))
		}
		return "[" + strings.Join(parts, ", ") + "]", member
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			m := entry.AsMapEntry()
			add(m.IsOptional(), w.print(m.Key(), loosest-1)+": "+w.print(m.Value(), loosest))
		}
		return "{" + strings.Join(parts, ", ") + "}", member
	case ast.StructKind:
		for _, field := range e.AsStruct().Fields() {
			f := field.AsStructField()
			add(f.IsOptional(), fieldName(f.Name())+": "+w.print(f.Value(), loosest))
		}
		return e.AsStruct().TypeName() + "{" + strings.Join(parts, ", ") + "}", member
	}
	return e.AsIdent(), member
}

func (w *printer) call(c ast.CallExpr) (string, int) {
	name, args := c.FunctionName(), c.Args()
	switch name {
	case operators.Conditional:
		return w.print(args[0], loosest-1) + " ? " + w.print(args[1], loosest-1) + " : " + w.print(args[2], loosest), loosest
	case operators.Index:
		return w.print(args[0], member) + "[" + w.print(args[1], loosest) + "]", member
	case operators.OptIndex:
		return w.print(args[0], member) + "[?" + w.print(args[1], loosest) + "]", member
	case operators.OptSelect:
		return w.print(args[0], member) + ".?" + fieldName(fmt.Sprint(args[1].AsLiteral())), member
	case operators.LogicalNot:
		return "!" + w.print(args[0], member), unary
	case operators.Negate:
		// Without the parentheses, the sign would become part of a number.
		return "-(" + w.print(args[0], loosest) + ")", unary
	case operators.Has:
		field, _ := w.spelled(args[0]) // It has to stay a selection.
		return "has(" + field + ")", member
	}
	if symbol, ok := operators.FindReverseBinaryOperator(name); ok {
		w.adds = w.adds || name == operators.Add
		level := operators.Precedence(name)
		return w.print(args[0], level) + " " + symbol + " " + w.print(args[1], level-1), level
	}
	if c.IsMemberFunction() {
		w.lists = w.lists || name == "map" || name == "transformList"
		receiver := w.print(c.Target(), member)
		// The checker guesses at the content of an optional that is typed dyn. This makes it optional(dyn).
		if f := w.facts[c.Target().ID()]; w.hide && f.known && (f.value != nil || f.same != nil) && slices.Contains(onOptionals, name) {
			receiver = "dyn({}).?none.or(" + receiver + ")"
		}
		name = receiver + "." + name
	}
	parts := make([]string, len(args))
	for i, arg := range args {
		parts[i] = w.print(arg, loosest)
	}
	return name + "(" + strings.Join(parts, ", ") + ")", member
}

var onOptionals = []string{"optMap", "optFlatMap", "value", "or", "orValue"}

var identifier = lazy.Regexp(`^[A-Za-z_]\w*$`)

func fieldName(name string) string {
	if identifier().MatchString(name) && !slices.Contains([]string{"in", "true", "false", "null"}, name) {
		return name
	}
	return "`" + name + "`"
}

// literal returns source that gives v.
func (w *printer) literal(v ref.Val, depth int) (string, error) {
	text, _ := scalarText(v)
	if err := w.size.spend(len(text), depth); err != nil {
		return "", err
	}
	var children []ref.Val
	var open, end string
	switch v := v.(type) {
	case types.Null:
		return "null", nil
	case types.Bool, types.Int:
		return text, nil
	case types.Uint:
		return text + "u", nil
	case types.Double:
		if math.IsInf(float64(v), 0) || math.IsNaN(float64(v)) {
			return fmt.Sprintf("double(%q)", text), nil
		}
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text, nil
	case types.String:
		// For valid text, each escape that Go writes means the same in CEL.
		if !utf8.ValidString(text) {
			return "", fmt.Errorf("%q is not UTF-8", text)
		}
		return strconv.Quote(text), nil
	case types.Bytes:
		escaped := []byte(`b"`)
		for _, b := range v {
			escaped = fmt.Appendf(escaped, `\x%02x`, b)
		}
		return string(escaped) + `"`, nil
	case types.Timestamp:
		return fmt.Sprintf("timestamp(%q)", text), nil
	case types.Duration:
		return fmt.Sprintf("duration(%q)", v.String()), nil
	case *types.Optional:
		if !v.HasValue() {
			return "optional.none()", nil
		}
		open, children, end = "optional.of(", []ref.Val{v.GetValue()}, ")"
	case traits.Lister:
		open, children, end, w.lists = "[", elements(v), "]", true
	case traits.Mapper:
		open, end = "{", "}"
		keys, err := writtenKeys(v)
		if err != nil {
			return "", err
		}
		for _, key := range keys {
			children = append(children, key, v.Get(key))
		}
	default:
		return "", fmt.Errorf("a value of type %s cannot be written in CEL", v.Type().TypeName())
	}
	var b strings.Builder
	for i, child := range children {
		if open == "{" && i%2 == 1 {
			b.WriteString(": ")
		} else if i > 0 {
			b.WriteString(", ")
		}
		part, err := w.literal(child, depth+1)
		if err != nil {
			return "", err
		}
		b.WriteString(part)
	}
	return open + b.String() + end, nil
}
