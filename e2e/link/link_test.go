package link

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine/enginetest"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/e2e/internal/literal"
	"github.com/weft/weft/e2e/internal/mutate"
	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/e2e/internal/suite"
	"github.com/weft/weft/gen"
	genkcl "github.com/weft/weft/gen/kcl"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/kcl"
	"github.com/weft/weft/schemas/source"
)

func TestCases(t *testing.T) {
	suites, err := suite.Cases("../conformance/testdata/cases")
	if err != nil {
		t.Fatal(err)
	}
	compare(t, suites, 4)
}

func TestCorpus(t *testing.T) {
	dir, err := testenv.FindShared("corpus")
	if err != nil {
		t.Skip(err)
	}
	suites, err := suite.Corpus(dir)
	if err != nil {
		t.Fatal(err)
	}
	compare(t, suites, 3)
}

// compare runs some objects of each suite, and as many mutants. Each is a program
// of its own, since together they would reach nearly everything.
func compare(t *testing.T, suites []suite.Suite, size int) {
	t.Helper()
	linked, unlinked := kcl.New(engine.Config{}), kcl.New(engine.Config{}, kcl.WithoutLinking())
	t.Cleanup(func() {
		if err := errors.Join(linked.Close(), unlinked.Close()); err != nil {
			t.Error(err)
		}
	})
	for _, s := range suites {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			loaded, err := s.Load(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			models, index := generate(t, s)
			mutants := mutate.Sample(t.Context(), loaded.Oracle, loaded.Objects, mutate.Options{Seed: 1, Size: size})
			for _, c := range slices.Concat(sample(loaded.Objects, size), sample(mutants, size)) {
				typ := object.TypeOf(c.Object)
				i := slices.IndexFunc(index.Types, func(e gen.IndexEntry) bool { return e.APIVersion == typ.APIVersion && e.Kind == typ.Kind })
				if i < 0 {
					t.Fatalf("the package lacks %s", typ)
				}
				program := fmt.Sprintf("import models.%s as m\nobject = m.%s %s\n", index.Types[i].Module, index.Types[i].Name, literal.KCL(c.Object))
				main := filepath.Join(t.TempDir(), "main.k")
				want, got := outcome(t, unlinked, main, program, models), outcome(t, linked, main, program, models)
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("%s (-unlinked +linked):\n%s\n%s", c.ID, diff, program)
				}
				if c.Verdict.Valid() && strings.Contains(want, "cannot import") {
					t.Fatalf("the package does not load:\n%s", want)
				}
			}
		})
	}
}

func sample(cases []mutate.Case, n int) []mutate.Case {
	cases = slices.Clone(cases)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	return cases[:min(n, len(cases))]
}

// suggestion is picked among the names in scope, in no fixed order.
var suggestion = regexp.MustCompile(`, did you mean .*`)

// outcome returns the documents, or the whole report with its files and lines.
func outcome(t *testing.T, e engine.Engine, main, program, models string) string {
	t.Helper()
	if err := os.WriteFile(main, []byte(program), 0o600); err != nil {
		t.Fatal(err)
	}
	docs, err := enginetest.Run(t.Context(), e, engine.Request{File: main, Dependencies: fmt.Sprintf("models = { path = %q }", models)})
	if err != nil {
		return suggestion.ReplaceAllString(err.Error(), "")
	}
	return fmt.Sprintf("%#v", docs)
}

func generate(t *testing.T, s suite.Suite) (string, *gen.Index) {
	t.Helper()
	imported, err := source.Load(t.Context(), s.Schemas, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	generated, err := genkcl.Generate(imported.Kinds, gen.Options{Name: "models"})
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	var index *gen.Index
	for _, f := range generated.Files {
		path := filepath.Join(dir, filepath.FromSlash(f.Path))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, f.Data, 0o600); err != nil {
			t.Fatal(err)
		}
		if f.Path == gen.IndexFile {
			if index, err = gen.ParseIndex(f.Data); err != nil {
				t.Fatal(err)
			}
		}
	}
	return dir, index
}
