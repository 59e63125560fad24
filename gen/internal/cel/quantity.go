package cel

import (
	"math/big"
	"regexp"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/weft/weft/gen/internal/expr"
)

// quantityKind is held as the decimal text of a whole number of billionths,
// which can be far too large for the languages' integers. The runtimes add at
// most 400 zeros, so exponents above about 390 all count as that.
const quantityKind kind = "quantity"

var quantityType = &celType{kind: quantityKind}

var quantityFunctions = []function{
	{"isQuantity", kinds{stringKind}, helper(boolType, "isQuantity")},
	{"quantity", kinds{stringKind}, parseQuantity},
	{"sign", kinds{quantityKind}, helper(intType, "quantitySign")},
	{"compareTo", kinds{quantityKind, quantityKind}, helper(intType, "compareQuantities")},
	{"isGreaterThan", kinds{quantityKind, quantityKind}, orderQuantities(expr.OpGreater)},
	{"isLessThan", kinds{quantityKind, quantityKind}, orderQuantities(expr.OpLess)},
}

// longExponent finds a quantity that would take ages to write out.
var longExponent = regexp.MustCompile(`[eE][-+]?\d{3}`)

func parseQuantity(args []value) (value, error) {
	if text, isConst := constantString(args[0]); isConst && !longExponent.MatchString(text) {
		if q, err := resource.ParseQuantity(text); err == nil {
			if exact, ok := new(big.Rat).SetString(q.AsDec().String()); ok {
				billionths := exact.Mul(exact, big.NewRat(1e9, 1)).Num().String()
				return result(quantityType, args[0].ok, expr.Const(billionths)), nil
			}
		}
	}
	return checkedHelper(quantityType, "isQuantity", "quantity")(args)
}

func orderQuantities(op expr.Op) lowering {
	return func(args []value) (value, error) {
		return result(boolType, allOK(args...), expr.New(op, expr.Call("compareQuantities", operands(args)...), expr.Int(0))), nil
	}
}
