package expr

import (
	"context"
	"errors"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"

	"github.com/weft/weft/internal/await"
	"github.com/weft/weft/internal/document"
)

const (
	notBool   = "the result is of type %s, and must be true or false"
	notScalar = "the result is of type %s, and must be a string, number or boolean"
)

// Vars holds the values of variables: *yaml.RNode, *yaml.Node, or Go's scalars,
// slices and maps. Nodes hold no aliases, and must not change while the Vars is in use.
type Vars map[string]any

// activation converts a variable when it is read.
type activation Vars

func (activation) Parent() interpreter.Activation { return nil }

func (a activation) ResolveName(name string) (any, bool) {
	v, ok := a[name]
	if !ok {
		return nil, false
	}
	return adapter{}.NativeToValue(v), true
}

// A Program is a compiled expression. It is safe for concurrent use.
type Program struct {
	env     *Env
	src     Source
	want    Want
	info    *ast.SourceInfo
	program cel.Program

	parse    sync.Once // The rest serves Resolve.
	tree     ast.Expr
	parseErr error
	parts    sync.Map // The *Program of a subexpression, by its ID.
}

// Eval runs the program.
func (p *Program) Eval(ctx context.Context, vars Vars) (Value, error) {
	limited, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	// cel-go cannot interrupt some calls, such as the comparison of lists that hold one list many times.
	v, err := await.Result(limited, func() (ref.Val, error) {
		v, _, err := p.program.ContextEval(limited, activation(vars))
		return v, err
	})
	if err == nil {
		return Value{val: v, src: p.src}, nil
	}
	if ctx.Err() != nil {
		return Value{}, context.Cause(ctx)
	}
	if limited.Err() != nil {
		return Value{}, p.src.errorf(0, "the expression takes longer than %s", maxTime)
	}
	if stop, ok := errors.AsType[interpreter.EvalCancelledError](err); ok && stop.Cause == interpreter.CostLimitExceeded {
		return Value{}, p.src.errorf(0, "the expression exceeds the cost limit of %d", maxCost)
	}
	offset := 0
	if fault, ok := errors.AsType[*types.Err](err); ok {
		offset = p.src.offset(p.info.GetStartLocation(fault.NodeID()))
	}
	return Value{}, p.src.errorf(offset, "%v", err)
}

// Text runs the program and returns [Value.Text].
func (p *Program) Text(ctx context.Context, vars Vars) (string, error) {
	v, err := p.Eval(ctx, vars)
	if err != nil {
		return "", err
	}
	return v.Text()
}

// Bool runs the program and returns [Value.Bool].
func (p *Program) Bool(ctx context.Context, vars Vars) (bool, error) {
	v, err := p.Eval(ctx, vars)
	if err != nil {
		return false, err
	}
	return v.Bool()
}

// Node runs the program and returns [Value.Node].
func (p *Program) Node(ctx context.Context, vars Vars) (*document.Node, error) {
	v, err := p.Eval(ctx, vars)
	if err != nil {
		return nil, err
	}
	return v.Node()
}

// dynamicCosts prices the calls whose overload is chosen at run time. cel-go
// charges 1 for each, which would let a string double in length for nothing.
type dynamicCosts struct{}

func (dynamicCosts) CallCost(function, overload string, args []ref.Val, result ref.Val) *uint64 {
	if overload != "" {
		return nil
	}
	cost := uint64(1)
	switch result := result.(type) {
	case types.String:
		cost += uint64(len(result)) / 10
	case types.Bytes:
		cost += uint64(len(result)) / 10
	case traits.Lister:
		cost += length(result)
	}
	if function == operators.In {
		if list, ok := args[1].(traits.Lister); ok {
			cost += length(list)
		}
	}
	return &cost
}

func length(v traits.Sizer) uint64 {
	n, _ := v.Size().(types.Int)
	return uint64(n)
}
