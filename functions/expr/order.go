package expr

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// ordered prepares what a macro ranges over. cel-go visits the keys of a map in
// random order, and a render has to give the same bytes each time.
const ordered = "@ordered"

func orderedFunction() cel.EnvOption {
	t := cel.TypeParamType("T")
	return cel.Function(ordered, cel.Overload("ordered", []*cel.Type{t}, t, cel.UnaryBinding(func(v ref.Val) ref.Val {
		switch v := v.(type) {
		case *selection:
			return types.NewDynamicList(adapter{}, v.members())
		case index:
			return inOrder(v.asMap())
		case traits.Mapper:
			return inOrder(v)
		}
		return v
	})))
}

// orderRanges passes the range of each macro through the function ordered.
func orderRanges(tree *ast.AST) {
	factory, id := ast.NewExprFactory(), ast.MaxID(tree)
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() != ast.ComprehensionKind {
			return
		}
		c := e.AsComprehension()
		id++
		if place, ok := tree.SourceInfo().GetOffsetRange(c.IterRange().ID()); ok {
			tree.SourceInfo().SetOffsetRange(id, place)
		}
		e.SetKindCase(factory.NewComprehensionTwoVar(e.ID(), factory.NewCall(id, ordered, c.IterRange()),
			c.IterVar(), c.IterVar2(), c.AccuVar(), c.AccuInit(), c.LoopCondition(), c.LoopStep(), c.Result()))
	}))
}

func inOrder(m traits.Mapper) ref.Val {
	keys, err := sortedKeys(m)
	if err != nil {
		return types.WrapErr(err)
	}
	return &mapping{m, keys}
}

// sortedKeys refuses the keys that CEL's specification forbids. cel-go lets them in, but they have no order.
func sortedKeys(m traits.Mapper) ([]ref.Val, error) {
	keys := elements(m)
	slices.SortFunc(keys, func(a, b ref.Val) int {
		if c, ok := a.(traits.Comparer); ok && a.Type() == b.Type() {
			order, _ := c.Compare(b).(types.Int)
			return int(order)
		}
		return cmp.Compare(a.Type().TypeName(), b.Type().TypeName())
	})
	for _, key := range keys {
		switch key.(type) {
		case types.String, types.Int, types.Uint, types.Bool:
		default:
			return nil, fmt.Errorf("a value of type %s cannot be the key of a map", key.Type().TypeName())
		}
	}
	return keys, nil
}

func elements(v traits.Iterable) []ref.Val {
	var all []ref.Val
	for it := v.Iterator(); it.HasNext() == types.True; {
		all = append(all, it.Next())
	}
	return all
}
