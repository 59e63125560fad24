// Package xrd loads Crossplane's CompositeResourceDefinitions, v1 and v2, as
// the CRDs that Crossplane derives from them.
//
// The fields that Crossplane injects are recorded from its own code. The author's
// are decoded from the document and put beside them, so they keep their positions.
package xrd

import (
	"cmp"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/decode"
	"github.com/weft/weft/schemas/internal/definition"
	"github.com/weft/weft/schemas/internal/structural"
)

const (
	v1 = "apiextensions.crossplane.io/v1"
	v2 = "apiextensions.crossplane.io/v2"
)

// Is reports whether doc is meant as an XRD, even if its apiVersion is missing
// or names an unknown version.
func Is(doc *document.Document) bool {
	return doc.Kind == "CompositeResourceDefinition" &&
		(doc.APIVersion == "" || strings.HasPrefix(doc.APIVersion, "apiextensions.crossplane.io"))
}

// Load returns a kind for each served version of the composite in doc, then the
// same for its claim. If want is set, it chooses between the two, and if it
// refuses both, nothing is read or checked. The error is a [diag.List].
func Load(doc *document.Document, want func(group, kind string) bool) (kinds []*schemas.Kind, warnings diag.List, err error) {
	spec := doc.Root.Get("spec")
	wantComposite := definition.Wanted(want, spec, "names")
	wantClaim := spec.Get("claimNames").Type() != document.Null && definition.Wanted(want, spec, "claimNames")
	if !wantComposite && !wantClaim {
		return nil, nil, nil
	}
	d := &decode.Decoder{Dialect: decode.XRD}
	apiVersion := d.Choice(d.Require(doc.Root, "apiVersion", document.String), v1, v2)
	if d.Require(doc.Root, "spec", document.Object) == nil || apiVersion == "" {
		return definition.Result(d, nil)
	}
	d.Known(spec, "group", "names", "scope", "claimNames", "connectionSecretKeys", "versions", "conversion", "metadata",
		"defaultCompositeDeletePolicy", "defaultCompositionRef", "defaultCompositionRevisionSelector",
		"defaultCompositionUpdatePolicy", "enforcedCompositionRef")

	settings := readSettings(d, spec, apiVersion)
	group := definition.Group(d, spec)
	composite := definition.Names(d, d.Require(spec, "names", document.Object), group)
	composite.Namespaced = settings.scope == namespaced
	claim := readClaim(d, spec, group, settings.scope)
	versions := definition.Served(d, spec)
	if wantComposite {
		kinds = append(kinds, kindsOf(d, composite, versions, settings)...)
	}
	if wantClaim {
		kinds = append(kinds, kindsOf(d, claim, versions, settings.forClaim())...)
	}
	return definition.Result(d, kinds)
}

// readSettings fills in the defaults that the API server would.
func readSettings(d *decode.Decoder, spec *document.Node, apiVersion string) settings {
	scopes := []string{legacyCluster, namespaced, cluster}
	// A cluster shows an XRD that was created as v1 with its old scope and claims.
	if apiVersion == v2 && spec.Get("scope").Text() != legacyCluster {
		scopes = scopes[1:]
	}
	choose := func(key string, allowed ...string) string {
		return cmp.Or(d.Choice(spec.Get(key), allowed...), allowed[0])
	}
	return settings{
		scope:        choose("scope", scopes...),
		updatePolicy: choose("defaultCompositionUpdatePolicy", "Automatic", "Manual"),
		deletePolicy: choose("defaultCompositeDeletePolicy", "Background", "Foreground"),
	}
}

func readClaim(d *decode.Decoder, spec *document.Node, group, scope string) schemas.Kind {
	names := d.Optional(spec, "claimNames", document.Object)
	if names != nil && scope != legacyCluster {
		d.Errorf(names, "the scope %s has no claims; they need %s and the scope LegacyCluster", scope, v1)
	}
	for _, key := range []string{"kind", "plural", "singular", "listKind"} {
		if n := names.Get(key); n.Text() != "" && n.Text() == spec.Get("names").Get(key).Text() {
			d.Errorf(n, "must differ from spec.names.%s", key)
		}
	}
	claim := definition.Names(d, names, group)
	claim.Namespaced = true
	return claim
}

func kindsOf(d *decode.Decoder, base schemas.Kind, versions []definition.Version, in settings) []*schemas.Kind {
	var kinds []*schemas.Kind
	for _, v := range versions {
		k := v.Kind(d, base)
		k.StatusSubresource = true
		definition.Subresources(d, v.Node, k)
		n := d.Optional(d.Optional(v.Node, "schema", document.Object), "openAPIV3Schema", document.Object)
		if n == nil {
			definition.MissingSchema(d, v.Node)
			continue
		}
		var err error
		if k.Schema, err = in.schema(n.Pos()); err != nil {
			d.Errorf(n, "cannot derive the CRD: %v", err)
			continue
		}
		addAuthored(d, k.Schema, n)
		structural.Check(d, k.Schema, n)
		kinds = append(kinds, k)
	}
	return kinds
}
