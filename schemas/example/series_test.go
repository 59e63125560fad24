package example_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/example"
	"github.com/weft/weft/schemas/source"
)

func kindWith(t *testing.T, spec string) *schemas.Kind {
	t.Helper()
	docs, _ := document.Read("crd.yaml", fmt.Appendf(nil, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.example.org},
  spec: {group: example.org, scope: Cluster, names: {kind: A, plural: as}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, %s}}}}}]}}`, spec))
	def := source.Define(docs[0])
	if len(def.Problems) > 0 {
		t.Fatal(def.Problems)
	}
	return def.Kinds[0]
}

// series returns the specs of up to n objects, each of which must be valid.
func series(t *testing.T, k *schemas.Kind, seed uint64, n int) (specs []*document.Node) {
	t.Helper()
	maker := example.New(k, seed)
	like := document.From(map[string]any{"apiVersion": k.APIVersion(), "kind": k.Name, "metadata": map[string]any{"name": "a"}})
	for object := range maker.Series(t.Context(), like, k.Schema.Property("spec")) {
		if faults := maker.Faults(t.Context(), object); len(faults) > 0 {
			t.Fatalf("%s: %v", object, faults)
		}
		if specs = append(specs, object.Get("spec")); len(specs) == n {
			break
		}
	}
	return specs
}

func TestSeriesSoonTriesEachAlternative(t *testing.T) {
	k := kindWith(t, `required: [size], properties: {
    size: {type: integer, minimum: -5, maximum: 90, exclusiveMaximum: true},
    name: {type: string, minLength: 2, maxLength: 7, pattern: "^[a-c]+$"},
    zones: {type: array, maxItems: 4, x-kubernetes-list-type: set, items: {type: string, maxLength: 3}},
    deep: {type: object, properties: {deeper: {type: object, properties: {mode: {type: string, enum: [a, b, c, d, e]}}}}}}`)
	for seed := range uint64(20) {
		seen := map[string]bool{}
		specs := series(t, k, seed, 12)
		for _, spec := range specs {
			seen["size "+spec.Get("size").String()], seen["mode "+spec.Get("deep", "deeper", "mode").Text()] = true, true
			seen[fmt.Sprint("name ", len(spec.Get("name").Text()))], seen[fmt.Sprint("zones ", spec.Get("zones") != nil, len(spec.Get("zones").Items()))] = true, true
			seen[fmt.Sprint("deep ", spec.Get("deep") != nil, spec.Get("deep", "deeper") != nil)] = true
		}
		for _, want := range []string{
			"size -5", "size 89", "name 0", "name 2", "name 7", "zones false 0", "zones true 0", "zones true 4",
			"deep false false", "deep true false", "mode a", "mode b", "mode c", "mode d", "mode e",
		} {
			if !seen[want] {
				t.Errorf("the seed %d gives no %s in %v", seed, want, specs)
			}
		}
		if len(specs[0].Fields()) != 1 || len(specs[1].Fields()) != 4 || !slices.EqualFunc(specs, series(t, k, seed, 12), document.Equal) {
			t.Errorf("the seed %d does not begin with the least and the most, or does not repeat: %v", seed, specs)
		}
	}
}

func TestSeriesMeetsRulesAndEnds(t *testing.T) {
	k := kindWith(t, `properties: {a: {type: boolean}, b: {type: boolean}}, x-kubernetes-validations: [{rule: has(self.a) != has(self.b)}]`)
	if specs := series(t, k, 1, 100); len(specs) != 4 {
		t.Errorf("there are four such objects, and not %v", specs)
	}
}

func TestEachXRDOfTheCorpusGetsASeries(t *testing.T) {
	loaded, err := source.Load(t.Context(), []string{testenv.Shared(t, "corpus", "xrds")}, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range loaded.Kinds {
		if specs := series(t, k, 1, 10); len(specs) < 10 {
			t.Errorf("%s has only %d", k, len(specs))
		}
	}
}
