package compose

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/schemas/objects"
)

// NameOf returns the name that steps know a composed resource by.
func NameOf(doc *document.Document) string {
	return doc.Root.Get("metadata", "annotations", annotationName).Text()
}

// observe returns the composed resources that exist, by the names that steps know them by.
func (j Job) observe(out *Outcome, xr *Object) (map[string]*Object, error) {
	observed := make(map[string]*Object)
	for _, doc := range j.Observed {
		o, err := unnamedObjectOf(doc)
		if err != nil {
			return nil, err
		}
		name := NameOf(doc)
		switch owner := metav1.GetControllerOf(o); {
		case name == "":
			err = problem(doc, "metadata.annotations", "an observed resource needs %s", annotationName)
		case observed[name] != nil:
			err = problem(doc, "metadata.annotations", "another observed resource is also called %q", name)
		case j.Loose:
		case owner != nil && owner.UID != "" && owner.UID != xr.GetUID():
			err = problem(doc, "metadata.ownerReferences", "the controller is not the XR, whose uid is %s", xr.GetUID())
		case xr.GetNamespace() != "" && o.GetNamespace() != "" && o.GetNamespace() != xr.GetNamespace():
			err = problem(doc, "metadata.namespace", "must be %q, as the XR's is", xr.GetNamespace())
		}
		if err != nil && !j.Loose {
			return nil, err
		}
		if out.Warnings = append(out.Warnings, diag.Of(err).AsWarnings()...); name != "" {
			observed[name] = o
		}
	}
	return observed, nil
}

// Keeps reports whether a composed resource that exists is still composed, under its name and as its kind.
func (out *Outcome) Keeps(doc *document.Document) bool {
	now := out.Composed[NameOf(doc)]
	return now != nil && now.GroupVersionKind().GroupKind() == schema.FromAPIVersionAndKind(doc.APIVersion, doc.Kind).GroupKind()
}

// Fate says what becomes of a resource that an outcome does not keep.
func (out *Outcome) Fate(doc *document.Document) string {
	if now := out.Composed[NameOf(doc)]; now != nil {
		return fmt.Sprintf("Crossplane would abandon it and make a new resource, as %q is now a %s (%s)", NameOf(doc), now.GetKind(), now.GetAPIVersion())
	}
	return fmt.Sprintf("Crossplane would delete it, as no step composes %q any more", NameOf(doc))
}

// deletions returns a finding for each resource that exists and is not kept.
func (out *Outcome) deletions() (found diag.List) {
	names := slices.Sorted(maps.Keys(out.Composed))
	for _, doc := range out.dropped {
		found = append(found, diag.Diagnostic{Code: diag.RemovesData, Pos: doc.Root.Pos(), Object: objects.Named(doc.Root), Message: out.Fate(doc) + suggest.Hint(NameOf(doc), names)})
	}
	return out.Hide(found)
}
