// Command injectgen records the fields that Crossplane's own code injects into
// composites and claims, for every setting of an XRD that they depend on.
//
// Package xrd reads the record instead of calling that code, which would link
// controller-runtime and every Kubernetes client into each of Weft's programs.
package main

//go:generate go run . ../injected.json

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpcore "github.com/crossplane/crossplane/apis/v2/core/v2"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// claim stands where a composite has its scope.
const claim = "Claim"

func main() {
	var lines []string
	for _, scope := range []string{"Namespaced", "Cluster", "LegacyCluster", claim} {
		for _, update := range []xpcore.UpdatePolicy{xpcore.UpdateAutomatic, xpcore.UpdateManual} {
			for _, deletion := range []xpcore.CompositeDeletePolicy{xpcore.CompositeDeleteBackground, xpcore.CompositeDeleteForeground} {
				schema, err := injected(scope, update, deletion)
				if err != nil {
					log.Fatal(err)
				}
				lines = append(lines, fmt.Sprintf(`"%s %s %s": %s`, scope, update, deletion, schema))
			}
		}
	}
	if err := os.WriteFile(os.Args[1], []byte("{\n"+strings.Join(lines, ",\n")+"\n}\n"), 0o644); err != nil {
		log.Fatal(err)
	}
}

// injected returns the schema that Crossplane derives from an XRD without fields.
func injected(scope string, update xpcore.UpdatePolicy, deletion xpcore.CompositeDeletePolicy) ([]byte, error) {
	xrd := &xpv1.CompositeResourceDefinition{Spec: xpv1.CompositeResourceDefinitionSpec{
		Scope:                          new(xpv1.CompositeResourceScope(scope)),
		DefaultCompositionUpdatePolicy: &update,
		DefaultCompositeDeletePolicy:   &deletion,
		Versions: []xpv1.CompositeResourceDefinitionVersion{{
			Schema: &xpv1.CompositeResourceValidation{OpenAPIV3Schema: runtime.RawExtension{Raw: []byte("{}")}},
		}},
	}}
	derive := xcrd.ForCompositeResource
	if scope == claim {
		// The names only have to differ from the composite's, which are empty.
		xrd.Spec.ClaimNames = &extv1.CustomResourceDefinitionNames{Kind: "Claim", Plural: "claims"}
		xrd.Spec.Scope, derive = new(xpv1.CompositeResourceScopeLegacyCluster), xcrd.ForCompositeResourceClaim
	}
	crd, err := derive(xrd)
	if err != nil {
		return nil, err
	}
	return json.Marshal(crd.Spec.Versions[0].Schema.OpenAPIV3Schema)
}
