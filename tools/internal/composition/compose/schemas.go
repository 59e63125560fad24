package compose

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/schemas/validate"
)

// Schemas are a registry's kinds, under those of the XR's own definition.
type Schemas struct {
	*registry.Registry
	// Strict makes a kind without a schema an error.
	Strict bool

	defined []*schemas.Kind
}

// Findings are what judging found. Any error fails the render.
type Findings struct{ Errors, Warnings diag.List }

// Kind implements [validate.Lookup].
func (s *Schemas) Kind(id validate.ID) (*schemas.Kind, error) {
	for _, k := range s.defined {
		if k.APIVersion() == id.APIVersion && k.Name == id.Kind {
			return k, nil
		}
	}
	return s.Registry.Kind(id)
}

// Define adds the XRDs among the documents of a file, of which one must define the XR.
func (s *Schemas) Define(file string, docs []*document.Document, xr *Object) error {
	for _, doc := range docs {
		if def := source.Define(doc); def != nil && len(def.Problems) > 0 {
			return def.Problems
		} else if def != nil {
			s.defined = append(s.defined, def.Kinds...)
		}
	}
	if !slices.ContainsFunc(s.defined, func(k *schemas.Kind) bool { return k.APIVersion() == xr.GetAPIVersion() && k.Name == xr.GetKind() }) {
		return fmt.Errorf("%s does not define %s (%s)", file, xr.GetKind(), xr.GetAPIVersion())
	}
	return nil
}

// Misnamed finds the XRDs that cannot become a CRD, which takes its name from them.
func Misnamed(docs ...*document.Document) (problems diag.List) {
	for _, doc := range docs {
		spec, name := doc.Root.Get("spec"), doc.Root.Get("metadata").Get("name")
		plural, group := spec.Get("names").Get("plural").Text(), spec.Get("group").Text()
		if want := plural + "." + group; doc.Kind == "CompositeResourceDefinition" && plural != "" && group != "" && name.Text() != want {
			problems.Addf(doc.Pos("metadata.name"), "metadata.name", "must be %q, which is spec.names.plural and spec.group", want)
		}
	}
	return problems
}

func (s *Schemas) kindOf(o *Object) (*schemas.Kind, error) {
	return s.Kind(validate.ID{APIVersion: o.GetAPIVersion(), Kind: o.GetKind()})
}

// Default changes the XR as the API server would, if its kind is known, and reports whether its scope is LegacyCluster.
func (s *Schemas) Default(xr *Object) (legacy bool, err error) {
	k, err := s.kindOf(xr)
	if k == nil {
		return false, err
	}
	if !k.Namespaced {
		xr.SetNamespace("")
	}
	if err := applyDefaults(xr, k.Schema); err != nil {
		return false, fmt.Errorf("cannot use the defaults of %s: %w", k, err)
	}
	spec := k.Schema.Property("spec")
	return spec != nil && spec.Property("resourceRefs") != nil && spec.Property("crossplane") == nil, nil
}

// JudgeXR judges an XR as it was written.
func (s *Schemas) JudgeXR(ctx context.Context, doc *document.Document) (f Findings) {
	s.add(&f, validate.New(s, validate.Options{}).Validate(ctx, doc, nil), func(p diag.Diagnostic) diag.Diagnostic { return p })
	const field = "metadata.namespace"
	namespace := doc.Root.Get("metadata").Get("namespace").Text()
	switch k, _ := s.Kind(validate.ID{APIVersion: doc.APIVersion, Kind: doc.Kind}); {
	case k == nil:
	case k.Namespaced && namespace == "":
		f.Warnings.Addf(doc.Pos(field), field, "is missing, and %s is namespaced: in a cluster, the XR and all that it composes would have a namespace", k.Name)
	case !k.Namespaced && namespace != "":
		f.Warnings.Addf(doc.Pos(field), field, "is ignored, as %s is cluster-scoped", k.Name)
	}
	return f
}

// Judge judges the composed resources, and the status that the steps give the XR.
// An error says where programs has its field, or else its resource.
func (s *Schemas) Judge(ctx context.Context, out *Outcome, programs Note) (f Findings) {
	validator := validate.New(s, validate.Options{})
	xrKind, _ := s.kindOf(out.XR)
	namespaced := out.XR.GetNamespace() != "" || xrKind != nil && xrKind.Namespaced
	for _, name := range slices.Sorted(maps.Keys(out.Composed)) {
		o := out.Composed[name]
		r := judge(ctx, validator, o)
		programs.fields(r.Errors, o, append([]string{strconv.Quote(name)}, makers(o.GetKind())...)...)
		switch k, _ := s.kindOf(o); {
		case k == nil:
		case k.Namespaced && !namespaced && xrKind != nil && o.GetNamespace() == "":
			r.Warnings.Addf(diag.Position{}, "metadata.namespace", "is missing, so a cluster would refuse it: %s is namespaced, and the XR is not", k.Name)
		case !k.Namespaced && namespaced:
			r.Errors.Addf(diag.Position{}, "kind", "a namespaced XR cannot compose %s (%s), which is cluster-scoped%s", k.Name, o.GetAPIVersion(), programs(choosers(o)...))
		}
		s.add(&f, r, within(fmt.Sprintf("composed resource %q", name)))
	}
	status := judge(ctx, validate.New(s, validate.Options{JudgeStatus: true}), out.FullXR).Errors
	status = slices.DeleteFunc(status, func(p diag.Diagnostic) bool { return !strings.HasPrefix(p.Field, "status") })
	programs.fields(status, out.FullXR)
	s.add(&f, validate.Result{Errors: status}, within("the XR"))
	f.Errors, f.Warnings = out.secrets.Problems(f.Errors), out.secrets.Problems(f.Warnings)
	return f
}

// within names an object that is in no file, in the place of a position.
func within(name string) func(diag.Diagnostic) diag.Diagnostic {
	return func(p diag.Diagnostic) diag.Diagnostic {
		p.Pos = diag.Position{File: name}
		return p
	}
}

func judge(ctx context.Context, v *validate.Validator, o *Object) validate.Result {
	doc, problems := documentOf(o)
	if doc == nil {
		return validate.Result{Errors: problems}
	}
	return v.Validate(ctx, doc, nil)
}

func documentOf(o *Object) (*document.Document, diag.List) {
	data, err := json.Marshal(o.Object)
	if err != nil {
		return nil, diag.List{{Message: err.Error()}}
	}
	docs, problems := document.Read("", data)
	if len(docs) != 1 {
		return nil, append(problems, diag.Diagnostic{Message: "must be one object"})
	}
	return docs[0], nil
}

func (s *Schemas) add(f *Findings, r validate.Result, place func(diag.Diagnostic) diag.Diagnostic) {
	if r.NoSchema != nil {
		missing := diag.Diagnostic{Pos: r.NoSchema.Pos, Message: "not checked: " + r.NoSchema.Message}
		if s.Strict {
			r.Errors = append(r.Errors, missing)
		} else {
			r.Warnings = append(r.Warnings, missing)
		}
	}
	for _, p := range r.Errors {
		f.Errors = append(f.Errors, place(p))
	}
	for _, p := range r.Warnings {
		f.Warnings = append(f.Warnings, place(p))
	}
	for _, p := range r.SchemaErrors {
		if !slices.Contains(f.Errors, p) {
			f.Errors = append(f.Errors, p)
		}
	}
}
