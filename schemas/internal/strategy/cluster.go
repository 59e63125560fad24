package strategy

import (
	"cmp"
	"context"
	"net"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	apiservice "k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/resolver"
)

// anyResource is asked only on behalf of an authorizer, but a binding's strategy insists on one.
var anyResource = resolver.ResourceResolverFunc(func(schema.GroupVersionKind) (schema.GroupVersionResource, error) {
	return schema.GroupVersionResource{}, nil
})

// adminNamespaces all let a claim have admin access to devices.
type adminNamespaces struct{ typedcorev1.NamespaceInterface }

// Get implements the one method that strategies call.
func (adminNamespaces) Get(context.Context, string, metav1.GetOptions) (*corev1.Namespace, error) {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{resourcev1.DRAAdminNamespaceLabelKey: "true"}}}, nil
}

// someNodePort and someIP stand for what a cluster would have picked.
const someNodePort = 30000

func someIP(families []core.IPFamily, i int) string {
	if i < len(families) && families[i] == core.IPv6Protocol {
		return "2001:db8::1"
	}
	return "192.0.2.1"
}

// settle gives an old manifest what its cluster has added since. Where the new object has such a value, that is taken to be the one.
func settle(old, obj runtime.Object) {
	switch old := old.(type) {
	case *core.PersistentVolumeClaim:
		old.Status.Phase, old.Status.Capacity = core.ClaimBound, old.Spec.Resources.Requests
	case *core.Service:
		was, now := &old.Spec, obj.(*core.Service).Spec //nolint:errcheck // Both are of one kind.
		if was.ClusterIP == "" && was.Type != core.ServiceTypeExternalName {
			if len(was.IPFamilies) == 0 {
				was.IPFamilies = now.IPFamilies[:min(len(now.IPFamilies), 1)]
			}
			if net.ParseIP(now.ClusterIP) != nil {
				was.ClusterIP, was.ClusterIPs = now.ClusterIP, now.ClusterIPs[:min(len(now.ClusterIPs), max(len(was.IPFamilies), 1))]
			}
		}
		if apiservice.NeedsHealthCheck(old) {
			was.HealthCheckNodePort = cmp.Or(was.HealthCheckNodePort, now.HealthCheckNodePort)
		}
		allocate(old, nil)
	}
}

// allocate stands in for the step in which the server gives a Service its addresses and ports,
// on a cluster with both IP families and room for all. That step's own package cannot be
// linked, as it registers every group when the program starts.
func allocate(obj, stored runtime.Object) field.ErrorList {
	service, ok := obj.(*core.Service)
	if !ok {
		return nil
	}
	s := &service.Spec
	old, isUpdate := stored.(*core.Service)
	if isUpdate {
		inherit(service, old)
	}
	if s.ClusterIP == "" && len(s.ClusterIPs) == 0 && s.Type != core.ServiceTypeExternalName {
		s.ClusterIP = someIP(s.IPFamilies, 0)
	}
	if s.ClusterIP != "" && len(s.ClusterIPs) == 0 {
		s.ClusterIPs = []string{s.ClusterIP}
	}
	if len(s.ClusterIPs) == 1 && len(s.IPFamilies) == 2 && net.ParseIP(s.ClusterIP) != nil {
		s.ClusterIPs = []string{s.ClusterIPs[0], someIP(s.IPFamilies, 1)}
	}
	if apiservice.NeedsHealthCheck(service) {
		s.HealthCheckNodePort = cmp.Or(s.HealthCheckNodePort, someNodePort)
	}
	switch {
	case s.Type == core.ServiceTypeExternalName:
		return nil
	case s.ClusterIP == core.ClusterIPNone && len(s.Selector) == 0:
		s.IPFamilyPolicy = cmp.Or(s.IPFamilyPolicy, new(core.IPFamilyPolicyRequireDualStack))
	default:
		s.IPFamilyPolicy = cmp.Or(s.IPFamilyPolicy, new(core.IPFamilyPolicySingleStack))
	}
	switch isSingle, at := *s.IPFamilyPolicy == core.IPFamilyPolicySingleStack, field.NewPath("spec", "ipFamilyPolicy"); {
	case isSingle && (len(s.ClusterIPs) == 2 || len(s.IPFamilies) == 2):
		return field.ErrorList{field.Forbidden(at, "must be PreferDualStack or RequireDualStack for two IP families")}
	case !isSingle && isUpdate && (len(s.ClusterIPs) < len(old.Spec.ClusterIPs) || len(s.IPFamilies) < len(old.Spec.IPFamilies)):
		return field.ErrorList{field.Forbidden(at, "must be SingleStack to give up an IP family")}
	default:
		return nil
	}
}

// inherit keeps what was allocated to a Service, where its update is silent.
func inherit(service, old *core.Service) {
	s, was := &service.Spec, &old.Spec
	if apiservice.NeedsHealthCheck(service) {
		s.HealthCheckNodePort = cmp.Or(s.HealthCheckNodePort, was.HealthCheckNodePort)
	}
	if s.Type != core.ServiceTypeExternalName {
		s.ClusterIP, s.IPFamilyPolicy = cmp.Or(s.ClusterIP, was.ClusterIP), cmp.Or(s.IPFamilyPolicy, was.IPFamilyPolicy)
		if len(s.IPFamilies) == 0 {
			s.IPFamilies = was.IPFamilies
		}
	}
	if s.ClusterIP == was.ClusterIP && len(s.ClusterIPs) == 0 {
		s.ClusterIPs = was.ClusterIPs
	} else if s.ClusterIP != was.ClusterIP && slices.Equal(s.ClusterIPs, was.ClusterIPs) {
		s.ClusterIPs = nil
	}
	// A change to one family gives up the second.
	if s.IPFamilyPolicy != nil && *s.IPFamilyPolicy == core.IPFamilyPolicySingleStack {
		if slices.Equal(s.ClusterIPs, was.ClusterIPs) {
			s.ClusterIPs = s.ClusterIPs[:min(len(s.ClusterIPs), 1)]
		}
		if slices.Equal(s.IPFamilies, was.IPFamilies) {
			s.IPFamilies = s.IPFamilies[:min(len(s.IPFamilies), 1)]
		}
	}
}
