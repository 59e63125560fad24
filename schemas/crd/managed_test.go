package crd_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/source"
)

func TestManaged(t *testing.T) {
	const versions = `  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer, minimum: 1}}}}}}
`
	const managed = "apiVersion: apiextensions.crossplane.io/v1alpha1\nkind: ManagedResourceDefinition\nmetadata: {name: carts.shop.example.org}\nspec:\n" + names
	define := func(text string) *source.Definition {
		docs, _ := document.Read("f", []byte(text))
		return source.Define(docs[0])
	}
	for own, scope := range map[string]string{"  connectionDetails: [{name: url, description: Where.}]\n": "Namespaced", "  scope: Cluster\n  state: Active\n": "Cluster"} {
		want, _ := load(t, header("v1")+names+"  scope: "+scope+"\n"+versions)
		got := define(managed + own + versions)
		if diff := cmp.Diff(want, got.Kinds, ignorePositions); diff != "" || len(want) != 1 || len(got.Problems)+len(got.Warnings) > 0 {
			t.Errorf("%v %v (-CRD +MRD):\n%s", got.Problems, got.Warnings, diff)
		}
	}
	for text, want := range map[string]string{
		managed + "  state: Enabled\n" + versions:                     "f:7:3: spec.state: ",
		managed + strings.Replace(versions, "integer", "whole", 1):    "f:12:100: spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.size.type: ",
		strings.Replace(managed, "v1alpha1", "v2", 1) + versions:      "f:1:1: apiVersion: ",
		managed + strings.Replace(versions, "versions", "versons", 1): "spec.versions: ",
	} {
		if got := define(text).Problems; len(got) == 0 || !strings.Contains(got.Error(), want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
