package admission

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/core"
	podadmission "k8s.io/pod-security-admission/admission"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/schemas/internal/explain"
	"github.com/weft/weft/schemas/internal/strategy"
	"github.com/weft/weft/schemas/validate"
)

var podSpecs podadmission.DefaultPodSpecExtractor

func newEvaluator(minor string) (policy.Evaluator, error) {
	version, err := api.ParseVersion("v" + minor)
	if err != nil {
		return nil, err
	}
	return policy.NewEvaluator(policy.DefaultChecks(), &version)
}

// levelsOf reads a namespace's labels. Only a cluster knows if it has other defaults, or exemptions.
func levelsOf(labels map[string]string) (api.Policy, field.ErrorList) {
	open := api.LevelVersion{Level: api.LevelPrivileged, Version: api.LatestVersion()}
	return api.PolicyToEvaluate(labels, api.Policy{Enforce: open, Audit: open, Warn: open})
}

// podSecurity reports each check that a pod fails. The server only warns of a
// workload's template, but would refuse every pod that is made from it.
func (c *Chain) podSecurity(ctx context.Context, r validate.Request) (found diag.List) {
	if isNamespace(r.Kind) {
		return invalidLevels(r)
	}
	if !podSpecs.HasPodSpec(resourceOf(r.Kind).GroupResource()) || c.namespaces[strategy.Meta(r.Object).Namespace] == nil {
		return nil
	}
	namespace := c.namespaces[strategy.Meta(r.Object).Namespace]
	levels, _ := levelsOf(namespace.Labels)
	if levels.FullyPrivileged() || keepsImages(r) {
		return nil
	}
	pod, found, err := c.podOf(ctx, r)
	evaluator, unusable := c.security()
	if err := cmp.Or(err, unusable); err != nil {
		return diag.List{r.Root.Problem(diag.PodSecurity, "Pod Security cannot be evaluated: %v", err)}
	}
	said := map[string]bool{}
	evaluate := func(level api.LevelVersion, label string, severity diag.Severity) {
		for _, result := range evaluator.EvaluatePod(level, &pod.ObjectMeta, &pod.Spec) {
			if !result.Allowed && !said[result.ForbiddenReason] {
				said[result.ForbiddenReason] = true
				d := offender(r.Root, result).Problem(diag.PodSecurity, "breaks the Pod Security level %s: %s (%s)", level.Level, result.ForbiddenReason, result.ForbiddenDetail)
				d.Severity, d.Related = severity, []diag.Related{{Message: "the level is set at", Pos: cmp.Or(namespace.places[label], namespace.places[api.EnforceLevelLabel])}}
				found = append(found, d)
			}
		}
	}
	// Nothing makes pods of a PodTemplate by itself.
	if r.Kind.Name != "PodTemplate" {
		evaluate(levels.Enforce, api.EnforceLevelLabel, diag.Error)
	}
	evaluate(levels.Warn, api.WarnLevelLabel, diag.Warning)
	return found
}

// invalidLevels judges a namespace's own labels, which may stay as wrong as they were.
func invalidLevels(r validate.Request) (found diag.List) {
	_, errs := levelsOf(strategy.Meta(r.Object).Labels)
	if r.Old != nil {
		if _, before := levelsOf(strategy.Meta(r.Old).Labels); reflect.DeepEqual(errs, before) {
			return nil
		}
	}
	for _, err := range errs {
		found = append(found, explain.Error(r.Root, err, false))
	}
	return found
}

// keepsImages reports whether a request is the update of a pod that the server does not evaluate again.
func keepsImages(r validate.Request) bool {
	pod, isPod := r.Object.(*core.Pod)
	old, isUpdate := r.Old.(*core.Pod)
	same := func(a, b core.Container) bool { return a.Image == b.Image }
	return isPod && isUpdate && slices.EqualFunc(pod.Spec.Containers, old.Spec.Containers, same) && slices.EqualFunc(pod.Spec.InitContainers, old.Spec.InitContainers, same)
}

// podOf returns the request's pod or else one that its controller would make, as the policies for pods would change that.
func (c *Chain) podOf(ctx context.Context, r validate.Request) (pod *corev1.Pod, warnings diag.List, err error) {
	types := strategy.Scheme()
	versioned, err := types.ConvertToVersion(r.Object, kindOf(r.Kind).GroupVersion())
	if pod, isPod := versioned.(*corev1.Pod); isPod || err != nil {
		return pod, nil, err
	}
	pod = new(corev1.Pod)
	metadata, spec, err := podSpecs.ExtractPodSpec(versioned)
	if err != nil || spec == nil {
		return pod, nil, err
	}
	pod.ObjectMeta, pod.Spec = *metadata, *spec
	pod.Namespace, pod.GenerateName = strategy.Meta(r.Object).Namespace, strategy.Meta(r.Object).Name+"-"
	if types.Default(pod); len(c.mutating) == 0 {
		return pod, nil, nil
	}
	made := validate.Request{Root: r.Root}
	if made.Kind, err = c.known.Kind(validate.ID{APIVersion: "v1", Kind: "Pod"}); err == nil {
		made.Object, err = types.ConvertToVersion(pod, runtime.InternalGroupVersioner)
	}
	if err != nil {
		return nil, nil, err
	}
	_, found := c.Mutate(ctx, made)
	return pod, found.Warnings(), types.Convert(made.Object, pod, nil)
}

// The library names the first offender only in its words, as in: container "web" must not set securityContext.privileged=true.
var (
	namedItem  = lazy.Regexp(`\b(container|volume)s? "([^"]+)"`)
	namedField = lazy.Regexp(`securityContext\.[\w.]*\w|\bhost(?:Network|PID|IPC)\b|\brunAsUser\b`)
)

// offender returns the field that fails a check, or the nearest around it.
func offender(root *document.Node, result policy.CheckResult) *document.Node {
	at := cmp.Or(root.Get("spec", "jobTemplate", "spec", "template", "spec"), root.Get("spec", "template", "spec"), root.Get("template", "spec"), root.Get("spec"), root)
	if m := namedItem().FindStringSubmatch(result.ForbiddenDetail); m != nil {
		items := slices.Concat(at.Get("initContainers").Items(), at.Get("containers").Items())
		if m[1] == "volume" {
			items = at.Get("volumes").Items()
		}
		if i := slices.IndexFunc(items, func(n *document.Node) bool { return n.Get("name").Text() == m[2] }); i >= 0 {
			at = items[i]
		}
	}
	at, _ = at.Locate(strings.Replace(namedField().FindString(result.ForbiddenDetail), "runAsUser", "securityContext.runAsUser", 1))
	return at
}
