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
		Name   string            `json:"name"`
		Labels map[string]string `json:"labels"`
	}
	Spec struct {
		CompositeTypeRef struct {
			APIVersion string `json:"apiVersion"`
			Kind       string `json:"kind"`
		} `json:"compositeTypeRef"`
		Mode                              string `json:"mode"`
		Pipeline                          []step `json:"pipeline"`
		WriteConnectionSecretsToNamespace string `json:"writeConnectionSecretsToNamespace"`

		// Crossplane 1 admits these too.
		Environment *document.Node `json:"environment"`
		PatchSets   *document.Node `json:"patchSets"`
		Resources   *document.Node `json:"resources"`
		StoreConfig *document.Node `json:"publishConnectionDetailsWithStoreConfigRef"`
	}

	doc *document.Document
	// text is that of the file, if the Composition was read from one.
	text []byte
}

type step struct {
	Step        string `json:"step"`
	FunctionRef struct {
		Name string `json:"name"`
	} `json:"functionRef"`
	Input       map[string]any `json:"input"`
	Credentials []struct {
		Name      string `json:"name"`
		Source    string `json:"source"`
		SecretRef *struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
		} `json:"secretRef"`
	} `json:"credentials"`
	Requirements struct {
		RequiredResources []requirement     `json:"requiredResources"`
		RequiredSchemas   []kindRequirement `json:"requiredSchemas"`
	} `json:"requirements"`
}

type kindRequirement struct {
	RequirementName string `json:"requirementName"`
	APIVersion      string `json:"apiVersion"`
	Kind            string `json:"kind"`
}

type requirement struct {
	kindRequirement
	Name        *string           `json:"name"`
	Namespace   *string           `json:"namespace"`
	MatchLabels map[string]string `json:"matchLabels"`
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
	c := &Composition{doc: doc}
	problems := append(document.Decode(doc.Root.Get("metadata"), &c.Metadata, document.UnknownFields), document.Decode(doc.Root.Get("spec"), &c.Spec, document.Strict)...)
	if info, err := os.Stat(doc.Root.Pos().File); err == nil && info.Mode().IsRegular() && doc.Root.Pos().Line > 0 {
		c.text, _ = os.ReadFile(doc.Root.Pos().File) // Without it, errors name fields and not lines.
	}
	if c.Spec.Mode != "" && c.Spec.Mode != "Pipeline" {
		return nil, problem(doc, "spec.mode", "must be Pipeline, not %q", c.Spec.Mode)
	}
	if err := problems.Err(); err != nil {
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
