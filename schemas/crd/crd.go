// Package crd loads CustomResourceDefinitions, v1 and v1beta1, and Crossplane's ManagedResourceDefinitions into the model.
//
// It refuses a definition for the faults that bear on its types, as the API
// server would. It does not compile CEL rules, and does not look at printer
// columns, conversion or storage.
package crd

import (
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/decode"
	"github.com/weft/weft/schemas/internal/definition"
	"github.com/weft/weft/schemas/internal/structural"
)

const (
	v1      = "apiextensions.k8s.io/v1"
	v1beta1 = "apiextensions.k8s.io/v1beta1"
)

// Is reports whether doc is meant as a CRD, even if its apiVersion is missing
// or names an unknown version.
func Is(doc *document.Document) bool {
	return doc.Kind == "CustomResourceDefinition" &&
		(doc.APIVersion == "" || strings.HasPrefix(doc.APIVersion, "apiextensions.k8s.io"))
}

// Load returns a kind for each served version of the CRD in doc, in source
// order. If want is set and refuses the kind, nothing is read or checked. The
// error is a [diag.List].
func Load(doc *document.Document, want func(group, kind string) bool) (kinds []*schemas.Kind, warnings diag.List, err error) {
	if !definition.Wanted(want, doc.Root.Get("spec"), "names") {
		return nil, nil, nil
	}
	d := &decode.Decoder{Dialect: decode.CRD}
	apiVersion := d.Choice(d.Require(doc.Root, "apiVersion", document.String), v1, v1beta1)
	spec := d.Require(doc.Root, "spec", document.Object)
	if apiVersion == "" || spec == nil {
		return definition.Result(d, nil)
	}
	l := loader{Decoder: d, spec: spec, beta: apiVersion == v1beta1}
	return definition.Result(d, l.kinds())
}

type loader struct {
	*decode.Decoder
	spec *document.Node
	beta bool
	// managed is set for a ManagedResourceDefinition.
	managed bool
	// keepsUnknown is spec.preserveUnknownFields, which turns pruning off.
	keepsUnknown bool
	// shared is the schema of spec.validation, once a version has used it.
	shared *schemas.Schema
}

func (l *loader) kinds() []*schemas.Kind {
	known := []string{"group", "names", "scope", "versions", "conversion", "preserveUnknownFields"}
	if l.beta {
		known = append(known, "version", "validation", "subresources", "additionalPrinterColumns", "selectableFields")
	}
	if l.managed {
		known = append(known, "connectionDetails", "state")
	}
	l.Known(l.spec, known...)
	base := definition.Names(l.Decoder, l.Require(l.spec, "names", document.Object), definition.Group(l.Decoder, l.spec))
	base.Namespaced = l.namespaced()
	l.keepsUnknown = l.preserveUnknownFields()

	var kinds []*schemas.Kind
	for _, v := range l.versions() {
		k := v.Kind(l.Decoder, base)
		if l.beta {
			definition.Subresources(l.Decoder, l.spec, k)
		}
		definition.Subresources(l.Decoder, v.Node, k)
		k.Schema = l.schemaOf(v.Node)
		kinds = append(kinds, k)
	}
	return kinds
}

func (l *loader) namespaced() bool {
	read := l.Require
	if l.beta || l.managed {
		read = l.Optional
	}
	return l.Choice(read(l.spec, "scope", document.String), "Namespaced", "Cluster") != "Cluster"
}

func (l *loader) preserveUnknownFields() bool {
	n := l.Optional(l.spec, "preserveUnknownFields", document.Bool)
	if n == nil {
		return l.beta
	}
	// A cluster shows a CRD that was created as v1beta1 in this form.
	if l.Bool(n) && !l.beta {
		l.Warnf(n, "the server takes true only from a CRD that it already holds; the types accept unknown fields")
	}
	return l.Bool(n)
}

func (l *loader) versions() []definition.Version {
	if !l.beta || len(l.spec.Get("versions").Children()) > 0 {
		return definition.Served(l.Decoder, l.spec)
	}
	n := l.Require(l.spec, "version", document.String)
	if n == nil {
		return nil
	}
	return []definition.Version{{Node: n, Name: definition.Label(l.Decoder, n)}}
}

// schemaOf returns a version's own schema or, in v1beta1, that of all versions.
func (l *loader) schemaOf(version *document.Node) *schemas.Schema {
	own := l.Optional(l.Optional(version, "schema", document.Object), "openAPIV3Schema", document.Object)
	var common *document.Node
	if l.beta {
		common = l.Optional(l.Optional(l.spec, "validation", document.Object), "openAPIV3Schema", document.Object)
	}
	switch {
	case own != nil:
		if common != nil {
			l.Errorf(own, "must be left out, since spec.validation gives the schema of every version")
		}
		return l.schema(own)
	case common != nil:
		if l.shared == nil {
			l.shared = l.schema(common)
		}
		return l.shared
	case l.keepsUnknown:
	case l.beta:
		l.ErrorAt(l.spec, "validation.openAPIV3Schema", "is required, since preserveUnknownFields is false")
	default:
		definition.MissingSchema(l.Decoder, version)
	}
	return &schemas.Schema{Pos: version.Pos(), Type: schemas.Object, PreserveUnknownFields: true}
}

func (l *loader) schema(n *document.Node) *schemas.Schema {
	s := l.Schema(n)
	if !l.keepsUnknown {
		structural.Check(l.Decoder, s, n)
		return s
	}
	if structural.HasDefaults(s) {
		l.ErrorAt(l.spec, "preserveUnknownFields", "must be false, since the schema has defaults")
	}
	structural.CheckLegacy(l.Decoder, s, n)
	keepUnknownFields(s, n)
	return s
}

// WithSchemas returns a copy of a CRD in which the schema of each version is what change makes of it.
func WithSchemas(root *document.Node, change func(*document.Node) *document.Node) *document.Node {
	versions := root.Get("spec", "versions")
	if versions.Type() != document.Array {
		return root
	}
	return root.With(document.ArrayOf(versions.Items(), func(version *document.Node) *document.Node {
		if schema := version.Get("schema", "openAPIV3Schema"); schema != nil {
			return version.With(change(schema), "schema", "openAPIV3Schema")
		}
		return version
	}), "spec", "versions")
}
