// Package admission does to a request what a cluster's own configuration does, with the
// server's libraries and in its order: MutatingAdmissionPolicies (mutate.go), and after
// validation Pod Security (podsecurity.go) and ValidatingAdmissionPolicies (validate.go).
//
// [Loader.Load] finds that configuration among some objects (load.go). What they cannot tell,
// such as who asks, is never guessed: the policy is reported as not evaluated (binding.go).
package admission

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	"k8s.io/kubernetes/pkg/kubeapiserver/admission/exclusion"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/validate"
)

// A Chain is the admission of one cluster. It is a [validate.Admission], and goroutines can share it.
type Chain struct {
	*Loader
	namespaces namespaces
	mutating   []*binding[mutating.PolicyHook]
	validating []*binding[validator]

	equivalents lazy.Map[schema.GroupVersionKind, runtime.EquivalentResourceMapper]
	converters  lazy.Map[schema.GroupVersionKind, managedfields.TypeConverter]
}

// Concerns implements [validate.Admission].
func (c *Chain) Concerns(kind *schemas.Kind) bool {
	return isNamespace(kind) || len(c.namespaces) > 0 && podSpecs.HasPodSpec(resourceOf(kind).GroupResource()) ||
		len(c.mutating)+len(c.validating) > 0 && !isExempt(kind)
}

// Validate implements [validate.Admission].
func (c *Chain) Validate(ctx context.Context, r validate.Request) diag.List {
	return append(c.podSecurity(ctx, r), c.validate(ctx, r)...)
}

var excluded = sync.OnceValue(exclusion.Excluded)

// isExempt reports whether no policy can match a kind: that of a policy or a binding, or a question about access.
func isExempt(kind *schemas.Kind) bool {
	return isPolicyKind(kind.Group, kind.Name) || slices.Contains(excluded(), resourceOf(kind).GroupResource())
}

func isNamespace(kind *schemas.Kind) bool { return kind.Group == "" && kind.Name == "Namespace" }

func resourceOf(kind *schemas.Kind) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: kind.Group, Version: kind.Version, Resource: kind.Plural}
}

func kindOf(kind *schemas.Kind) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: kind.Group, Version: kind.Version, Kind: kind.Name}
}
