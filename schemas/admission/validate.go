package admission

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	server "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/internal/explain"
	"github.com/weft/weft/schemas/validate"
)

// A validator is the hook of a ValidatingAdmissionPolicyBinding.
type validator struct {
	policy   *validating.Policy
	binding  *validating.PolicyBinding
	compiled func() validating.Validator
}

const withheld = "the reason is hidden, as it may quote a Secret"

// unasked stands where the libraries want an authorizer. A policy that would ask it is not evaluated.
var unasked = authorizerfactory.NewAlwaysDenyAuthorizer()

// validate reports each validation that fails, where the server's dispatcher would name only the first.
func (c *Chain) validate(ctx context.Context, given validate.Request) (found diag.List) {
	if len(c.validating) == 0 || isExempt(given.Kind) {
		return nil
	}
	r := c.request(given)
	var namespace *corev1.Namespace
	if name := r.attributes.GetNamespace(); name != "" {
		namespace, _ = c.namespaces.Get(name)
	}
	var versioned *server.VersionedAttributes
	for _, b := range c.validating {
		m, unmatched := b.match(c, r)
		if found = append(found, unmatched...); len(m.params) == 0 {
			continue
		}
		if versioned == nil || versioned.VersionedKind != m.kind {
			var err error
			if versioned, err = server.NewVersionedAttributes(r.attributes, m.kind, r.objects); err != nil {
				found = append(found, b.misconfigured(r, err)...)
				continue
			}
		}
		for _, param := range m.params {
			result := b.hook.compiled().Validate(ctx, m.resource, versioned, param, namespace, celconfig.RuntimeCELCostBudget, unasked)
			found = append(found, decisions(b, r, result)...)
		}
	}
	return found
}

func decisions(b *binding[validator], r request, result validating.ValidateResult) (found diag.List) {
	actions, validations := b.hook.binding.Spec.ValidationActions, b.hook.policy.Spec.Validations
	quote := func(computed, fixed string) string {
		if b.quotesSecrets(r) {
			return fixed
		}
		return explain.FirstLine(computed)
	}
	for i, decision := range result.Decisions {
		// What is only audited reaches no user.
		if decision.Action != validating.ActionDeny || slices.Equal(actions, []v1.ValidationAction{v1.Audit}) {
			continue
		}
		at, cause, text := "", "spec", "fails: "+quote(decision.Message, withheld)
		// Otherwise there is one decision, as the validations were not reached.
		if len(result.Decisions) == len(validations) {
			at, cause = subject(b.validations[i]), fmt.Sprintf("spec.validations[%d]", i)
		}
		if decision.Evaluation == validating.EvalDeny {
			text = "says: " + quote(decision.Message, cmp.Or(validations[i].Message, "failed expression: "+validations[i].Expression))
		}
		d := b.finding(r, at, cause, "%s", strings.Join(strings.Fields(text), " "))
		if !slices.Contains(actions, v1.Deny) {
			d.Severity = diag.Warning
		}
		found = append(found, d)
	}
	for _, annotation := range result.AuditAnnotations {
		if annotation.Action == validating.AuditAnnotationActionError {
			found = append(found, b.finding(r, "", "spec.auditAnnotations", "fails: %s", quote(annotation.Error, withheld)))
		}
	}
	return found
}
