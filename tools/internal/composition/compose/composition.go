package compose

import (
	"fmt"
	"maps"
	"os"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/weft/weft/internal/document"
)

// A Composition holds the fields of one that bear on rendering.
type Composition struct {
	Metadata struct {
		Name   string
		Labels map[string]string
	}
	Spec struct {
		CompositeTypeRef                  struct{ APIVersion, Kind string }
		Mode                              string
		Pipeline                          []step
		WriteConnectionSecretsToNamespace string
	}
	doc *document.Document
	// text is that of the file, if the Composition was read from one.
	text []byte
}

type step struct {
	Step        string
	FunctionRef struct{ Name string }
	Input       map[string]any
	Credentials []struct {
		Name, Source string
		SecretRef    *struct{ Namespace, Name string }
	}
	Requirements struct{ RequiredResources, RequiredSchemas []requirement }
}

type requirement struct {
	RequirementName, APIVersion, Kind string
	Name, Namespace                   *string
	MatchLabels                       map[string]string
}

func (r requirement) selector() *fnv1.ResourceSelector {
	s := &fnv1.ResourceSelector{ApiVersion: r.APIVersion, Kind: r.Kind, Namespace: r.Namespace}
	if r.Name != nil {
		s.Match = &fnv1.ResourceSelector_MatchName{MatchName: *r.Name}
	} else {
		s.Match = &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: r.MatchLabels}}
	}
	return s
}

// FindComposition returns the one Composition among the documents of a file.
func FindComposition(file string, docs []*document.Document) (*Composition, error) {
	docs = slices.DeleteFunc(slices.Clone(docs), func(d *document.Document) bool { return d.Kind != "Composition" })
	if len(docs) != 1 {
		return nil, fmt.Errorf("%s must hold one Composition, not %d", file, len(docs))
	}
	doc := docs[0]
	c, err := decode[Composition](doc)
	if err != nil {
		return nil, err
	}
	c.doc = doc
	if info, err := os.Stat(doc.Root.Pos().File); err == nil && info.Mode().IsRegular() {
		c.text, _ = os.ReadFile(doc.Root.Pos().File) // Without it, errors name fields and not lines.
	}
	if c.Spec.Mode != "" && c.Spec.Mode != "Pipeline" {
		return nil, problem(doc, "spec.mode", "must be Pipeline, not %q", c.Spec.Mode)
	}
	if err := unknownFields(doc.Root.Get("spec"), "spec").Err(); err != nil {
		return nil, err
	}
	if len(c.Spec.Pipeline) == 0 {
		return nil, problem(doc, "spec.pipeline", "must have a step")
	}
	seen := make(map[string]bool)
	for i, s := range c.Spec.Pipeline {
		switch field := fmt.Sprintf("spec.pipeline[%d]", i); {
		case s.Step == "":
			return nil, problem(doc, field+".step", "is required")
		case seen[s.Step]:
			return nil, problem(doc, field+".step", "%q is the name of an earlier step", s.Step)
		case s.FunctionRef.Name == "":
			return nil, problem(doc, field+".functionRef.name", "is required")
		}
		seen[s.Step] = true
	}
	return c, nil
}

// accepts says why Crossplane would not choose the Composition for an XR.
func (c *Composition) accepts(xr *Object, legacy bool) error {
	if ref := c.Spec.CompositeTypeRef; ref.APIVersion != xr.GetAPIVersion() || ref.Kind != xr.GetKind() {
		field := "spec.compositeTypeRef.kind"
		if ref.Kind == xr.GetKind() {
			field = "spec.compositeTypeRef.apiVersion"
		}
		return problem(c.doc, field, "names %s (%s), but the XR is %s (%s)", ref.Kind, ref.APIVersion, xr.GetKind(), xr.GetAPIVersion())
	}
	wanted, _, _ := unstructured.NestedStringMap(xr.Object, machinery(legacy, "compositionSelector", "matchLabels")...)
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if got, ok := c.Metadata.Labels[key]; !ok || got != wanted[key] {
			return problem(c.doc, "metadata.labels", "lacks %s=%s, which the XR's compositionSelector asks for", key, wanted[key])
		}
	}
	return nil
}
