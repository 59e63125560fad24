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

// Schemas are a project's kinds, under those of the XR's own definition.
type Schemas struct {
	*registry.Registry
	// defined are the kinds of the XR's definition.
	defined []*schemas.Kind
	// objects judges as the server does, and statuses judges a status too.
	objects, statuses *check.Checker
}

// newSchemas adds the XRDs among some documents to what a workspace knows. Strict makes a kind without a schema an error.
func newSchemas(ctx context.Context, w *workspace.Workspace, known *registry.Registry, definitions []*document.Document, strict bool) (s *Schemas, err error) {
	s = &Schemas{}
	for _, doc := range definitions {
		if def := source.Define(doc); def != nil && len(def.Problems) > 0 {
			return nil, def.Problems
		} else if def != nil {
			s.defined = append(s.defined, def.Kinds...)
		}
	}
	s.Registry = known.Preferring(s.defined)
	opts := check.Options{Strict: strict, EachMissing: true, Distinct: true}
	opts.Existing, err = w.Existing(ctx, s.Registry)
	s.objects = w.Checker(s.Registry, opts)
	opts.JudgeStatus = true
	s.statuses = w.Checker(s.Registry, opts)
	return s, err
}

func (s *Schemas) defines(xr *Object) bool {
	return slices.ContainsFunc(s.defined, func(k *schemas.Kind) bool { return k.APIVersion() == xr.GetAPIVersion() && k.Name == xr.GetKind() })
}

// findings returns those in some objects, which messages name by their places. Any that is in old is an update.
func findings(ctx context.Context, checker *check.Checker, old []*document.Document, docs ...*document.Document) (found diag.List) {
	_, _ = checker.Run(ctx, objects.Of(docs...), objects.Of(old...), func(v diag.Verdict) { found = append(found, v.Findings...) }) // Callers look at ctx.
	return found.Map(func(d *diag.Diagnostic) {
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
	return isLegacy(k), nil
}

func isLegacy(xr *schemas.Kind) bool {
	spec := xr.Schema.Property("spec")
	return spec != nil && spec.Property("resourceRefs") != nil && spec.Property("crossplane") == nil
}

// Defaulted returns one of the outcome's objects with the defaults of its kind, if that is a custom one.
func (out *Outcome) Defaulted(doc *document.Document) *document.Node {
	fields, _ := doc.Value().(map[string]any)
	out.known.fillIn(&Object{Object: fields})
	return document.From(fields)
}

func (s *Schemas) fillIn(o *Object) {
	if kind, _ := s.kindOf(o); kind != nil && !kind.IsBuiltin() {
		_ = validate.Default(kind, o.Object) // The check reports a fault in the schema.
	}
}

// UsersSpec returns the schema of an XR's spec without Crossplane's own fields.
func UsersSpec(xr *schemas.Kind) *schemas.Schema {
	spec, own := *xr.Schema.Property("spec"), []string{"crossplane"}
	if isLegacy(xr) {
		own = strings.Fields(`claimRef compositionRef compositionRevisionRef compositionRevisionSelector compositionSelector
			compositionUpdatePolicy publishConnectionDetailsTo resourceRefs writeConnectionSecretToRef`)
	}
	spec.Properties = slices.DeleteFunc(slices.Clone(spec.Properties), func(p schemas.Property) bool { return slices.Contains(own, p.Name) })
	return &spec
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
	return append(findings(ctx, s.objects, nil, doc), warnings.Coded(diag.WrongScope).AsWarnings()...)
}

// judgeObserved warns of the slips in observed resources, as a step would take such a field for absent.
func (s *Schemas) judgeObserved(ctx context.Context, docs []*document.Document) diag.List {
	if len(docs) == 0 {
		return nil
	}
	return findings(ctx, s.statuses, nil, docs...).Filter(workspace.IsObservedSlip).AsWarnings()
}

// Judge judges the composed resources, as updates of those that were applied before, and the status that the
// steps give the XR. A finding is at the line that set its field, if a step of this process did.
func (s *Schemas) Judge(ctx context.Context, out *Outcome, applied []*document.Document) diag.List {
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
	status := findings(ctx, s.statuses, nil, computed.Add(document.From(out.FullXR.Object), document.Route{}.Field(""))...)
	status = status.Errors().Filter(func(d diag.Diagnostic) bool { return strings.HasPrefix(d.Field, "status") && d.Pos.Ordinal > 0 })
	found := slices.Concat(findings(ctx, s.objects, applied, docs...), scopes, status).Sorted()
	return out.place(ctx, &computed, found)
}
