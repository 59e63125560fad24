package verdict

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/objects"
)

// These plugins act on other objects of the cluster, so those that the test stores would change its answers.
const stateful = "--disable-admission-plugins=ServiceAccount,Priority,RuntimeClass,LimitRanger,ResourceQuota,DefaultStorageClass,DefaultIngressClass," +
	"PersistentVolumeClaimResize,StorageObjectInUseProtection,DefaultTolerationSeconds,TaintNodesByCondition," +
	"MutatingAdmissionWebhook,ValidatingAdmissionWebhook,MutatingAdmissionPolicy,ValidatingAdmissionPolicy"

// The ways in which an object is sent.
const (
	creates         = "well-typed creates"
	illTyped        = "creates with any value"
	storedUpdates   = "updates of stored objects"
	manifestUpdates = "updates of manifests"
)

type count struct{ accepted, refused, missed, warned, unwarned int }

type comparison struct {
	*server
	t       *testing.T
	checker *check.Checker

	mu     sync.Mutex
	counts map[string]*count
}

func setting(name string, usual int) int {
	n, _ := strconv.Atoi(os.Getenv(name))
	return cmp.Or(n, usual)
}

func TestBuiltinKinds(t *testing.T) {
	s := start(t, stateful)
	c := &comparison{server: s, t: t, checker: check.New(s.known, check.Options{}), counts: map[string]*count{}}
	own, others := read(t, "testdata/objects.yaml"), kubernetesManifests(t)
	charts := chartOutput(t, s.minor)
	for _, name := range slices.Sorted(maps.Keys(charts)) {
		others = append(others, charts[name]...)
	}
	effort, seed := setting("WEFT_VERDICT_EFFORT", 1), uint64(setting("WEFT_VERDICT_SEED", 1)) //nolint:gosec // Any number will do.
	seen, covered := map[string]bool{}, map[object.Type]bool{}
	for i, o := range slices.Concat(own, others) {
		if metadata, ok := o["metadata"].(object.Map); ok {
			delete(metadata, "namespace")
		}
		// Others' CRDs are large, and have tests of their own. Their APIServices would be called.
		isOwn, kind := i < len(own), s.kind(o)
		if kind == nil || !kind.IsBuiltin() || seen[object.JSON(o)] || !isOwn && strings.HasPrefix(kind.Group, "api") {
			continue
		}
		seen[object.JSON(o)] = true
		covered[object.TypeOf(o)] = true
		mutants := 2 * effort
		if isOwn {
			mutants = 20 * effort
		}
		if a := s.create(t.Context(), o); isOwn && a.refusal != "" {
			t.Errorf("the sample %s is not valid: %s", describe(o), a.refusal)
		}
		c.try(o, rand.New(rand.NewPCG(seed, uint64(i))), mutants) //nolint:gosec // It must repeat.
	}
	for _, id := range s.known.List() {
		// The server only lists the last.
		if k, _ := s.known.Kind(id); k.IsBuiltin() && k.Plural != "" && !covered[object.Type(id)] && id.Kind != "ComponentStatus" && !strings.Contains(k.Version, "beta") {
			t.Errorf("no object is a %s", k)
		}
	}
	t.Logf("Kubernetes %s: %d objects of %d kinds", s.minor, len(seen), len(covered))
	for _, way := range []string{creates, illTyped, storedUpdates, manifestUpdates} {
		n := c.counts[way]
		t.Logf("%s: the server accepts %d and refuses %d, of which Weft refuses %d; it warns of %d, and Weft of %d of those",
			way, n.accepted, n.refused, n.refused-n.missed, n.warned, n.warned-n.unwarned)
		if n.accepted < 100 || n.refused < 100 || n.missed*200 > n.refused || n.unwarned*20 > n.warned {
			t.Errorf("%s: too few verdicts, or too many are missed", way)
		}
	}
}

