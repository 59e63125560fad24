package crd

import (
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/decode"
	"github.com/weft/weft/schemas/internal/definition"
)

const managedGroup = "apiextensions.crossplane.io"

// IsManaged reports whether doc is meant as one of Crossplane's ManagedResourceDefinitions.
func IsManaged(doc *document.Document) bool {
	return doc.Kind == "ManagedResourceDefinition" && (doc.APIVersion == "" || strings.HasPrefix(doc.APIVersion, managedGroup))
}

// LoadManaged is [Load] for a ManagedResourceDefinition, whose spec Crossplane copies to a v1 CRD.
// Its state is of no account, as a policy elsewhere may activate it.
func LoadManaged(doc *document.Document, want func(group, kind string) bool) (kinds []*schemas.Kind, warnings diag.List, err error) {
	if !definition.Wanted(want, doc.Root.Get("spec"), "names") {
		return nil, nil, nil
	}
	d := &decode.Decoder{Dialect: decode.CRD}
	apiVersion := d.Choice(d.Require(doc.Root, "apiVersion", document.String), managedGroup+"/v1alpha1")
	spec := d.Require(doc.Root, "spec", document.Object)
	if apiVersion == "" || spec == nil {
		return definition.Result(d, nil)
	}
	d.Choice(d.Optional(spec, "state", document.String), "Active", "Inactive")
	l := loader{Decoder: d, spec: spec, managed: true}
	return definition.Result(d, l.kinds())
}
