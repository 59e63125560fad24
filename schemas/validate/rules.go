package validate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	celmodel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/warning"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/explain"
)

// rules are the compiled CEL rules of a kind.
type rules struct {
	validator *cel.Validator
	// fixed holds the messages that are written in the schema, and so quote no value.
	fixed map[string]bool
}

// compileRules returns nil if the kind has no rules. A rule that does not
// compile is a fault of the definition, and is left out.
func compileRules(model *schemas.Kind, shape *structural.Structural) (*rules, diag.List) {
	validator := cel.NewValidator(shape, true, celconfig.PerCallLimit)
	if validator == nil {
		return nil, nil
	}
	s := ruleSurvey{kind: model, fixed: make(map[string]bool)}
	s.visit(validator, model.Schema, "")
	return &rules{validator: validator, fixed: s.fixed}, s.faults.Sorted()
}

// A ruleSurvey walks a kind's validators beside its model, which has the positions.
type ruleSurvey struct {
	kind   *schemas.Kind
	fixed  map[string]bool
	faults diag.List
}

func (s *ruleSurvey) visit(v *cel.Validator, schema *schemas.Schema, path string) {
	if v == nil || schema == nil {
		return
	}
	own := schema.Rules
	if schema.Ref != nil {
		schema = schema.Resolved()
		own = slices.Concat(schema.Rules, own)
	}
	for _, rule := range own {
		s.fixed[strings.TrimSpace(rule.Message)] = true
		s.fixed["failed rule: "+strings.TrimSpace(rule.Rule)] = true
	}
	// A validator admits to a rule that did not compile only when it is run. A
	// scalar runs this node's rules alone, for much less than compiling them again.
	if len(own) > 0 {
		if errs, _ := v.Validate(context.Background(), nil, nil, false, nil, celconfig.RuntimeCELCostBudget); slices.ContainsFunc(errs, isCompileError) {
			s.explain(v.Schema, own, path)
		}
	}
	s.visit(v.Items, schema.Items, path+"[*]")
	s.visit(v.AdditionalProperties, schema.AdditionalProperties, path+"[*]")
	for name, property := range v.Properties {
		s.visit(&property, schema.Property(name), path+"."+name)
	}
}

func (s *ruleSurvey) explain(shape *structural.Structural, own []schemas.Rule, path string) {
	env := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
	declared := celmodel.SchemaDeclType(shape, path == "" || shape.XEmbeddedResource)
	results, err := cel.Compile(shape, declared, celconfig.PerCallLimit, env, cel.StoredExpressionsEnvLoader())
	for i, rule := range own {
		cause := err
		if i < len(results) && results[i].Error != nil {
			cause = results[i].Error
		}
		if cause == nil {
			continue
		}
		if rule.Pos.File == "" {
			rule.Pos = s.kind.Pos
		}
		reason := strings.TrimPrefix(explain.FirstLine(cause.Error()), "compilation failed: ")
		s.faults.Addf(rule.Pos, strings.TrimPrefix(path, "."), "a rule of %s does not compile: %s", s.kind, reason)
	}
}

func isCompileError(err *field.Error) bool {
	return strings.HasPrefix(err.Detail, "rule compile error: ") || strings.HasPrefix(err.Detail, "rule compiler initialization error: ")
}

// isEvaluationError tells a rule that could not be evaluated from one that is false.
func isEvaluationError(err *field.Error) bool {
	return strings.Contains(err.Detail, " evaluating rule: ") || strings.Contains(err.Detail, " for rule: ")
}

// runRules also runs the rules of a misshapen object, which the server would
// not. A rule that is false is then still broken, while one that cannot be
// evaluated says nothing new.
func (j *judgement) runRules(ctx context.Context, object map[string]any, correlated *common.CorrelatedObject) {
	if j.rules == nil {
		return
	}
	var (
		old  any
		opts []cel.Option
	)
	if correlated != nil {
		old, opts = correlated.OldValue, []cel.Option{cel.WithRatcheting(correlated)}
		ctx = warning.WithWarningRecorder(ctx, ratchetRecorder{j})
	}
	errs, budget := j.rules.validator.Validate(ctx, nil, j.shape, object, old, celconfig.RuntimeCELCostBudget, opts...)
	if budget < 0 {
		// Which rules had run by then depends on the order of a Go map.
		j.warnings = nil
		if j.misshapen {
			return
		}
		if errs = errs[max(len(errs)-1, 0):]; len(errs) == 0 || !isEvaluationError(errs[0]) {
			j.errors = append(j.errors, j.root.Problem(diag.Limit, "the CEL rules cost more on this object than the server allows"))
			return
		}
	}
	conceal := len(errs) > 0 && holdsSecret(j.root)
	for _, err := range errs {
		if isCompileError(err) || j.misshapen && isEvaluationError(err) {
			continue
		}
		message := err.Detail
		switch {
		case message == "": // The server drops the message of a rule whose reason is FieldValueDuplicate.
			message = strings.ToLower(err.Type.String())
		case conceal && !j.rules.fixed[message]:
			message = concealed
		}
		j.add(j.root.ProblemAt(strings.TrimPrefix(err.Field, "<nil>"), diag.RuleFailed, "%s", message))
	}
}

const concealed = "breaks a rule, whose message is hidden as it may quote a Secret"

// A ratchetRecorder takes the failures that the server lets pass with a warning.
type ratchetRecorder struct{ *judgement }

// AddWarning implements [warning.Recorder]. The text is that of a [field.Error].
func (r ratchetRecorder) AddWarning(_, text string) {
	path, message, _ := strings.Cut(text, ": ")
	if holdsSecret(r.root) {
		message = concealed
	}
	message = fmt.Sprintf("accepted only because it has not changed: %s", strings.TrimPrefix(message, "Invalid value: "))
	r.warnings = append(r.warnings, r.root.ProblemAt(strings.TrimPrefix(path, "<nil>"), diag.Ratcheted, "%s", message))
}
