package gitops

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

// The groups of Flux's kinds that have to do with charts.
const (
	HelmGroup   = "helm.toolkit.fluxcd.io"
	SourceGroup = "source.toolkit.fluxcd.io"
)

// A Release is what Flux would ask of Helm for a HelmRelease.
type Release struct {
	// Root is the HelmRelease.
	Root *document.Node
	// Repository is empty if the source is not at hand. That of an OCIRepository ends with the chart's name.
	Repository, Chart string
	// Version is a version, a range, or what else an OCIRepository asks for.
	Version         string
	Name, Namespace string
	// IsPartial means that some of its values are not known.
	IsPartial bool
}

// ReleaseOf is not ok for another kind, for a chart in git or a bucket, and for one whose name is not known.
// Source returns the spec of an object that it refers to, or nil.
func ReleaseOf(doc *document.Document, source func(diag.Object) *document.Node) (r Release, ok bool) {
	if doc.Kind != "HelmRelease" || schemas.Group(doc.APIVersion) != HelmGroup {
		return r, false
	}
	spec, name, namespace := doc.Root.Get("spec"), doc.Root.Get("metadata", "name").Text(), doc.Root.Get("metadata", "namespace").Text()
	chart := spec.Get("chart", "spec")
	ref := cmp.Or(chart.Get("sourceRef"), spec.Get("chartRef"))
	id := diag.Object{Kind: ref.Get("kind").Text(), Name: ref.Get("name").Text(), Namespace: cmp.Or(ref.Get("namespace").Text(), namespace)}
	switch from := source(id); {
	case id.Kind == "HelmRepository":
		r = Release{Repository: from.Get("url").Text(), Chart: chart.Get("chart").Text(), Version: cmp.Or(chart.Get("version").Text(), "*")}
	case id.Kind == "OCIRepository" && from != nil:
		url, at := from.Get("url").Text(), from.Get("ref")
		r = Release{Repository: url, Chart: path.Base(url), Version: cmp.Or(at.Get("digest").Text(), at.Get("semver").Text(), at.Get("tag").Text(), "latest")}
	default:
		return r, false
	}
	if target := spec.Get("targetNamespace").Text(); target != "" {
		name, namespace = target+"-"+name, target
	}
	// Flux shortens a name that Helm would refuse.
	if len(name) > 53 {
		name = fmt.Sprintf("%s-%x", name[:40], sha256.Sum256([]byte(name)))[:53]
	}
	r.Root, r.Name, r.Namespace = doc.Root, cmp.Or(spec.Get("releaseName").Text(), name), cmp.Or(namespace, "default")
	r.IsPartial = len(spec.Get("valuesFrom").Items())+len(chart.Get("valuesFiles").Items()) > 0 ||
		doc.Root.Any(func(n *document.Node) bool { return HasVariable(n.Text()) })
	return r, true
}

// HasVariable reports whether Flux may yet fill in a part of a text.
func HasVariable(text string) bool { return strings.Contains(text, "${") }
