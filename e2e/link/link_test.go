package link

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/internal/engine/enginetest"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/e2e/internal/literal"
	"github.com/weft/weft/e2e/internal/mutate"
	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/e2e/internal/random"
	"github.com/weft/weft/e2e/internal/suite"
	"github.com/weft/weft/gen"
	genkcl "github.com/weft/weft/gen/kcl"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/kcl"
	"github.com/weft/weft/schemas/source"
)

var (
	programs = flag.Int("programs", 2, "how many programs to generate for each object")
	seed     = flag.Uint64("seed", 1, "the seed of the programs, and of the random kinds")
)

func TestCases(t *testing.T) {
	suites, err := suite.Cases("../conformance/testdata/cases")
	if err != nil {
		t.Fatal(err)
	}
	compare(t, suites, 4, *programs)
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
	compare(t, suites, 3, *programs/2)
}

func TestRandomKinds(t *testing.T) {
	s := random.New(*seed)
	var suites []suite.Suite
	for id := range 12 {
		crd, dir := s.CRD(t.Context(), id), t.TempDir()
		schemas, examples := filepath.Join(dir, "crd.json"), filepath.Join(dir, "examples.yaml")
		save(t, schemas, asYAML(crd.Document))
		save(t, examples, asYAML(crd.Object(s))+"\n---\n"+asYAML(crd.Object(s)))
		suites = append(suites, suite.Suite{Name: fmt.Sprint("random/", id), Schemas: []string{schemas}, Examples: []string{examples}})
	}
	compare(t, suites, 4, *programs)
}

// refusedByYAML matches the characters that JSON writes as they are, and YAML takes only as escapes.
var refusedByYAML = regexp.MustCompile(`[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

func asYAML(v object.Value) string {
	return refusedByYAML.ReplaceAllStringFunc(object.JSON(v), func(c string) string { return fmt.Sprintf(`\u%04x`, []rune(c)[0]) })
}

// compare runs some objects of each suite, and as many mutants: as a literal, and as some generated
// programs. Each is a program of its own, since together they would reach nearly everything.
func compare(t *testing.T, suites []suite.Suite, size, programs int) {
	t.Helper()
	linked, unlinked := kcl.New(engine.Config{}), kcl.New(engine.Config{}, kcl.WithoutLinking())
	var generated, succeeded atomic.Int64
	t.Cleanup(func() {
		if err := errors.Join(linked.Close(), unlinked.Close()); err != nil {
			t.Error(err)
		}
		t.Logf("%d of %d generated programs run to the end", succeeded.Load(), generated.Load())
		if succeeded.Load() < generated.Load()/8 {
			t.Error("that is too few")
		}
	})
	for number, s := range suites {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			loaded, err := s.Load(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			models, index := generate(t, s)
			mutants := mutate.Sample(t.Context(), loaded.Oracle, loaded.Objects, mutate.Options{Seed: 1, Size: size})
			cases, dir := slices.Concat(sample(loaded.Objects, size), sample(mutants, size)), t.TempDir()
			// same returns the documents, or the whole report with its files and lines.
			same := func(id, program string, data object.Map) (string, bool) {
				save(t, filepath.Join(dir, "main.k"), program)
				req := engine.Request{
					Dir: dir, File: "main.k", Dependencies: fmt.Sprintf("models = { path = %q }", models),
					Arguments: []string{"yes=true", "key=spec", "data=" + object.JSON(data)},
				}
				want, ok := outcome(t, unlinked, req)
				if got, _ := outcome(t, linked, req); got != want {
					t.Errorf("%s (-unlinked +linked):\n%s\n%s\n%s", id, cmp.Diff(want, got), program, req.Arguments)
				}
				return want, ok
			}
			r := rand.New(rand.NewPCG(*seed, uint64(number)))
			for _, c := range cases {
				typ := object.TypeOf(c.Object)
				i := slices.IndexFunc(index.Types, func(e gen.IndexEntry) bool { return e.APIVersion == typ.APIVersion && e.Kind == typ.Kind })
				if i < 0 {
					t.Fatalf("the package lacks %s", typ)
				}
				w := &writer{Rand: r, module: index.Types[i].Module, name: index.Types[i].Name, object: c.Object}
				want, _ := same(c.ID, fmt.Sprintf("import models.%s as m\nobject = m.%s %s\n", w.module, w.name, literal.KCL(c.Object)), nil)
				if c.Verdict.Valid() && strings.Contains(want, "cannot import") {
					t.Fatalf("the package does not load:\n%s", want)
				}
				save(t, filepath.Join(dir, "helpers.k"), w.expand(helpers, nil))
				others := slices.DeleteFunc(slices.Clone(cases), func(o mutate.Case) bool { return object.TypeOf(o.Object) != typ })
				for range programs {
					w.other = others[r.IntN(len(others))].Object
					program := w.program()
					generated.Add(1)
					if _, ok := same(c.ID, program, w.data); ok {
						succeeded.Add(1)
					}
				}
			}
		})
	}
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func sample(cases []mutate.Case, n int) []mutate.Case {
	cases = slices.Clone(cases)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	return cases[:min(n, len(cases))]
}

// suggestion is picked among the names in scope, in no fixed order.
var suggestion = regexp.MustCompile(`, did you mean .*`)

func outcome(t *testing.T, e engine.Engine, req engine.Request) (text string, ok bool) {
	t.Helper()
	var log strings.Builder
	req.Log, req.Warn = &log, func(diag.Diagnostic) {}
	docs, err := enginetest.Run(t.Context(), e, req)
	if err != nil {
		return suggestion.ReplaceAllString(err.Error(), "") + "\n" + log.String(), false
	}
	return document.NewArray(docs...).String() + "\n" + log.String(), true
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
		save(t, filepath.Join(dir, filepath.FromSlash(f.Path)), string(f.Data))
		if f.Path == gen.IndexFile {
			if index, err = gen.ParseIndex(f.Data); err != nil {
				t.Fatal(err)
			}
		}
	}
	return dir, index
}
