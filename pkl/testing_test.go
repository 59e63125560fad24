package pkl_test

import (
	"context"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/enginetest"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/pkl"
)

// stockVerdicts says which tests pass under pkl test.
func stockVerdicts(t *testing.T, dir string, flags ...string) map[string]bool {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "pkl"), append([]string{"test", "app.pkl", "--junit-reports", "."}, flags...)...)
	cmd.Dir = dir
	out, _ := cmd.CombinedOutput() // It fails if a test does.
	data, err := os.ReadFile(filepath.Join(dir, "app.xml"))
	var suite struct {
		Cases []struct {
			Name     string     `xml:"name,attr"`
			Failures []struct{} `xml:",any"`
		} `xml:"testcase"`
	}
	if err != nil || xml.Unmarshal(data, &suite) != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	passes := map[string]bool{}
	for _, c := range suite.Cases {
		passes[c.Name] = len(c.Failures) == 0
	}
	delete(passes, "unwanted")
	return passes
}

func TestUnits(t *testing.T) {
	e := configured(t, engine.Config{Functions: map[string]engine.Function{
		"host.n": func(context.Context, engine.Call) (*document.Node, error) { return document.NewInt(3), nil },
	}})
	for _, name := range []string{"facts", "examples", "unwritten"} {
		t.Run(name, func(t *testing.T) {
			dir, results := enginetest.RunUnits(t, e, "testdata/units/"+name+".txtar")
			if !pkl.IsTest(filepath.Join(dir, "app.pkl")) || pkl.IsTest(filepath.Join(dir, "app.pkl-expected.pcf")) {
				t.Error("IsTest is wrong")
			}
			passes := map[string]bool{}
			for _, r := range results {
				passes[strings.TrimSuffix(r.Name, " (example)")] = len(r.Failure) == 0
			}
			if diff := cmp.Diff(stockVerdicts(t, dir), passes); diff != "" {
				t.Errorf("(-pkl test +Weft):\n%s", diff)
			}
			for _, file := range results[len(results)-1].Expected {
				stockVerdicts(t, dir, "--overwrite")
				if stock, _ := os.ReadFile(file.Place); string(stock) != string(file.Data) {
					t.Errorf("pkl test writes:\n%s\nWeft would write:\n%s", stock, file.Data)
				}
				again, err := e.Test(t.Context(), engine.Request{Dir: dir, File: "app.pkl"}, nil)
				for _, r := range again {
					if len(r.Failure) > 0 {
						t.Errorf("%s fails with the new file: %v", r.Name, r.Failure)
					}
				}
				if err != nil || len(again) != len(results)-1 {
					t.Errorf("got %d results, %v", len(again), err)
				}
			}
		})
	}
	enginetest.RunUnits(t, configured(t, engine.Config{Limits: engine.Limits{Timeout: 2 * time.Second}}), "testdata/units/limits.txtar")
}
