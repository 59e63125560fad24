package admission

import (
	"cmp"
	"fmt"
	"slices"

	v1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission/plugin/policy/generic"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// A rulebook is what a policy of either sort is to its bindings.
type rulebook struct {
	generic.PolicyAccessor
	source      *document.Document
	constraints criteria
	params      *params
	// validations has what each of those reads, and all what any expression reads that counts for the verdict.
	validations [][]path
	all         []path
}

func newRulebook(doc *document.Document, accessor generic.PolicyAccessor, params *params) *rulebook {
	p := &rulebook{PolicyAccessor: accessor, source: doc, constraints: criteriaOf(accessor.GetMatchConstraints()), params: params}
	spec, variables := doc.Root.Get("spec"), map[string][]path{}
	read := func(n *document.Node) []path { return reads(n.Get("expression").Text(), variables) }
	for _, n := range spec.Get("variables").Items() {
		variables[n.Get("name").Text()] = read(n)
	}
	for _, n := range spec.Get("validations").Items() {
		p.validations = append(p.validations, read(n))
	}
	p.all = slices.Concat(p.validations...)
	for _, n := range spec.Get("matchConditions").Items() {
		p.all = append(p.all, read(n)...)
	}
	for _, n := range spec.Get("mutations").Items() {
		p.all = append(p.all, read(cmp.Or(n.Get("applyConfiguration"), n.Get("jsonPatch")))...)
	}
	return p
}

func (p *rulebook) String() string { return p.source.Kind + " " + p.GetName() }

func (p *rulebook) needsUser() bool {
	return slices.ContainsFunc(p.all, func(read path) bool {
		return read.begins("authorizer") || read.begins("request", "userInfo") || slices.Equal(read, path{"request"})
	})
}

func (p *rulebook) readsNamespace() bool {
	return slices.ContainsFunc(p.all, func(read path) bool {
		return read.begins("namespaceObject") && !read.begins("namespaceObject", "metadata", "name")
	})
}

// quotesSecrets reports whether what the policy computes for a request must stay out of messages.
func (p *rulebook) quotesSecrets(r request) bool {
	return r.Secret || p.GetParamKind() != nil && p.GetParamKind().Kind == "Secret"
}

// A binding joins a policy to some requests. Hook is what evaluates it.
type binding[Hook any] struct {
	*rulebook
	accessor  generic.BindingAccessor
	resources criteria
	hook      Hook
}

func newBinding[Hook any](p *rulebook, accessor generic.BindingAccessor, hook Hook) *binding[Hook] {
	return &binding[Hook]{rulebook: p, accessor: accessor, resources: criteriaOf(accessor.GetMatchResources()), hook: hook}
}

// A match is a binding that is to be evaluated for a request, once with each parameter.
type match struct {
	resource schema.GroupVersionResource
	kind     schema.GroupVersionKind
	params   []runtime.Object
}

// match returns no parameters if the binding does not apply, or if the findings say why it is not evaluated.
func (b *binding[Hook]) match(c *Chain, r request) (m match, found diag.List) {
	matcher, constraints, resources := matching.NewMatcher(c.namespaces, nil), b.constraints, b.resources
	namespace := r.attributes.GetNamespace()
	isUnknown := namespace != "" && c.namespaces[namespace] == nil
	if isUnknown {
		constraints.namespaces, resources.namespaces = constraints.byName, resources.byName
	}
	matches, resource, kind, err := matcher.Matches(r.attributes, r.objects, constraints)
	if matches {
		matches, _, _, err = matcher.Matches(r.attributes, r.objects, resources)
	}
	switch {
	case err != nil:
		return m, b.misconfigured(r, err)
	case !matches:
		return m, nil
	case b.needsUser():
		return m, b.notEvaluated("it needs the requesting user")
	case isUnknown && (b.constraints.needsLabels || b.resources.needsLabels || b.readsNamespace()):
		return m, b.notEvaluated("it needs the Namespace " + namespace + ", which --existing can give")
	}
	ref := b.accessor.GetParamRef().DeepCopy()
	if ref != nil && !c.complete {
		ref.ParameterNotFoundAction = nil
	}
	params, err := generic.CollectParams(b.GetParamKind(), b.params, b.params.scope, ref, namespace, nil, nil)
	switch {
	case err != nil:
		return m, b.misconfigured(r, err)
	case len(params) == 0 && !c.complete:
		return m, b.notEvaluated(fmt.Sprintf("the binding %s needs a %s, which --existing can give", b.accessor.GetName(), b.GetParamKind().Kind))
	default:
		return match{resource, kind, params}, nil
	}
}

// notEvaluated is the same for every object, so that it can be said once.
func (b *binding[Hook]) notEvaluated(reason string) diag.List {
	return diag.List{{Severity: diag.Warning, Code: diag.NotEvaluated, Pos: b.source.Root.Pos(), Message: b.String() + ": " + reason}}
}

func (b *binding[Hook]) misconfigured(r request, err error) diag.List {
	if failure := b.GetFailurePolicy(); failure != nil && *failure == v1.Ignore {
		return nil
	}
	return diag.List{b.finding(r, "", "", "cannot be evaluated with the binding %s: %v", b.accessor.GetName(), err)}
}

// finding is about a field of the object, and leads to one of the policy.
func (p *rulebook) finding(r request, at, cause, format string, args ...any) diag.Diagnostic {
	d := r.Root.ProblemAt(at, diag.PolicyFailed, "%s %s", p, fmt.Sprintf(format, args...))
	d.Related = []diag.Related{{Message: "the policy is at", Pos: p.source.Pos(cause)}}
	return d
}

// criteria are a [matching.MatchCriteria] whose selectors are parsed once.
type criteria struct {
	v1.MatchResources
	namespaces, objects labels.Selector
	// byName is the part of namespaces that a name alone can meet, and needsLabels is set if there is more.
	byName      labels.Selector
	needsLabels bool
}

// criteriaOf returns those that match all for nil. The server has validated the selectors.
func criteriaOf(resources *v1.MatchResources) criteria {
	parse := func(selector *metav1.LabelSelector) labels.Selector {
		parsed, err := metav1.LabelSelectorAsSelector(cmp.Or(selector, &metav1.LabelSelector{}))
		if err != nil {
			return labels.Nothing()
		}
		return parsed
	}
	c := criteria{MatchResources: *cmp.Or(resources, &v1.MatchResources{}), byName: labels.NewSelector()}
	c.namespaces, c.objects = parse(c.NamespaceSelector), parse(c.ObjectSelector)
	requirements, _ := c.namespaces.Requirements()
	for _, r := range requirements {
		if r.Key() == corev1.LabelMetadataName {
			c.byName = c.byName.Add(r)
		} else {
			c.needsLabels = true
		}
	}
	return c
}

func (c criteria) GetParsedNamespaceSelector() (labels.Selector, error) { return c.namespaces, nil }
func (c criteria) GetParsedObjectSelector() (labels.Selector, error)    { return c.objects, nil }
func (c criteria) GetMatchResources() v1.MatchResources                 { return c.MatchResources }
