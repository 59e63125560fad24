package admission

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	v1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	podsecurity "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/internal/strategy"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/validate"
)

// A Source finds the objects of some kinds, in any version, that a cluster has or is about to get. Of two with one
// name the later counts. It may pass over those that do not have the text of mark.
type Source func(mark string, kinds ...validate.ID) []*document.Document

var policyKinds = []string{"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"}

func isPolicyKind(group, kind string) bool {
	return group == v1.GroupName && slices.Contains(policyKinds, kind)
}

// IsConfig reports whether a document is meant as a policy, a binding or a namespace, and whether a [Loader] takes it as one.
func IsConfig(doc *document.Document) (isMeant, isRead bool) {
	isNear := func(kind string) bool {
		return suggest.Distance([]rune(strings.ToLower(doc.Kind)), []rune(strings.ToLower(kind))) <= 1
	}
	if isNear("Namespace") {
		return builtin.IsGroup(schemas.Group(doc.APIVersion)), doc.APIVersion == "v1" && doc.Kind == "Namespace"
	}
	return slices.ContainsFunc(policyKinds, isNear), isPolicyKind(schemas.Group(doc.APIVersion), doc.Kind) && strategyOf(doc) != nil
}

func strategyOf(doc *document.Document) *strategy.Kind {
	return strategy.For(&schemas.Kind{Group: v1.GroupName, Version: schemas.Version(doc.APIVersion), Name: doc.Kind})
}

// A Loader makes the admission of any number of clusters, and compiles the policies that they share once.
type Loader struct {
	known    *registry.Registry
	complete bool
	security func() (policy.Evaluator, error)

	decoded    lazy.Map[*document.Document, runtime.Object]
	validators lazy.Map[*document.Document, validating.Validator]
	mutators   lazy.Map[*document.Document, mutating.PolicyEvaluator]
}

// NewLoader returns a loader. Complete says that its sources have all parameters.
func NewLoader(known *registry.Registry, complete bool) *Loader {
	return &Loader{known: known, complete: complete, security: sync.OnceValues(func() (policy.Evaluator, error) { return newEvaluator(known.Minor()) })}
}

// Load returns the admission that the objects of a source configure. It passes over a policy
// or a binding that the server would refuse, which is for its own verdict to report.
func (shared *Loader) Load(ctx context.Context, find Source) *Chain {
	c := &Chain{Loader: shared}
	l := loading{Chain: c, find: find, docs: map[objects.ID]*document.Document{}, params: map[v1.ParamKind]*params{}}
	var ids []validate.ID
	for _, kind := range policyKinds {
		ids = append(ids, validate.ID{APIVersion: v1.SchemeGroupVersion.String(), Kind: kind})
	}
	for _, doc := range find("AdmissionPolicy", ids...) {
		l.docs[objects.ID{Kind: doc.Kind, Name: objects.Named(doc.Root).Name}] = doc
	}
	l.bind(ctx)
	mark := "Namespace"
	if len(c.mutating)+len(c.validating) == 0 {
		mark = strings.TrimSuffix(podsecurity.EnforceLevelLabel, "/enforce")
	}
	c.namespaces = namespacesOf(find(mark, validate.ID{APIVersion: "v1", Kind: "Namespace"}))
	return c
}

type loading struct {
	*Chain
	find   Source
	docs   map[objects.ID]*document.Document
	params map[v1.ParamKind]*params
}

// bind compiles each policy that has a binding. The server's order is not defined, so it goes by their names.
func (l loading) bind(ctx context.Context) {
	byPolicy := map[objects.ID][]*document.Document{}
	for _, id := range slices.SortedFunc(maps.Keys(l.docs), byName) {
		if kind, isBinding := strings.CutSuffix(id.Kind, "Binding"); isBinding {
			of := objects.ID{Kind: kind, Name: l.docs[id].Root.Get("spec", "policyName").Text()}
			byPolicy[of] = append(byPolicy[of], l.docs[id])
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(byPolicy), byName) {
		switch doc := l.docs[id]; p := l.decode(ctx, doc).(type) {
		case *validating.Policy:
			shared := newRulebook(doc, validating.NewValidatingAdmissionPolicyAccessor(p), l.paramsOf(p.Spec.ParamKind))
			compiled := func() validating.Validator {
				return l.validators.Get(doc, func() validating.Validator { return compileValidating(p) })
			}
			for _, doc := range byPolicy[id] {
				if b, ok := l.decode(ctx, doc).(*validating.PolicyBinding); ok {
					l.validating = append(l.validating, newBinding(shared, validating.NewValidatingAdmissionPolicyBindingAccessor(b), validator{p, b, compiled}))
				}
			}
		case *mutating.Policy:
			shared := newRulebook(doc, mutating.NewMutatingAdmissionPolicyAccessor(p), l.paramsOf(p.Spec.ParamKind))
			compiled := l.mutators.Get(doc, func() mutating.PolicyEvaluator { return compileMutating(p) })
			hook := mutating.PolicyHook{Policy: p, Evaluator: compiled, ParamInformer: shared.params, ParamScope: shared.params.scope}
			for _, doc := range byPolicy[id] {
				if b, ok := l.decode(ctx, doc).(*mutating.PolicyBinding); ok {
					hook.Bindings = []*mutating.PolicyBinding{b}
					l.mutating = append(l.mutating, newBinding(shared, mutating.NewMutatingAdmissionPolicyBindingAccessor(b), hook))
				}
			}
		}
	}
}

func byName(a, b objects.ID) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
}

// decode returns a policy or a binding as v1, with its defaults, or nil if there is none that a server would hold.
func (l loading) decode(ctx context.Context, doc *document.Document) runtime.Object {
	if doc == nil || strategyOf(doc) == nil {
		return nil
	}
	return l.decoded.Get(doc, func() runtime.Object {
		defer strategy.Emulate(l.known.Minor())()
		return held(ctx, strategyOf(doc), doc)
	})
}

func held(ctx context.Context, kind *strategy.Kind, doc *document.Document) runtime.Object {
	obj, err := kind.Decode(doc.Root)
	if err != nil {
		return nil
	}
	// One that is stored may be held to older rules.
	if meta := strategy.Meta(obj); meta.UID == "" {
		meta.Namespace = ""
		if errs, _ := kind.Create(ctx, obj); len(errs) > 0 {
			return nil
		}
	}
	obj, _ = strategy.Scheme().ConvertToVersion(obj, v1.SchemeGroupVersion) // Each of the four has that version.
	return obj
}
