package compose

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/tools/internal/workspace"
)

const (
	annotationName      = workspace.ComposedName
	labelComposite      = "crossplane.io/composite"
	labelClaimName      = "crossplane.io/claim-name"
	labelClaimNamespace = "crossplane.io/claim-namespace"
)

// adopt makes a desired resource the XR's. One that exists keeps its name.
func (out *Outcome) adopt(name string, fields map[string]any, existing, xr *Object) error {
	o := &Object{Object: fields}
	if o.GetAPIVersion() == "" || o.GetKind() == "" {
		return misfit("", diag.Required, "it needs an apiVersion and a kind")
	}
	if err := checkMetadata(o); err != nil {
		return err
	}
	if existing != nil && existing.GetName() != "" {
		o.SetNamespace(cmp.Or(existing.GetNamespace(), o.GetNamespace()))
		o.SetName(existing.GetName())
		o.SetGenerateName(existing.GetGenerateName())
	}
	if namespace := xr.GetNamespace(); namespace != "" {
		if own := o.GetNamespace(); own != "" && own != namespace {
			message := fmt.Sprintf("cannot create composed resource %q in namespace %q, using XR namespace %q instead", name, own, namespace)
			out.Events = append(out.Events, Event{Severity: Warning, Reason: "NamespaceOverridden", Message: message})
		}
		o.SetNamespace(namespace)
	}
	from := xr.GetLabels()
	labels := with(o.GetLabels(), labelComposite, from[labelComposite])
	if from[labelClaimName] != "" && from[labelClaimNamespace] != "" {
		labels[labelClaimName], labels[labelClaimNamespace] = from[labelClaimName], from[labelClaimNamespace]
	}
	o.SetLabels(labels)
	o.SetAnnotations(with(o.GetAnnotations(), annotationName, name))
	if err := own(o, xr); err != nil {
		return err
	}
	if o.GetName() == "" {
		if o.GetGenerateName() == "" {
			o.SetGenerateName(from[labelComposite] + "-")
		}
		o.SetName(generatedName(o.GetGenerateName(), string(xr.GetUID())+name))
	}
	out.Composed[name] = o
	return nil
}

func checkName(o *Object) error {
	plain := o.GetName()
	if o.GroupVersionKind().Group == "rbac.authorization.k8s.io" {
		plain = strings.ReplaceAll(plain, ":", "")
	}
	if len(validation.IsDNS1123Subdomain(plain)) > 0 {
		return misfit("metadata.name", diag.InvalidValue, "%q is not an RFC 1123 subdomain, which Crossplane requires", o.GetName())
	}
	return nil
}

func own(o, xr *Object) error {
	if other := metav1.GetControllerOf(o); other != nil && other.UID != xr.GetUID() {
		return misfit("metadata.ownerReferences", diag.InvalidValue, "%s %s is its controller, which the XR must be", other.Kind, other.Name)
	}
	owners := slices.DeleteFunc(o.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return r.UID == xr.GetUID() })
	o.SetOwnerReferences(append(owners, *metav1.NewControllerRef(xr, xr.GroupVersionKind())))
	return nil
}

// generatedName returns a prefix, a hyphen and 12 digits of a hash, in at most 63 characters.
func generatedName(prefix, seed string) string {
	const room = 63 - 12 - 1
	prefix = strings.TrimSuffix(prefix, "-")
	sum := sha256.Sum256([]byte(seed))
	return fmt.Sprintf("%s-%x", prefix[:min(len(prefix), room)], sum[:6])
}

func with[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = make(map[string]V)
	}
	m[key] = value
	return m
}
