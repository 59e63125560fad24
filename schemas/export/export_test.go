package export

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/internal/openapi"
	"github.com/weft/weft/schemas/registry"
)

func collect(f *augment.Field, depth int, into map[string]string) {
	if f == nil || depth == 0 {
		return
	}
	if m := f.Marks; m != (augment.Marks{}) {
		into[f.Path()] = fmt.Sprint(m.Reference, m.Meaning, m.Merge)
	}
	for _, property := range f.Schema.Resolved().Properties {
		collect(f.Property(property.Name), depth-1, into)
	}
	collect(f.Items(), depth-1, into)
}

func TestRoundTrip(t *testing.T) {
	reg, _, err := registry.Open(t.Context(), registry.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// Between them they have references of every form, both scopes and a cycle.
	for name, apiVersion := range map[string]string{
		"Deployment": "apps/v1", "HorizontalPodAutoscaler": "autoscaling/v2", "RoleBinding": "rbac.authorization.k8s.io/v1",
		"ClusterRole": "rbac.authorization.k8s.io/v1", "CustomResourceDefinition": "apiextensions.k8s.io/v1",
	} {
		t.Run(name, func(t *testing.T) {
			kind, err := reg.Kind(registry.ID{APIVersion: apiVersion, Kind: name})
			if err != nil {
				t.Fatal(err)
			}
			data, err := OpenAPI([]*schemas.Kind{kind}, reg.Augments(), Options{Prefix: "test."})
			if err != nil {
				t.Fatal(err)
			}
			docs, problems := document.Read("export.json", data)
			if len(problems) > 0 {
				t.Fatal(problems)
			}
			loaded, err := openapi.Load(docs[0], openapi.Options{})
			if err != nil {
				t.Fatal(err)
			}
			again, set := loaded.Kinds[0], augment.New(nil, nil)
			if faults := set.CheckExtensions(again); len(faults) > 0 || again.Namespaced != kind.Namespaced {
				t.Errorf("namespaced is %v, with faults %v", again.Namespaced, faults)
			}
			want, got := map[string]string{}, map[string]string{}
			collect(reg.Augments().Root(kind), 10, want)
			collect(set.Root(again), 10, got)
			// The loader puts its own schema in place of any metadata, and that lacks these.
			delete(want, "metadata.managedFields")
			delete(want, "metadata.ownerReferences[]")
			if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
				t.Errorf("of %d marks: %s", len(want), diff)
			}
		})
	}
}
