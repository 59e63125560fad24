package verdict

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/registry"
)

// ruleOf picks from a message the word of a policy in testdata/cluster.yaml.
var ruleOf = regexp.MustCompile(` \[([a-z]+)\]`)

func TestAdmission(t *testing.T) {
	// Before 1.36 mutating policies must be turned on.
	s := start(t, "--disable-admission-plugins=ServiceAccount,Priority,RuntimeClass", "--feature-gates=MutatingAdmissionPolicy=true",
		"--runtime-config=admissionregistration.k8s.io/v1beta1=true")
	t.Setenv("KUBECONFIG", s.Kubeconfig())
	existing := read(t, "testdata/cluster.yaml")
	for _, o := range existing {
		s.install(t, o)
	}
	own := read(t, "testdata/objects.yaml")
	subjects := slices.Concat(own, read(t, "testdata/kilns.yaml"), kubernetesManifests(t))
	charts := chartOutput(t, s.minor)
	for _, name := range slices.Sorted(maps.Keys(charts)) {
		subjects = append(subjects, charts[name]...)
	}
	deployment := in("baseline", own[0])
	s.await(t, func() bool {
		return strings.Contains(s.create(t.Context(), deployment).refusal, "[replicas]") &&
			strings.Contains(s.create(t.Context(), in("mended", object.Map{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": object.Map{"name": "a"}})).refusal, "accounts") &&
			s.create(t.Context(), in("mended", subjects[len(own)+1])).refusal == ""
	})

	var sent []object.Map
	random, seen := rand.New(rand.NewPCG(1, 1)), map[string]bool{} //nolint:gosec // It must repeat.
	for i, o := range subjects {
		kind := s.kind(o)
		// The server gets each alone and Weft all at once, so none may be a policy.
		if kind == nil || strings.Contains(kind.Name, "AdmissionPolicy") || seen[object.JSON(o)] || len(object.JSON(o)) > 20_000 || i >= len(own) && kind.Name == "CustomResourceDefinition" {
			continue
		}
		seen[object.JSON(o)] = true
		for _, namespace := range []string{"open", "baseline", "restricted", "pinned", "mended"} {
			if sent = append(sent, in(namespace, o)); podOf(o) != nil && i < len(own) {
				sent = append(sent, newMutator(random, kind, in(namespace, o)).wellTyped().object)
			}
			if !kind.Namespaced {
				break
			}
		}
	}
	// The server's answers are the same whichever way Weft learns of the cluster.
	ways := map[string]check.Existing{"files": {Objects: objects.Of(documents(existing...)...)}, "cluster:": {Clusters: []string{"cluster:"}}}
	found := map[string][]diag.List{}
	for way, existing := range ways {
		_, _ = check.New(s.known, check.Options{Existing: existing}).Run(t.Context(), objects.Of(documents(sent...)...), objects.Set{}, func(v diag.Verdict) {
			if v.Status != "" {
				found[way] = append(found[way], v.Findings)
			} else {
				t.Errorf("%s: %v", way, v.Findings)
			}
		})
	}
	counts := map[string]int{}
	for i, o := range sent {
		want := s.create(t.Context(), o)
		// The server refuses a workload's pods, and not the workload.
		if pod := podOf(o); want.refusal == "" && pod != nil {
			want.refusal = s.create(t.Context(), pod).refusal
			// A pod that is invalid does not get as far as Pod Security.
			want.void = want.refusal != "" && !strings.Contains(want.refusal, "violates PodSecurity")
		}
		for way := range ways {
			if !want.void {
				counts[agree(t, way+": "+describe(o)+" in "+wrap(o).GetNamespace(), want, found[way][i])]++
			}
		}
	}
	t.Logf("Kubernetes %s, by files and by cluster: together: %v", s.minor, counts)
	for _, outcome := range []string{"accepted", "warned", "Pod Security", "policy"} {
		if counts[outcome] < 50 {
			t.Errorf("too few objects are %s", outcome)
		}
	}

	t.Run("updates", func(t *testing.T) {
		one := object.Path{}.Key("spec").Key("replicas").Set(deployment, int64(1))
		one = object.Path{}.Key("spec").Key("template").Key("spec").Set(one, object.Map{"containers": object.List{object.Map{"name": "a", "image": "a"}}})
		if _, err := s.store(t.Context(), one); err != nil {
			t.Fatal(err)
		}
		for replicas, outcome := range []string{"policy", "warned", "policy"} {
			next := object.Path{}.Key("spec").Key("replicas").Set(one, int64(replicas))
			var got diag.List
			_, _ = check.New(s.known, check.Options{Existing: ways["files"]}).Run(t.Context(), objects.Of(documents(next)...), objects.Of(documents(one)...),
				func(v diag.Verdict) { got = append(got, v.Findings...) })
			if agreed := agree(t, "an update", s.replace(t.Context(), next), got); agreed != outcome {
				t.Errorf("%d replicas: %s, and not %s", replicas, agreed, outcome)
			}
		}
	})
}

// agree compares the verdict, the reason for it and the warnings, and names the outcome.
func agree(t *testing.T, about string, want answer, got diag.List) string {
	t.Helper()
	errs, warnings := got.Errors().Error(), got.Warnings().Error()
	if (want.refusal == "") != (errs == "") {
		t.Errorf("%s: the server says %q, and Weft %q", about, want.refusal, errs)
	}
	for _, rule := range ruleOf.FindAllString(want.refusal, -1) {
		if strings.Contains(want.refusal, "AdmissionPolicy") && !strings.Contains(errs, rule) {
			t.Errorf("%s: the server says %q, and Weft %q", about, want.refusal, errs)
		}
	}
	if _, checks, ok := strings.Cut(want.refusal, "violates PodSecurity "); ok {
		for _, d := range got.Errors().Filter(func(d diag.Diagnostic) bool { return d.Code == diag.PodSecurity }) {
			_, check, _ := strings.Cut(d.Message, ": ")
			checks = strings.Replace(checks, check, "", 1)
		}
		if strings.Contains(checks, "(") {
			t.Errorf("%s: only the server says %q", about, checks)
		}
		return "Pod Security"
	}
	switch all := strings.Join(want.warnings, "\n"); {
	case strings.Contains(want.refusal, "olicy"):
		return "policy"
	case want.refusal != "":
		return "invalid"
	case strings.Contains(all, "[names]") != strings.Contains(warnings, "[names]"),
		// The server warns of a template as it is, and not as the policies for pods would change it.
		strings.Contains(all, "PodSecurity") != strings.Contains(warnings, "Pod Security") && !strings.HasSuffix(about, "mended"):
		t.Errorf("%s: the server warns %q, and Weft %q", about, all, warnings)
		return ""
	case all != "":
		return "warned"
	default:
		return "accepted"
	}
}

func in(namespace string, o object.Map) object.Map {
	o = runtime.DeepCopyJSON(o)
	wrap(o).SetNamespace(namespace)
	return o
}

// podOf returns one that a workload's controller would make, or nil. It leaves out mounts, which may be of claim templates.
func podOf(o object.Map) object.Map {
	spec := object.Path{}.Key("spec")
	if o["kind"] == "CronJob" {
		spec = spec.Key("jobTemplate").Key("spec")
	}
	template, ok := spec.Key("template").Get(o).(object.Map)
	if !ok {
		return nil
	}
	pod := in(wrap(o).GetNamespace(), object.With(object.With(template, "kind", "Pod"), "apiVersion", "v1"))
	wrap(pod).SetName("made")
	for _, list := range []string{"containers", "initContainers"} {
		containers, _ := object.Path{}.Key("spec").Key(list).Get(pod).(object.List)
		for _, container := range containers {
			fields, _ := container.(object.Map)
			delete(fields, "volumeMounts")
		}
	}
	return pod
}

// install stores an object, and learns the kinds that the server has then.
func (s *server) install(t *testing.T, o object.Map) {
	t.Helper()
	if s.kind(o) == nil && strings.HasPrefix(wrap(o).GetKind(), "Mutating") {
		wrap(o).SetAPIVersion(schemas.Group(wrap(o).GetAPIVersion()) + "/v1beta1")
	}
	s.await(t, func() bool {
		if s.kind(o) == nil {
			s.known, _, _ = registry.Open(t.Context(), registry.Options{Sources: []string{"cluster:"}})
		}
		return s.kind(o) != nil && !s.create(t.Context(), o).void
	})
	if _, err := s.store(t.Context(), o); err != nil {
		t.Fatal(err)
	}
}

// await is for what the server learns from its own watches.
func (*server) await(t *testing.T, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the server is not ready after a minute")
		}
	}
}
