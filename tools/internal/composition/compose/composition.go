package compose

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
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

	steps
}

// steps are the pipeline of a Composition or an Operation.
type steps struct {
	list []step
	// doc has them at field.
	doc   *document.Document
	field string
	// text is that of the file, if doc was read from one.
	text []byte
	// unknown has the fields that Crossplane does not know.
	unknown diag.List
	// draft is set by a renderer from [Over].
	draft *draft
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
	c := &Composition{}
	problems := append(document.Decode(doc.Root.Get("metadata"), &c.Metadata, document.UnknownFields), document.Decode(doc.Root.Get("spec"), &c.Spec, document.Strict)...)
	c.steps = steps{list: c.Spec.Pipeline, doc: doc, field: "spec.pipeline"}
	if err := c.open(c.Spec.Mode, problems); err != nil {
		return nil, err
	}
	return c, nil
}

// open checks the steps, which were decoded with some problems, and reads their file.
func (p *steps) open(mode string, problems diag.List) error {
	if pos := p.doc.Root.Pos(); pos.Line > 0 && disk.IsFile(pos.File) {
		p.text, _ = os.ReadFile(pos.File) // Without it, errors name fields and not lines.
	}
	if mode != "" && mode != "Pipeline" {
		return problem(p.doc, strings.TrimSuffix(p.field, "pipeline")+"mode", "must be Pipeline, not %q", mode)
	}
	p.unknown = problems.Filter(func(d diag.Diagnostic) bool { return d.Code == diag.UnknownField })
	if err := p.check(); err != nil || len(problems) > len(p.unknown) {
		return cmp.Or(problems.Err(), err)
	}
	return nil
}

func (p *steps) check() error {
	if len(p.list) == 0 {
		return problem(p.doc, p.field, "must have a step")
	}
	seen := make(map[string]bool)
	for i, s := range p.list {
		switch field := fmt.Sprintf("%s[%d]", p.field, i); {
		case s.Step == "":
			return problem(p.doc, field+".step", "is required")
		case seen[s.Step]:
			return problem(p.doc, field+".step", "%q is the name of an earlier step", s.Step)
		case s.FunctionRef.Name == "":
			return problem(p.doc, field+".functionRef.name", "is required")
		}
		seen[s.Step] = true
	}
	return nil
}

// Sources returns what the steps give as the place of their programs, of which some may be paths.
func (p *steps) Sources() (sources []string) {
	for _, s := range p.list {
		spec := document.From(s.Input).Get("spec")
		sources = append(sources, cmp.Or(spec.Get("source"), spec.Get("uri"), spec.Get("local", "file")).Text())
	}
	return sources
}

// Serves reports whether Crossplane could choose the Composition for an XR of any scope.
func (c *Composition) Serves(xr *document.Document) bool {
	fields, _ := xr.Value().(map[string]any)
	o := &Object{Object: fields}
	named := cmp.Or(text(o, machinery(false, "compositionRef", "name")...), text(o, machinery(true, "compositionRef", "name")...))
	return (named == "" || named == c.Metadata.Name) && c.accepts(o, false) == nil && c.accepts(o, true) == nil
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
