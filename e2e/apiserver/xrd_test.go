package apiserver

import (
	"context"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/weft/weft/e2e/cluster"
	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/e2e/internal/oracle"
)

// compareWeft is compare, but lets weft refuse an XRD or an MRD that the server would store
// and Crossplane could not then turn into CRDs.
func (h *harness) compareWeft(t *testing.T, j judge, id string, input []byte, obj object.Map, server cluster.Verdict, faults []fault) {
	t.Helper()
	derive := map[string]func(context.Context, object.Map) (cluster.Verdict, error){
		"CompositeResourceDefinition": h.dryRunDerived, "ManagedResourceDefinition": h.dryRunManaged,
	}[object.TypeOf(obj).Kind]
	if derive != nil && server.Valid() && len(faults) > 0 {
		derived, err := derive(t.Context(), obj)
		if err != nil {
			t.Errorf("%s: no verdict on its CRDs: %v", id, err)
			return
		}
		if !derived.Valid() {
			h.tally.add(count(j + " refuses an XRD or an MRD that yields no valid CRD"))
			return
		}
	}
	h.compare(t, j, id, input, server, faults)
}

// dryRunDerived returns the verdict on the CRDs that Crossplane makes from xrd.
func (h *harness) dryRunDerived(ctx context.Context, xrd object.Map) (cluster.Verdict, error) {
	o, underivable := oracle.New([]object.Map{xrd})
	if underivable != nil {
		return cluster.Verdict{Refusal: underivable.Error()}, nil //nolint:nilerr // That is the verdict.
	}
	for _, crd := range o.CRDs() {
		// A CRD takes its name from the XRD, which the test of updates renames.
		crd.Name = crd.Spec.Names.Plural + "." + crd.Spec.Group
		obj, err := runtime.DefaultUnstructuredConverter.ToUnstructured(crd)
		if err != nil {
			return cluster.Verdict{}, err
		}
		if v, err := h.cluster.DryRunCreate(ctx, obj); err != nil || !v.Valid() {
			return v, err
		}
	}
	return cluster.Verdict{}, nil
}

// dryRunManaged returns the verdict on the CRD that Crossplane makes from an MRD, whose spec is a CRD's with more fields.
func (h *harness) dryRunManaged(ctx context.Context, mrd object.Map) (cluster.Verdict, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Map{"spec": mrd["spec"]}, &crd); err != nil {
		return cluster.Verdict{Refusal: err.Error()}, nil //nolint:nilerr // That is the verdict.
	}
	crd.APIVersion, crd.Kind, crd.Name = apiextensionsv1.SchemeGroupVersion.String(), "CustomResourceDefinition", crd.Spec.Names.Plural+"."+crd.Spec.Group
	obj, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&crd)
	if err != nil {
		return cluster.Verdict{}, err
	}
	return h.cluster.DryRunCreate(ctx, obj)
}
