package admission

import (
	v1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"
)

// A compiler has the variables of one policy. The server exports each step of compiling a policy, but not their sequence.
type compiler struct {
	*cel.CompositedCompiler
	inputs cel.OptionalVariableDeclarations
	// conditions is nil for a policy that has none.
	conditions matchconditions.Matcher
}

func newCompiler(name string, params *v1.ParamKind, failure *v1.FailurePolicyType, variables []v1.Variable, conditions []v1.MatchCondition) (*compiler, error) {
	composited, err := cel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		return nil, err
	}
	c := &compiler{CompositedCompiler: composited, inputs: cel.OptionalVariableDeclarations{HasParams: params != nil, HasAuthorizer: true}}
	for _, v := range variables {
		c.CompileAndStoreVariable(&validating.Variable{Name: v.Name, Expression: v.Expression}, c.inputs, environment.StoredExpressions)
	}
	if len(conditions) > 0 {
		c.conditions = matchconditions.NewMatcher(compileEach(c, conditions, func(m v1.MatchCondition) cel.ExpressionAccessor {
			return new(matchconditions.MatchCondition(m))
		}), failure, "policy", "validate", name)
	}
	return c, nil
}

func compileEach[T any](c *compiler, list []T, expression func(T) cel.ExpressionAccessor) cel.ConditionEvaluator {
	expressions := make([]cel.ExpressionAccessor, len(list))
	for i, item := range list {
		expressions[i] = expression(item)
	}
	return c.CompileCondition(expressions, c.inputs, environment.StoredExpressions)
}

func compileValidating(p *validating.Policy) validating.Validator {
	s := p.Spec
	c, err := newCompiler(p.Name, s.ParamKind, s.FailurePolicy, s.Variables, s.MatchConditions)
	if err != nil {
		return validating.NewValidator(nil, nil, nil, nil, s.FailurePolicy, err)
	}
	validations := compileEach(c, s.Validations, func(v v1.Validation) cel.ExpressionAccessor {
		return &validating.ValidationCondition{Expression: v.Expression, Message: v.Message, Reason: v.Reason}
	})
	annotations := compileEach(c, s.AuditAnnotations, func(a v1.AuditAnnotation) cel.ExpressionAccessor {
		return &validating.AuditAnnotationCondition{Key: a.Key, ValueExpression: a.ValueExpression}
	})
	c.inputs.HasAuthorizer = false
	messages := compileEach(c, s.Validations, func(v v1.Validation) cel.ExpressionAccessor {
		if v.MessageExpression == "" {
			return nil
		}
		return &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression}
	})
	return validating.NewValidator(validations, c.conditions, annotations, messages, s.FailurePolicy, nil)
}

func compileMutating(p *mutating.Policy) mutating.PolicyEvaluator {
	s := p.Spec
	c, err := newCompiler(p.Name, s.ParamKind, s.FailurePolicy, s.Variables, s.MatchConditions)
	if err != nil {
		return mutating.PolicyEvaluator{Error: err}
	}
	c.inputs.HasPatchTypes = true
	compile := func(e cel.ExpressionAccessor) cel.MutatingEvaluator {
		return c.CompileMutatingEvaluator(e, c.inputs, environment.StoredExpressions)
	}
	evaluator := mutating.PolicyEvaluator{Matcher: c.conditions, CompositedCompiler: c.CompositedCompiler}
	for _, m := range s.Mutations {
		if m.JSONPatch != nil {
			evaluator.Mutators = append(evaluator.Mutators, patch.NewJSONPatcher(compile(&patch.JSONPatchCondition{Expression: m.JSONPatch.Expression})))
		} else if m.ApplyConfiguration != nil {
			evaluator.Mutators = append(evaluator.Mutators, patch.NewApplyConfigurationPatcher(compile(&patch.ApplyConfigurationCondition{Expression: m.ApplyConfiguration.Expression})))
		}
	}
	return evaluator
}
