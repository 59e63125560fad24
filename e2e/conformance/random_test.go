package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/e2e/internal/mutate"
	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/e2e/internal/oracle"
	"github.com/weft/weft/e2e/internal/random"
	"github.com/weft/weft/e2e/internal/typed"
	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/source"
)

const (
	randomVar = "WEFT_RANDOM_SEEDS"
	// The size of one seed's package and sample.
	randomKinds, randomObjects, randomMutants = 20, 3, 4
)

// eachSeed runs a subtest for each seed that randomVar names.
func eachSeed(t *testing.T, test func(t *testing.T, seed uint64)) {
	t.Helper()
	first, last := uint64(1), uint64(1)
	if seeds := os.Getenv(randomVar); seeds != "" {
		if _, err := fmt.Sscanf(seeds, "%d-%d", &first, &last); err != nil {
			t.Fatalf("%s must be FIRST-LAST: %v", randomVar, err)
		}
	}
	for seed := first; seed <= last; seed++ {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) { test(t, seed) })
	}
}

// TestRandomCRDs holds both languages to the server on schemas made from a seed.
func TestRandomCRDs(t *testing.T) {
	t.Parallel()
	eachSeed(t, func(t *testing.T, seed uint64) {
		testRandomKinds(t, seed, randomKinds, func(_ random.Source, crd random.CRD) object.Map { return crd.Document })
	})
}

// TestRandomOpenAPI does the same for those schemas as documents with cyclic references.
func TestRandomOpenAPI(t *testing.T) {
	t.Parallel()
	eachSeed(t, func(t *testing.T, seed uint64) {
		testRandomKinds(t, seed, randomKinds/4, func(s random.Source, crd random.CRD) object.Map { return crd.OpenAPI(s) })
	})
}

// TestRandomJSONSchema checks that the types of documents without kinds compile.
func TestRandomJSONSchema(t *testing.T) {
	t.Parallel()
	eachSeed(t, func(t *testing.T, seed uint64) {
		s := random.New(seed)
		loaded := load(t, s.JSONSchema(), s.JSONSchema())
		for _, lang := range languages {
			t.Run(lang.name, func(t *testing.T) {
				p, _ := lang.build(t, nil, loaded.Definitions...)
				checkPackage(t, p)
			})
		}
	})
}

// testRandomKinds imports kinds in the form that write gives them. A kind may
// accept an invalid object only if its import reported a limit.
func testRandomKinds(t *testing.T, seed uint64, count int, write func(random.Source, random.CRD) object.Map) {
	t.Helper()
	ctx, s := t.Context(), random.New(seed)
	var crds []random.CRD
	var installed, imported []object.Map
	for len(crds) < count {
		crd := s.CRD(ctx, len(crds))
		if !slices.ContainsFunc(crds, crd.Rivals) {
			crds, installed, imported = append(crds, crd), append(installed, crd.Document), append(imported, write(s, crd))
		}
	}
	o := must(t, func() (*oracle.Oracle, error) { return oracle.New(installed) })
	var cases []mutate.Case
	for _, crd := range crds {
		cases = append(cases, randomCases(t, s, crd, o)...)
	}
	cases = append(cases, mutate.Sample(ctx, o, cases, mutate.Options{Seed: seed, Size: randomMutants})...)
	t.Logf("%d kinds, %d objects", len(crds), len(cases))

	loaded := load(t, imported...)
	for _, lang := range languages {
		t.Run(lang.name, func(t *testing.T) {
			p, limits := lang.build(t, loaded.Kinds)
			checkPackage(t, p)
			results := must(t, func() ([]typed.Result, error) { return typed.Try(ctx, p, o, cases) })
			for i, crd := range crds {
				own := slices.DeleteFunc(slices.Concat(limits, loaded.Limits), func(p diag.Diagnostic) bool { return filepath.Base(p.Pos.File) != documentFile(i) })
				// A literal knows the names of a kind's properties, but not those of a component's.
				renamed := imported[i]["openapi"] != nil && slices.ContainsFunc(own, func(p diag.Diagnostic) bool { return strings.Contains(p.Message, "so it is called") })
				wrong := slices.DeleteFunc(disagreements(results), func(r typed.Result) bool {
					return object.TypeOf(r.Object) != crd.Type || renamed || len(own) > 0 && r.Outcome == typed.AcceptsInvalid
				})
				if len(wrong) > 0 {
					shortest := slices.MinFunc(wrong, func(a, b typed.Result) int { return len(a.Source) - len(b.Source) })
					t.Errorf("%s: %d objects disagree\n%s--- schema\n%s", documentFile(i), len(wrong), shortest, object.JSON(crd.Schema))
				}
			}
		})
	}
}

// randomCases returns a few valid objects, if it finds them, and a few with one fault.
func randomCases(t *testing.T, s random.Source, crd random.CRD, o *oracle.Oracle) []mutate.Case {
	t.Helper()
	var cases []mutate.Case
	var byFaults [2]int
	for i := range 100 {
		obj := crd.Object(s)
		if verdict := o.Judge(t.Context(), obj); len(verdict) < len(byFaults) && byFaults[len(verdict)] < randomObjects {
			byFaults[len(verdict)]++
			cases = append(cases, mutate.Case{ID: fmt.Sprintf("%s#%d", crd.Type, i), Object: obj, Verdict: verdict})
		}
	}
	return cases
}

func checkPackage(t *testing.T, p typed.Package) {
	t.Helper()
	if err := p.Compile(t.Context()); err != nil {
		t.Error(err)
	} else if err := p.CheckFormat(t.Context()); err != nil {
		t.Error(err)
	}
}

func documentFile(i int) string { return "schema" + strconv.Itoa(i) + ".json" }

// load imports documents from a file each, so that a position names one.
func load(t *testing.T, documents ...object.Map) *source.Result {
	t.Helper()
	dir := t.ArtifactDir()
	var paths []string
	for i, document := range documents {
		writeFiles(t, dir, gen.File{Path: documentFile(i), Data: []byte(object.JSON(document))})
		paths = append(paths, filepath.Join(dir, documentFile(i)))
	}
	return must(t, func() (*source.Result, error) { return source.Load(t.Context(), paths, source.Options{}) })
}
