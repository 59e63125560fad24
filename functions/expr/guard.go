package expr

import (
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// maxWork is in characters, elements or comparisons, ten of which cost at least one unit.
const maxWork = 10 * maxCost

// estimates gives the work of the calls that can do far more than it cost to make their arguments.
var estimates = map[string]func(args []ref.Val) uint64{
	"replace": func(args []ref.Val) uint64 {
		text, _ := args[0].(types.String)
		old, _ := args[1].(types.String)
		times := uint64(strings.Count(string(text), string(old)))
		if most, ok := args[len(args)-1].(types.Int); ok && most >= 0 {
			times = min(times, uint64(most))
		}
		return times * weigh(args[2], 0)
	},
	"join":            func(args []ref.Val) uint64 { return weigh(args[0], 0) + count(args[0])*separator(args) },
	"format":          func(args []ref.Val) uint64 { return weigh(args[1], 0) },
	"flatten":         func(args []ref.Val) uint64 { return weigh(args[0], 0) },
	"distinct":        comparisons,
	"sets.contains":   comparisons,
	"sets.equivalent": comparisons,
	"sets.intersects": comparisons,
}

func comparisons(args []ref.Val) uint64 { return count(args[0]) * count(args[len(args)-1]) }

func separator(args []ref.Val) uint64 {
	text, _ := args[len(args)-1].(types.String)
	return uint64(len(text))
}

func count(v ref.Val) uint64 {
	if list, ok := v.(traits.Lister); ok {
		return length(list)
	}
	return 0
}

// weigh adds the characters and elements of v to sum, and stops past maxWork, as one value may occur many times.
func weigh(v ref.Val, sum uint64) uint64 {
	switch v := v.(type) {
	case types.String:
		return sum + uint64(len(v))
	case types.Bytes:
		return sum + uint64(len(v))
	case traits.Iterable:
		object, _ := v.(traits.Mapper)
		for it := v.Iterator(); sum <= maxWork && it.HasNext() == types.True; {
			item := it.Next()
			if sum = weigh(item, sum+1); object != nil {
				sum = weigh(object.Get(item), sum)
			}
		}
	}
	return sum
}

// guarded has those calls fail before they begin, as cel-go charges for a call only once it has returned.
func guarded(env *cel.Env) (*cel.Env, error) {
	declared := env.Functions()
	for name, estimate := range estimates {
		bindings, err := declared[name].Bindings()
		if err != nil {
			return nil, err
		}
		var overloads []cel.FunctionOpt
		for _, o := range declared[name].OverloadDecls() {
			original := bindings[slices.IndexFunc(bindings, func(b *functions.Overload) bool { return b.Operator == o.ID() })]
			declare := cel.Overload
			if o.IsMemberFunction() {
				declare = cel.MemberOverload
			}
			overloads = append(overloads, declare(o.ID(), o.ArgTypes(), o.ResultType(), cel.FunctionBinding(func(args ...ref.Val) ref.Val {
				switch {
				case estimate(args) > maxWork:
					// This is how cel-go's own limit ends an evaluation, which no || can undo.
					panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded})
				case len(args) == 1 && original.Unary != nil:
					return original.Unary(args[0])
				case len(args) == 2 && original.Binary != nil:
					return original.Binary(args[0], args[1])
				}
				return original.Function(args...)
			})))
		}
		if env, err = cel.Function(name, overloads...)(env); err != nil {
			return nil, err
		}
	}
	return env, nil
}