// try compares the verdicts on an object and on its mutants.
func (c *comparison) try(o object.Map, random *rand.Rand, mutants int) {
	ctx := c.t.Context()
	var g errgroup.Group
	g.SetLimit(4)
	send := func(way string, m mutant, old object.Map, ask func(context.Context, object.Map) answer) {
		if old == nil || wrap(m.object).GetName() == wrap(old).GetName() {
			g.Go(func() error {
				c.compare(way, m, old, ask(ctx, m.object))
				return nil
			})
		}
	}
	m := newMutator(random, c.kind(o), o)
	send(creates, mutant{o, "nothing is changed"}, nil, c.create)
	for range mutants {
		send(creates, m.wellTyped(), nil, c.create)
		send(creates, m.wellTyped(), nil, c.create)
		send(illTyped, m.illTyped(), nil, c.create)
	}
	_ = g.Wait()
	stored, err := c.store(ctx, o)
	if err != nil || wrap(stored).GetUID() == "" {
		return
	}
	stored = c.settled(stored)
	fromStored := newMutator(random, c.kind(o), stored)
	// Patching keeps what the server has added, and replacing sets defaults anew. Either may get through a manifest that is valid by itself.
	apply := func(ctx context.Context, next object.Map) answer {
		replaced := c.replace(ctx, object.Path{}.Key("metadata").Key("resourceVersion").Set(next, wrap(stored).GetResourceVersion()))
		patch, err := jsonpatch.CreateMergePatch([]byte(object.JSON(o)), []byte(object.JSON(next)))
		if replaced.refusal == "" || err != nil || c.create(ctx, next).refusal != "" {
			return replaced
		}
		patched := c.patch(ctx, next, patch)
		// What the server has added can also undo the change, as a Node's podCIDR does.
		if changes, _ := object.ParseJSON(patch); patched.refusal == "" && !patched.void && len(changes) > 0 {
			patched.void = object.JSON(patched.object.Object) == object.JSON(stored) || keepsRemoved(changes, patched.object.Object)
		}
		return patched
	}
	send(storedUpdates, mutant{stored, "nothing is changed"}, stored, c.replace)
	for range mutants {
		send(storedUpdates, fromStored.wellTyped(), stored, c.replace)
	}
	if wrap(o).GetName() != "" {
		send(manifestUpdates, mutant{o, "nothing is changed"}, o, apply)
		for range mutants {
			send(manifestUpdates, m.wellTyped(), o, apply)
		}
	}
	_ = g.Wait()
	_ = c.resource(o).Delete(ctx, wrap(stored).GetName(), metav1.DeleteOptions{GracePeriodSeconds: new(int64), PropagationPolicy: new(metav1.DeletePropagationBackground)})
}

func keepsRemoved(patch, result object.Map) bool {
	return slices.ContainsFunc(object.Keys(patch), func(key string) bool {
		inner, _ := patch[key].(object.Map)
		kept, _ := result[key].(object.Map)
		return patch[key] == nil && result[key] != nil || keepsRemoved(inner, kept)
	})
}

// settled binds a claim, as a cluster's controller would.
func (c *comparison) settled(stored object.Map) object.Map {
	if stored["kind"] != "PersistentVolumeClaim" {
		return stored
	}
	stored["status"] = object.Map{"phase": "Bound", "capacity": object.Path{}.Key("spec").Key("resources").Key("requests").Get(stored)}
	bound, err := c.resource(stored).UpdateStatus(c.t.Context(), wrap(stored), metav1.UpdateOptions{})
	if err != nil {
		c.t.Fatal(err)
	}
	return bound.Object
}

func (c *comparison) compare(way string, m mutant, old object.Map, want answer) {
	if want.void {
		return
	}
	var before objects.Set
	if old != nil {
		before = objects.Of(documents(old)...)
	}
	var found diag.List
	_, _ = c.checker.Run(c.t.Context(), objects.Of(documents(m.object)...), before, func(v diag.Verdict) { found = append(found, v.Findings...) })
	c.mu.Lock()
	defer c.mu.Unlock()
	n := cmp.Or(c.counts[way], &count{})
	c.counts[way] = n
	about := fmt.Sprintf("%s: %s where %s", way, describe(m.object), m.change)
	switch errs := found.Errors(); want.refusal {
	case "":
		if n.accepted++; len(errs) > 0 {
			c.t.Errorf("%s: the server accepts it, but Weft says %.300v", about, errs)
		} else if len(want.warnings) > 0 {
			if n.warned++; len(found) == 0 {
				n.unwarned++
				c.t.Logf("%s: only the server warns: %.200s", about, want.warnings[0])
			}
		}
	default:
		if n.refused++; len(errs) == 0 {
			n.missed++
			c.t.Logf("%s: only the server refuses: %.300s", about, want.refusal)
		}
	}
}
