package conformance

import (
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft/e2e/internal/mutate"
	"github.com/weft/weft/e2e/internal/ratchet"
	"github.com/weft/weft/e2e/internal/stock"
	"github.com/weft/weft/e2e/internal/suite"
	"github.com/weft/weft/e2e/internal/typed"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/source"
)

func TestMain(m *testing.M) {
	stock.ServeKCL()
	// The server's validator makes so much garbage that collecting it at the
	// usual pace takes a third of the oracle's time.
	debug.SetGCPercent(400)
	os.Exit(m.Run())
}

// TestConformance has the subtests GROUP/SUITE/LANGUAGE/CHECK.
func TestConformance(t *testing.T) {
	h := harness{settings: readSettings(t), record: loadRecord(t)}
	if h.update {
		t.Cleanup(func() { saveRecord(t, h.record) })
	}
	suites, errCorpus := allSuites(t)
	if errCorpus != nil {
		t.Run("corpus", func(t *testing.T) { t.Skip(errCorpus) })
	}
	for _, s := range suites {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			h.testSuite(t, s)
		})
	}
}

// allSuites returns the corpus, then our own cases. The error says why there is
// no corpus.
func allSuites(t *testing.T) ([]suite.Suite, error) {
	t.Helper()
	cases, err := suite.Cases("testdata/cases")
	if err != nil {
		t.Fatal(err)
	}
	dir, err := testenv.FindShared("corpus")
	if errors.Is(err, testenv.ErrNoShared) {
		return cases, err
	} else if err != nil {
		t.Fatal(err)
	}
	corpus, err := suite.Corpus(dir)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(corpus, cases), nil
}

type harness struct {
	settings
	record *ratchet.Record
}

func (h harness) testSuite(t *testing.T, s suite.Suite) {
	// The languages share this work, and a run that selects neither skips it.
	ctx := t.Context()
	imported := sync.OnceValues(func() (*source.Result, error) { return source.Load(ctx, s.Schemas, source.Options{}) })
	judged := sync.OnceValues(func() (*suite.Loaded, error) { return s.Load(ctx) })
	var cases []mutate.Case

	for _, lang := range languages {
		t.Run(lang.name, func(t *testing.T) {
			p, _ := lang.build(t, must(t, imported).Kinds)
			t.Run("compiles", func(t *testing.T) {
				if err := p.Compile(ctx); err != nil {
					t.Error(err)
				}
			})
			t.Run("formatted", func(t *testing.T) {
				if err := p.CheckFormat(ctx); err != nil {
					t.Error(err)
				}
			})
			t.Run("objects", func(t *testing.T) {
				l := must(t, judged)
				if cases == nil {
					cases = slices.Concat(l.Objects, mutate.Sample(ctx, l.Oracle, l.Objects, h.sample(s)))
				}
				results := must(t, func() ([]typed.Result, error) { return typed.Try(ctx, p, l.Oracle, cases) })
				h.score(t, ratchet.Run{Suite: s.Name, Language: lang.name}, results)
			})
			if isProject(s) && len(s.Invalid) > 0 {
				t.Run("invalid-files", func(t *testing.T) { testInvalidFiles(t, p, must(t, judged)) })
			}
		})
	}
}

// isProject reports whether s is the whole API of a real project.
func isProject(s suite.Suite) bool { return strings.HasPrefix(s.Name, "corpus/") }

// testInvalidFiles holds a language to the objects that a project publishes as
// invalid. No known failure excuses one.
func testInvalidFiles(t *testing.T, p typed.Package, l *suite.Loaded) {
	t.Helper()
	results := must(t, func() ([]typed.Result, error) { return typed.Try(t.Context(), p, l.Oracle, l.Invalid) })
	if wrong := disagreements(results); len(wrong) > 0 {
		t.Errorf("%d of %d invalid objects are not refused:\n%s", len(wrong), len(results), describe(wrong))
	}
}

func must[T any](t *testing.T, get func() (T, error)) T {
	t.Helper()
	v, err := get()
	if err != nil {
		t.Fatal(err)
	}
	return v
}
