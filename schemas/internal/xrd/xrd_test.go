package xrd_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpcore "github.com/crossplane/crossplane/apis/v2/core/v2"
	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/crd"
	"github.com/weft/weft/schemas/internal/xrd"
)

// definition returns an XRD whose extra line of spec is line 6.
func definition(version, extra, schema string) string {
	return "apiVersion: apiextensions.crossplane.io/" + version + `
kind: CompositeResourceDefinition
spec:
  group: shop.example.org
  names: {kind: XCart, plural: xcarts}
  ` + extra + `
  versions:
  - {name: v0, served: false, schema: {openAPIV3Schema: {}}}
  - name: v1
    served: true
    deprecated: true
    subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
    schema:
      openAPIV3Schema:
        ` + strings.ReplaceAll(schema, "\n", "\n        ")
}

const (
	claims = "claimNames: {kind: Cart, plural: carts}"
	// crowded has something that Crossplane keeps, drops or replaces at every level.
	crowded = `description: A cart.
required: [spec, extra]
x-kubernetes-validations: [{rule: has(self.spec)}]
properties:
  extra: {$ref: never read}
  metadata: {properties: {name: {maxLength: 20, pattern: a}}}
  spec:
    type: object
    description: What is wanted.
    required: [size]
    oneOf: [{required: [size]}]
    anyOf: [{required: [size]}]
    additionalProperties: false
    x-kubernetes-preserve-unknown-fields: true
    x-kubernetes-validations: [{rule: self.size > 0}]
    properties:
      size: {type: integer, Description: Read in any case.}
      compositionRef: {type: string}
  status:
    description: What there is.
    required: [size]
    oneOf: [{required: [size]}]
    x-kubernetes-preserve-unknown-fields: true
    x-kubernetes-validations: [{rule: self.size > 0}]
    properties:
      size: {type: integer}
      conditions: {type: string}`
)

func parse(t *testing.T, text string) *document.Document {
	t.Helper()
	docs, problems := document.Read("f", []byte(text))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return docs[0]
}

// viaCrossplane returns the kinds of the CRDs that Crossplane derives from the whole XRD.
func viaCrossplane(t *testing.T, text string) []*schemas.Kind {
	t.Helper()
	var def xpv1.CompositeResourceDefinition
	if err := yaml.Unmarshal([]byte(text), &def); err != nil {
		t.Fatal(err)
	}
	if strings.HasSuffix(def.APIVersion, "/v2") {
		def.Spec.Scope = cmp.Or(def.Spec.Scope, new(xpv1.CompositeResourceScopeNamespaced))
	}
	def.Spec.DefaultCompositionUpdatePolicy = cmp.Or(def.Spec.DefaultCompositionUpdatePolicy, new(xpcore.UpdateAutomatic))
	def.Spec.DefaultCompositeDeletePolicy = cmp.Or(def.Spec.DefaultCompositeDeletePolicy, new(xpcore.CompositeDeleteBackground))
	derivations := []func(*xpv1.CompositeResourceDefinition) (*extv1.CustomResourceDefinition, error){xcrd.ForCompositeResource}
	if def.Spec.ClaimNames != nil {
		derivations = append(derivations, xcrd.ForCompositeResourceClaim)
	}
	var all []*schemas.Kind
	for _, derive := range derivations {
		derived, err := derive(&def)
		if err != nil {
			t.Fatal(err)
		}
		derived.APIVersion, derived.Kind = "apiextensions.k8s.io/v1", "CustomResourceDefinition"
		data, err := json.Marshal(derived)
		if err != nil {
			t.Fatal(err)
		}
		kinds, _, err := crd.Load(parse(t, string(data)), nil)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, kinds...)
	}
	return all
}

func agreeWithCrossplane(t *testing.T, text string) {
	t.Helper()
	got, _, err := xrd.Load(parse(t, text), nil)
	if err != nil || len(got) == 0 {
		t.Fatalf("got %d kinds: %v", len(got), err)
	}
	if diff := gocmp.Diff(viaCrossplane(t, text), got, cmpopts.IgnoreTypes(schemas.Position{}), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-Crossplane +got):\n%s", diff)
	}
}

