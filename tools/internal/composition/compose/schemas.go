package compose

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/schemas/validate"
	"github.com/weft/weft/tools/internal/workspace"
)

// Schemas are a registry's kinds, under those of the XR's own definition.
type Schemas struct {
	*registry.Registry
	Workspace *workspace.Workspace
	// Strict makes a kind without a schema an error.
	Strict bool
}

// Define adds the XRDs among the documents of a file, of which one must define the XR.
func (s *Schemas) Define(file string, docs []*document.Document, xr *Object) error {
	var defined []*schemas.Kind
	for _, doc := range docs {
		if def := source.Define(doc); def != nil && len(def.Problems) > 0 {
			return def.Problems
		} else if def != nil {
			defined = append(defined, def.Kinds...)
		}
	}
	if !slices.ContainsFunc(defined, func(k *schemas.Kind) bool { return k.APIVersion() == xr.GetAPIVersion() && k.Name == xr.GetKind() }) {
		return fmt.Errorf("%s does not define %s (%s)", file, xr.GetKind(), xr.GetAPIVersion())
	}
	s.Registry = s.Preferring(defined)
	return nil
}

// check returns the findings in some objects, which messages name by their places.
func (s *Schemas) check(ctx context.Context, opts validate.Options, docs ...*document.Document) diag.List {
	existing, err := s.Workspace.Existing(ctx, s.Registry)
	if err != nil {
		return diag.Of(err)
	}
	checker := s.Workspace.Checker(s.Registry, check.Options{Options: opts, Existing: existing, Strict: s.Strict, EachMissing: true})
	return checker.Findings(ctx, docs...).Map(func(d *diag.Diagnostic) {
		if d.Object = (diag.Object{}); d.Code == diag.NoSchema {
			d.Field, d.Message = "", "not checked: "+d.Message
		}
	})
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
	if err := validate.Default(k, xr.Object); err != nil {
		return false, fmt.Errorf("cannot use the defaults of %s: %w", k, err)
	}
	spec := k.Schema.Property("spec")
	return spec != nil && spec.Property("resourceRefs") != nil && spec.Property("crossplane") == nil, nil
}

// JudgeXR judges an XR as it was written.
func (s *Schemas) JudgeXR(ctx context.Context, doc *document.Document) diag.List {
	const field = "metadata.namespace"
	var warnings diag.List
	namespace := objects.Named(doc.Root).Namespace
	switch k, _ := s.Kind(validate.ID{APIVersion: doc.APIVersion, Kind: doc.Kind}); {
	case k == nil:
	case k.Namespaced && namespace == "":
		warnings.Addf(doc.Pos(field), field, "is missing, and %s is namespaced: in a cluster, the XR and all that it composes would have a namespace", k.Name)
	case !k.Namespaced && namespace != "":
		warnings.Addf(doc.Pos(field), field, "is ignored, as %s is cluster-scoped", k.Name)
	}
	return append(s.check(ctx, validate.Options{}, doc), warnings.Coded(diag.WrongScope).AsWarnings()...)
}

// Judge judges the composed resources, and the status that the steps give the XR. A finding is
// at the line that set its field, if a step of this process did.
func (s *Schemas) Judge(ctx context.Context, out *Outcome) diag.List {
	var (
		computed document.Computed
		docs     []*document.Document
		scopes   diag.List
	)
	xrKind, _ := s.kindOf(out.XR)
	namespaced := out.XR.GetNamespace() != "" || xrKind != nil && xrKind.Namespaced
	for _, name := range slices.Sorted(maps.Keys(out.Composed)) {
		o := out.Composed[name]
		added := computed.Add(document.From(o.Object), document.Route{}.Field(name))
		docs = append(docs, added...)
		switch k, _ := s.kindOf(o); {
		case k == nil || len(added) != 1:
		case k.Namespaced && !namespaced && xrKind != nil && o.GetNamespace() == "":
			missing := added[0].Root.ProblemAt("metadata.namespace", diag.WrongScope, "is missing, so a cluster would refuse it: %s is namespaced, and the XR is not", k.Name)
			scopes = append(scopes, diag.List{missing}.AsWarnings()...)
		case !k.Namespaced && namespaced:
			scopes = append(scopes, added[0].Root.ProblemAt("kind", diag.WrongScope, "a namespaced XR cannot compose %s (%s), which is cluster-scoped", k.Name, o.GetAPIVersion()))
		}
	}
	status := s.check(ctx, validate.Options{JudgeStatus: true}, computed.Add(document.From(out.FullXR.Object), document.Route{}.Field(""))...)
	status = status.Errors().Filter(func(d diag.Diagnostic) bool { return strings.HasPrefix(d.Field, "status") && d.Pos.Ordinal > 0 })
	found := slices.Concat(s.check(ctx, validate.Options{}, docs...), scopes, status).Sorted()
	return out.place(ctx, &computed, found)
}
