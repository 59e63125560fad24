package k8stypes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/weft/weft/e2e/cluster"
	"github.com/weft/weft/e2e/internal/object"
)

// TestValuesOnServer holds each shipped rule to the server. All its probes are
// tried at one place, and one that it refuses at every other.
func TestValuesOnServer(t *testing.T) {
	// These look for other objects, and would answer before validation does.
	c := cluster.ForTest(t, "--disable-admission-plugins=ServiceAccount,Priority,RuntimeClass")
	asked := 0
	ask := func(o object.Map) cluster.Verdict {
		asked++
		verdict, err := c.DryRunCreate(t.Context(), o)
		if err != nil {
			t.Fatalf("%v\n%s", err, object.JSON(o))
		}
		return verdict
	}
	samples := readSamples(t)
	for _, o := range samples {
		if verdict := ask(o); !verdict.Valid() {
			t.Fatalf("a sample is not valid: %s", verdict)
		}
	}
	refuses := func(at place, p probe) {
		var verdict cluster.Verdict
		for _, o := range at.objects(p) {
			if verdict = ask(o); slices.ContainsFunc(verdict.Causes, at.isBlamedBy) {
				return
			} else if verdict.Valid() {
				break
			}
		}
		t.Errorf("%s: the types refuse %.40q, and the server says: %.300s", at, fmt.Sprint(p.value), verdict)
	}
	// Rules across fields may stand in the way at some places, so one is enough.
	accepts := func(rule *valueRule, p probe) {
		var verdict cluster.Verdict
		for _, at := range rule.places {
			for _, o := range at.objects(p) {
				if verdict = ask(o); verdict.Valid() {
					return
				}
			}
		}
		t.Errorf("%s: the types accept %.40q, and the server says: %.300s", rule.name, fmt.Sprint(p.value), verdict)
	}
	rules, places := shippedRules(t, samples), 0
	for _, rule := range rules {
		var bad []probe
		for _, p := range rule.probes {
			switch {
			case p.side == refused:
				bad = append(bad, p)
			case p.side == accepted && !strings.HasSuffix(rule.name, " minReplicas"): // Its 0 needs a feature gate.
				accepts(rule, p)
			}
		}
		for i := range max(len(bad), len(rule.places)) {
			refuses(rule.places[i%len(rule.places)], bad[i%len(bad)])
		}
		places += len(rule.places)
	}
	t.Logf("%d rules at %d places agree with %d verdicts", len(rules), places, asked)
}

// isBlamedBy reports whether a cause names the place's last field, or ends at the
// one above. The server's paths skip steps, and misspell a few.
func (p place) isBlamedBy(cause metav1.StatusCause) bool {
	names := slices.DeleteFunc(slices.Clone(p.path), func(step string) bool { return step[0] == '[' })
	last := strings.NewReplacer("namespaces", "namespace", "stringData", "data").Replace(names[len(names)-1])
	steps := strings.FieldsFunc(cause.Field, func(r rune) bool { return strings.ContainsRune(".[]0123456789", r) })
	return slices.Contains(steps, last) || len(names) > 1 && len(steps) > 0 && steps[len(steps)-1] == names[len(names)-2]
}
