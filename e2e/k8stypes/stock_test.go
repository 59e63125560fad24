package k8stypes

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/e2e/internal/literal"
	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/e2e/internal/shape"
	"github.com/weft/weft/e2e/internal/stock"
	"github.com/weft/weft/gen"
	genkcl "github.com/weft/weft/gen/kcl"
	genpkl "github.com/weft/weft/gen/pkl"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
)

// A trial is an object for the types, and whether they must take it.
type trial struct {
	object.Map
	about string
	valid bool
}

// TestValuesOnStockTools tries every probe of the first rule of each sort, and
// one of each side for the others.
func TestValuesOnStockTools(t *testing.T) {
	trials, seen := map[*schemas.Kind][]trial{}, map[string]bool{}
	for _, rule := range shippedRules(t, readSamples(t)) {
		sort, at := fmt.Sprint(rule.probes), rule.places[0]
		done := map[side]bool{tolerated: true}
		for _, p := range rule.probes {
			if !seen[sort] || !done[p.side] {
				about := fmt.Sprintf("%s: %.40q", at, fmt.Sprint(p.value))
				trials[at.kind] = append(trials[at.kind], trial{at.objects(p)[0], about, p.side != refused})
			}
			done[p.side] = true
		}
		seen[sort] = true
	}
	onStockTools(t, trials)
}

// onStockTools runs trials in both languages. Each kind gets a package of its
// own, as KCL parses all of one for every object that it refuses.
func onStockTools(t *testing.T, trials map[*schemas.Kind][]trial, augments ...*augment.File) {
	t.Helper()
	for name, language := range map[string]struct {
		generate gen.Generator
		try      func(t *testing.T, dir string, kind *schemas.Kind, entry gen.IndexEntry, trials []trial) []error
	}{"kcl": {genkcl.Generate, tryKCL}, "pkl": {genpkl.Generate, tryPkl}} {
		t.Run(name, func(t *testing.T) {
			for kind, trials := range trials {
				pkg, err := language.generate([]*schemas.Kind{kind}, gen.Options{Augments: augments})
				if err != nil || len(pkg.Limits) > 0 {
					t.Fatal(err, pkg)
				}
				dir := t.TempDir()
				if _, err := output.Write(filepath.Join(dir, "k8s"), pkg.Files); err != nil {
					t.Fatal(err)
				}
				for i, err := range language.try(t, dir, kind, readIndex(t, dir).Types[0], trials) {
					// KCL's message is ours, and Pkl's may be its own for a constraint.
					message := fmt.Sprint(err)
					explains := strings.Contains(message, "Check failed on the condition: ") || strings.Contains(message, "must ") && name == "pkl" ||
						strings.HasPrefix(message, "Type constraint ")
					if valid := trials[i].valid; valid && err != nil || !valid && !explains {
						t.Errorf("%s: valid is %v, and the error is %v", trials[i].about, valid, err)
					}
				}
			}
		})
	}
}

// tryKCL runs the valid objects together, and alone only if that fails.
func tryKCL(t *testing.T, dir string, _ *schemas.Kind, entry gen.IndexEntry, trials []trial) []error {
	t.Helper()
	kcl := &stock.KCL{Dir: t.TempDir()}
	defer kcl.Close()
	// Hundreds of objects would be slow to compile as literals.
	source := fmt.Sprintf("import file\nimport json\nimport k8s.%s as m\nitems = [m.%s {**o} for o in json.decode(file.read(\"objects.json\"))]\n", entry.Module, entry.Name)
	run := func(objects ...object.Value) error {
		write(t, kcl.Dir, "objects.json", object.JSON(objects))
		_, err := kcl.Run(t.Context(), stock.KCLProgram{Source: source, Packages: map[string]string{"k8s": filepath.Join(dir, "k8s")}})
		return err
	}
	var valid object.List
	for _, trial := range trials {
		if trial.valid {
			valid = append(valid, trial.Map)
		}
	}
	errs, passed := make([]error, len(trials)), run(valid...) == nil
	for i, trial := range trials {
		if !trial.valid || !passed {
			errs[i] = run(trial.Map)
		}
	}
	return errs
}

func tryPkl(t *testing.T, dir string, kind *schemas.Kind, entry gen.IndexEntry, trials []trial) (errs []error) {
	t.Helper()
	sources := make([]string, len(trials))
	for i, trial := range trials {
		body := literal.Pkl(shape.New(new(outline(kind.Schema, trial.Map)), false), trial.Map)[0]
		sources[i] = fmt.Sprintf("amends \"k8s/%s\"\n%s\n", entry.Module, body.Text)
	}
	for _, result := range (stock.Pkl{Exec: testenv.Program(t, "pkl"), Dir: dir}).EvalEach(t.Context(), sources) {
		errs = append(errs, result.Err)
	}
	return errs
}
