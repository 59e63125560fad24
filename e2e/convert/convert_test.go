// Package convert_test checks that manifests survive weft convert and then weft render.
package convert_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/e2e/internal/stock"
	"github.com/weft/weft/e2e/internal/suite"
	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/testenv"
)

func TestMain(m *testing.M) {
	stock.ServeKCL()
	// Without pkl, the tests that need it are skipped.
	if pkl, err := testenv.FindProgram("pkl"); err == nil {
		if err := os.Setenv("PKL_EXEC", pkl); err != nil {
			panic(err)
		}
	}
	weft.Main(m)
}

// A project is a folder that weft init has made.
type project struct {
	*testing.T
	lang, dir string
}

func inEachLanguage(t *testing.T, test func(project)) {
	t.Helper()
	for _, lang := range []string{"kcl", "pkl"} {
		t.Run(lang, func(t *testing.T) {
			t.Parallel()
			p := project{T: t, lang: lang, dir: t.TempDir()}
			if lang == "pkl" {
				testenv.Program(t, "pkl")
			}
			p.weft("init", "--lang", lang)
			test(p)
		})
	}
}

func (p project) weft(args ...string) weft.Result {
	p.Helper()
	result, err := weft.Run(p.Context(), p.dir, args...)
	if err != nil || result.Code != 0 {
		p.Fatalf("weft %s: %v\n%s", args[0], err, result.Stderr)
	}
	return result
}

func (p project) write(name string, data []byte) {
	p.Helper()
	if err := os.WriteFile(filepath.Join(p.dir, name), data, 0o600); err != nil {
		p.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// roundTrip returns what convert printed, having checked that it is formatted and renders as the manifests.
func (p project) roundTrip(manifests []byte) weft.Result {
	p.Helper()
	main := map[string]string{"kcl": "main.k", "pkl": "main.pkl"}[p.lang]
	p.write("in.yaml", manifests)
	converted := p.weft("convert", "in.yaml")
	p.write(main, converted.Stdout)
	rendered := p.weft("render", main, "--no-validate")
	// Pkl leaves out the null of a field that cannot have one, and says so unless it is a timestamp.
	unset := cmpopts.IgnoreMapEntries(func(key string, value any) bool {
		return p.lang == "pkl" && value == nil && (key == "creationTimestamp" || bytes.Contains(converted.Stderr, []byte(key+": this null is left out")))
	})
	if diff := cmp.Diff(must(object.Parse(manifests)), must(object.Parse(rendered.Stdout)), unset); diff != "" {
		p.Errorf("the manifests changed (-given +rendered):\n%s", diff)
	}
	if diff := cmp.Diff(string(converted.Stdout), p.format(string(converted.Stdout))); diff != "" {
		p.Errorf("the formatter changes the program (-converted +formatted):\n%s", diff)
	}
	return converted
}

func (p project) format(source string) string {
	if p.lang == "pkl" {
		return must(stock.Pkl{Exec: testenv.Program(p, "pkl"), Dir: p.dir}.Format(p.Context(), source))
	}
	kcl := &stock.KCL{Dir: p.TempDir()}
	defer kcl.Close()
	return must(kcl.Format(p.Context(), "main.k", source))
}

func TestFixtures(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(p project) {
		p.weft("add", "k8s")
		p.weft("add", "schemas", must(filepath.Abs("testdata/crd.yaml")), "--name", "shop")
		result := p.roundTrip(must(os.ReadFile("testdata/manifests.yaml")))
		got, golden := slices.Concat(result.Stdout, []byte("-- stderr --\n"), result.Stderr), "testdata/"+p.lang+".golden"
		if testenv.Update() {
			if err := os.WriteFile(golden, got, 0o600); err != nil {
				p.Fatal(err)
			}
		}
		if diff := cmp.Diff(string(must(os.ReadFile(golden))), string(got)); diff != "" {
			p.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestSharedCases(t *testing.T) {
	t.Parallel()
	checkSuites(t, must(suite.Cases(testenv.Shared(t, "cases"))))
}

func TestCorpus(t *testing.T) {
	t.Parallel()
	checkSuites(t, must(suite.Corpus(testenv.Shared(t, "corpus"))))
}

func checkSuites(t *testing.T, suites []suite.Suite) {
	t.Helper()
	for _, s := range suites {
		// The Helm cases hold a chart's values, and no manifests.
		if len(s.Examples)+len(s.Valid) == 0 || strings.HasPrefix(s.Name, "cases/helm-") {
			continue
		}
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			loaded := must(s.Load(t.Context()))
			batches, add := validBatches(loaded), append([]string{"add", "schemas", "--name", "models"}, s.Schemas...)
			// Generating only the kinds in use keeps a large provider quick.
			for _, c := range loaded.Objects {
				if c.Verdict.Valid() {
					add = append(add, "--include", fmt.Sprint("*/", c.Object["kind"]))
				}
			}
			inEachLanguage(t, func(p project) {
				p.weft(add...)
				for _, batch := range batches {
					for line := range strings.Lines(string(p.roundTrip(bytes.Join(batch, []byte("\n---\n"))).Stderr)) {
						if !strings.Contains(line, "this null is left out") && !strings.Contains(line, "the last value is kept") {
							p.Errorf("a valid object lost its type: %s", line)
						}
					}
				}
			})
		})
	}
}

// validBatches puts objects of one identity into different batches, since one program cannot yield both.
func validBatches(l *suite.Loaded) (batches [][][]byte) {
	seen := map[string]int{}
	for _, c := range l.Objects {
		if !c.Verdict.Valid() {
			continue
		}
		metadata, _ := c.Object["metadata"].(object.Map)
		id := object.JSON(object.List{c.Object["kind"], metadata["namespace"], metadata["name"]})
		if seen[id] == len(batches) {
			batches = append(batches, nil)
		}
		batches[seen[id]] = append(batches[seen[id]], bytes.TrimSuffix(l.Texts[c.ID], []byte("\n")))
		seen[id]++
	}
	for _, batch := range batches {
		// A block scalar at the very end keeps its last line break, as the others do before a separator.
		batch[len(batch)-1] = slices.Concat(batch[len(batch)-1], []byte("\n"))
	}
	return batches
}