func TestKindsAreThoseOfCrossplane(t *testing.T) {
	for name, text := range map[string]string{
		"V1":           definition("v1", "", crowded),
		"V1Claims":     definition("v1", claims, crowded),
		"V1Policies":   definition("v1", claims+"\n  defaultCompositionUpdatePolicy: Manual\n  defaultCompositeDeletePolicy: Foreground", crowded),
		"V1Namespaced": definition("v1", "scope: Namespaced", crowded),
		"V2":           definition("v2", "", crowded),
		"V2Cluster":    definition("v2", "scope: Cluster", crowded),
		"V1ShownAsV2":  definition("v2", "scope: LegacyCluster\n  "+claims, crowded),
		"EmptySchema":  definition("v2", "", "{}"),
		"LongName":     definition("v2", "", "properties: {metadata: {properties: {name: {maxLength: 99}}}}"),
	} {
		t.Run(name, func(t *testing.T) { agreeWithCrossplane(t, text) })
	}
}

func TestRealKindsAreThoseOfCrossplane(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Shared(t, "corpus", "xrds"), "*", "xrd.yaml"))
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d XRDs: %v", len(files), err)
	}
	for _, name := range files {
		t.Run(filepath.Base(filepath.Dir(name)), func(t *testing.T) {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			agreeWithCrossplane(t, string(text))
		})
	}
}

func TestPositionsAndWarnings(t *testing.T) {
	kinds, warnings, err := xrd.Load(parse(t, definition("v1", claims, crowded)), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range kinds {
		spec := k.Schema.Property("spec")
		got := []int{spec.Pos.Line, spec.Rules[0].Pos.Line, spec.Property("size").Pos.Line, spec.Property("compositionRef").Property("name").Pos.Line}
		if diff := gocmp.Diff([]int{21, 29, 31, 14}, got); diff != "" {
			t.Errorf("%s: lines (-want +got):\n%s", k, diff)
		}
	}
	const dropped, replaced = ": Crossplane leaves this out of the CRD, so it has no effect", ": Crossplane replaces this field with its own"
	want := []string{
		"f:16:9: required" + dropped,
		"f:19:11: properties.extra" + dropped,
		"f:20:57: properties.metadata.properties.name.pattern" + dropped,
		"f:26:13: properties.spec.anyOf" + dropped,
		"f:27:13: properties.spec.additionalProperties" + dropped,
		"f:32:15: properties.spec.properties.compositionRef" + replaced,
		"f:37:13: properties.status.x-kubernetes-preserve-unknown-fields" + dropped,
		"f:41:15: properties.status.properties.conditions" + replaced,
	}
	if diff := gocmp.Diff(want, lines(warnings)); diff != "" {
		t.Errorf("warnings (-want +got):\n%s", diff)
	}
}

func lines(problems diag.List) []string {
	return strings.Split(strings.ReplaceAll(problems.Error(), "spec.versions[1].schema.openAPIV3Schema.", ""), "\n")
}

func TestProblems(t *testing.T) {
	for name, tc := range map[string]struct{ text, want string }{
		"ClaimsInV2":   {definition("v2", claims, "{}"), "f:6:3: spec.claimNames: the scope Namespaced has no claims; they need apiextensions.crossplane.io/v1 and the scope LegacyCluster"},
		"ClaimClashes": {definition("v1", "claimNames: {kind: XCart, plural: carts}", "{}"), "f:6:16: spec.claimNames.kind: must differ from spec.names.kind"},
		"Scope":        {definition("v2", "scope: Global", "{}"), `f:6:3: spec.scope: must be Namespaced or Cluster, not "Global"`},
		"NoSchema":     {definition("v2", "", ""), "f:14:7: spec.versions[1].schema.openAPIV3Schema: is required"},
		"NotStructuralOnceForBothKinds": {
			definition("v1", claims, "properties: {spec: {properties: {size: {}}}}"),
			"f:15:42: properties.spec.properties.size.type: must not be empty for specified object fields (the schema must be structural)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			kinds, _, err := xrd.Load(parse(t, tc.text), nil)
			problems, _ := errors.AsType[diag.List](err)
			if diff := gocmp.Diff([]string{tc.want}, lines(problems)); diff != "" || kinds != nil {
				t.Errorf("got %d kinds; problems (-want +got):\n%s", len(kinds), diff)
			}
		})
	}
}

func TestClaimAlone(t *testing.T) {
	kinds, _, err := xrd.Load(parse(t, definition("v1", claims, "{}")), func(_, kind string) bool { return kind == "Cart" })
	if err != nil || len(kinds) != 1 || kinds[0].String() != "Cart (shop.example.org/v1)" {
		t.Errorf("got %v and %v", kinds, err)
	}
}
