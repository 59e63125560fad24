package check

import (
	"math"
	"strconv"

	"github.com/weft/weft/gen/internal/expr"
	"github.com/weft/weft/gen/internal/layout"
	"github.com/weft/weft/schemas"
)

// Int32 is the keyword of the check that a value fits the format int32.
const Int32 = "int32"

// numbers holds int32 and float to their ranges, as the server does from 1.36. A bound that does not fit
// its field's type keeps its plain meaning, where the server may refuse every value.
func numbers(schema *schemas.Schema, v subject) []Check {
	var checks []Check
	if schema.Type == schemas.Integer && schema.Format == "int32" {
		checks = append(checks, keyword(Int32, expr.Call("isInt32", v.x), "must fit in 32 bits"))
	}
	if schema.Type == schemas.Number && schema.Format == "float" {
		checks = append(checks, keyword("format", expr.Call("isFloat32", v.x), "must fit in a 32-bit float"))
	}
	if schema.Minimum != nil {
		op, words := expr.OpGreaterEq, "must be at least "
		if schema.ExclusiveMinimum {
			op, words = expr.OpGreater, "must be more than "
		}
		checks = append(checks, keyword("minimum", bound(v, op, *schema.Minimum), words+decimal(*schema.Minimum)))
	}
	if schema.Maximum != nil {
		op, words := expr.OpLessEq, "must be at most "
		if schema.ExclusiveMaximum {
			op, words = expr.OpLess, "must be less than "
		}
		checks = append(checks, keyword("maximum", bound(v, op, *schema.Maximum), words+decimal(*schema.Maximum)))
	}
	if factor := schema.MultipleOf; factor != nil {
		checks = append(checks, keyword("multipleOf", expr.Call("isMultiple", v.x, number(*factor)), "must be a multiple of "+decimal(*factor)))
	}
	return checks
}

func bound(v subject, op expr.Op, limit float64) *expr.Expr {
	isUpper, inclusive := op == expr.OpLess || op == expr.OpLessEq, op == expr.OpLessEq || op == expr.OpGreaterEq
	if v.t.Shape == layout.Integer && !fitsInt64(limit) {
		return expr.Const(isUpper == (limit > 0))
	}
	holds := expr.New(op, v.x, number(limit))
	// The server drops the fraction of a bound before it compares an integer with it.
	if whole := math.Trunc(limit); whole != limit && inclusive != (isUpper == (whole < limit)) {
		return expr.If(expr.Eq(v.x, number(whole)), expr.Const(inclusive), holds)
	}
	return holds
}

func fitsInt64(f float64) bool { return f >= math.MinInt64 && f < -math.MinInt64 }

// number keeps a whole number an integer, which compares without losing digits.
func number(f float64) *expr.Expr {
	if f == math.Trunc(f) && fitsInt64(f) {
		return expr.Int(int64(f))
	}
	return expr.Const(f)
}

func decimal(f float64) string {
	if n, ok := number(f).Value.(int64); ok {
		return strconv.FormatInt(n, 10)
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}
