package verdict

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/registry"
)

func brokenLinks(t *testing.T, checker *check.Checker, set []object.Map) diag.List {
	t.Helper()
	return checker.Findings(t.Context(), documents(set...)...).Filter(func(d diag.Diagnostic) bool {
		return slices.Contains([]diag.Code{diag.UnmatchedSelector, diag.MissingPort, diag.MissingKey, diag.NearMiss}, d.Code)
	})
}

func TestLinksOfTheCorpus(t *testing.T) {
	corpus := testenv.Shared(t, "corpus")
	known, _, err := registry.Open(t.Context(), registry.Options{Sources: []string{filepath.Join(corpus, "crds")}})
	if err != nil {
		t.Fatal(err)
	}
	checker, sets := check.New(known, check.Options{}), chartOutput(t, builtin.Default)
	charts := len(sets)
	for _, dir := range []string{"examples", "kpt"} {
		_ = filepath.WalkDir(filepath.Join(corpus, dir), func(path string, _ os.DirEntry, _ error) error {
			if objects, err := object.ReadFile(path); err == nil && filepath.Ext(path) == ".yaml" {
				// Each file of examples stands alone, and a package is a folder.
				name := map[string]string{"examples": path, "kpt": filepath.Dir(path)}[dir]
				sets[name] = append(sets[name], objects...)
			}
			return nil
		})
	}
	broken := 0
	for name, set := range sets {
		if found := brokenLinks(t, checker, set); len(found) > 0 {
			t.Errorf("%s:\n%v", name, found)
		}
		// The silence is not for want of looking: with a slip in one value of its selector, a Service that has its pods here is found.
		for i, o := range set {
			selector, _ := object.Path{}.Key("spec").Key("selector").Get(o).(object.Map)
			if o["kind"] != "Service" || len(selector) == 0 || !slices.ContainsFunc(set, func(other object.Map) bool { return selects(o, selector, other) }) {
				continue
			}
			changed := slices.Clone(set)
			changed[i] = object.Path{}.Key("spec").Key("selector").Key(object.Keys(selector)[0]).Set(o, "slip")
			if broken++; len(brokenLinks(t, checker, changed)) == 0 {
				t.Errorf("%s: a slip in the selector of %s is not found", name, describe(o))
			}
		}
	}
	t.Logf("%d renderings of charts and %d other sets have no finding; %d broken selectors are found", charts, len(sets)-charts, broken)
	if broken < 10 {
		t.Error("too few selectors were broken")
	}
}

func selects(service, selector, workload object.Map) bool {
	pod := podOf(workload)
	return pod != nil && wrap(service).GetNamespace() == wrap(workload).GetNamespace() &&
		!slices.ContainsFunc(object.Keys(selector), func(key string) bool { return wrap(pod).GetLabels()[key] != selector[key] })
}
