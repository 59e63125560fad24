// Package expr evaluates the CEL expressions of pipelines.
//
// An [Env] names the variables, and compiles a [Source] to a [Program], which
// any number of goroutines may run on any [Vars]. [PackageEnv] and
// [Package.Vars] are those of a Kptfile. YAML nodes are converted one level at a
// time, as an expression reaches them, and indexes are built on first use.
//
// [Program.Resolve] serves expressions that pass through several levels, each
// of which knows some of the variables.
//
// An error in an expression is a [diag.List], placed where the fault is in the
// file that holds it.
package expr

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"

	"github.com/weft/weft/internal/diag"
)

// The limits of one expression.
const (
	maxLength = 100_000   // Characters of source.
	maxDepth  = 100       // Nesting of the source, and of a value.
	maxCost   = 1_000_000 // CEL's cost units, as in kpt.
	maxResult = 4 << 20   // Bytes of a result.

	// maxTime backs up maxCost: cel-go's accounting itself takes time that grows with the square of a macro's range.
	maxTime = 30 * time.Second
)

// A Want is what an expression has to give.
type Want int

// The kinds of result.
const (
	WantAny    Want = iota // For [Program.Node].
	WantString             // For [Program.Text]: any scalar.
	WantBool               // For [Program.Bool].
)

// An Env is a set of variables and the functions. It is safe for concurrent use.
type Env struct {
	variables []string
	cel       func() (*cel.Env, error)
	verbatim  func() (*cel.Env, error) // Parses macros as plain calls.
}

// NewEnv returns an environment with the variables, which may hold any type.
// For an expression that passes through levels, name those of its own level
// and of all below. Set-up is put off until the first expression.
func NewEnv(variables ...string) *Env {
	e := &Env{variables: slices.Compact(slices.Sorted(slices.Values(variables)))}
	e.cel = sync.OnceValues(func() (*cel.Env, error) {
		opts := append(syntax(),
			cel.DefaultUTCTimeZone(true), cel.CrossTypeNumericComparisons(true),
			ext.Strings(), ext.Sets(), ext.Lists(), ext.TwoVarComprehensions(), orderedFunction(), guarded)
		for _, name := range e.variables {
			opts = append(opts, cel.Variable(name, cel.DynType))
		}
		return cel.NewEnv(opts...)
	})
	e.verbatim = sync.OnceValues(func() (*cel.Env, error) {
		return cel.NewEnv(append(syntax(), cel.ClearMacros())...)
	})
	return e
}

func syntax() []cel.EnvOption {
	return []cel.EnvOption{cel.OptionalTypes(), cel.ParserExpressionSizeLimit(maxLength), cel.ParserRecursionLimit(maxDepth)}
}

// Compile parses and checks an expression. It refuses one that names an unknown
// variable, or whose type is known not to be what is wanted.
func (e *Env) Compile(src Source, want Want) (*Program, error) {
	env, err := e.cel()
	if err != nil {
		return nil, fmt.Errorf("cannot set up CEL: %w", err)
	}
	if strings.TrimSpace(src.Text) == "" {
		return nil, src.errorf(0, "the expression is empty")
	}
	tree, issues := env.Parse(src.Text)
	if issues.Err() == nil {
		orderRanges(tree.NativeRep())
		tree, issues = env.Check(tree)
	}
	if issues.Err() != nil {
		var problems diag.List
		for _, issue := range issues.Errors() {
			message := strings.TrimSuffix(issue.Message, " (in container '')")
			if strings.HasPrefix(message, "undeclared reference") {
				message += "; the variables are " + strings.Join(e.variables, ", ")
			}
			problems.Addf(src.position(src.offset(issue.Location)), src.Field, "%s", message)
		}
		return nil, problems.Err()
	}
	switch t := tree.OutputType(); {
	case want == WantBool && t.Kind() != cel.BoolKind && t.Kind() != cel.DynKind:
		return nil, src.errorf(0, notBool, t)
	case want == WantString && (t.Kind() == cel.ListKind || t.Kind() == cel.MapKind):
		return nil, src.errorf(0, notScalar, t)
	}
	program, err := env.Program(tree, cel.CostLimit(maxCost), cel.CostTracking(dynamicCosts{}), cel.InterruptCheckFrequency(100))
	if err != nil {
		return nil, src.errorf(0, "%v", err)
	}
	return &Program{env: e, src: src, want: want, info: tree.NativeRep().SourceInfo(), program: program}, nil
}
