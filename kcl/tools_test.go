package kcl_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/enginetest"
	"github.com/weft/weft/kcl"
)

func TestFormat(t *testing.T) {
	for _, config := range []engine.Config{{}, {Sandbox: &engine.Sandbox{}}} {
		e := open(t, config)
		for text, want := range map[string]string{
			"":                     "",
			"# d\na={b=1,c=[1,2]}": "# d\na = {b = 1, c = [1, 2]}\n",
			"\ufeffa=1\r\n":        "a = 1\n",
			"import  ...a.b as c\nimport .d\nimport gone\n\ne=c.f": "import ...a.b as c\nimport .d\nimport gone\n\ne = c.f\n",
			"a=[1.0,0o644,1_000,1e3,1Ki]":                          "a = [1.0, 0o644, 1_000, 1e3, 1Ki]\n",
			"a=[\n1, # one\n'#' # two\n]\nb=A() { # three\nc=1\n}": "a = [\n    1 # one\n    '#' # two\n]\nb = A { # three\n    c = 1\n}\n",
			"if a: # one\n  b=1.0 # two\nelse:\n  if c: b=2":       "if a: # one\n    b = 1.0 # two\nelif c:\n    b = 2\n",
			"a=\"\"\"x  \n # ${1.0+ 2}\n\"\"\"   # one":            "a = \"\"\"x  \n # ${1.0+ 2}\n\"\"\" # one\n",
		} {
			if got, err := e.Format(t.Context(), text); got != want || err != nil {
				t.Errorf("%q: got %q, %v", text, got, err)
			}
		}
		_, err := e.Format(t.Context(), "a = 1\nb = = 2\n")
		if failed, ok := errors.AsType[*engine.ProgramError](err); !ok || failed.Diagnostics[0].Pos.String() != "prog.k:2:5" {
			t.Errorf("got %v, want a syntax error", err)
		}
	}
}

// The formatter moves an index signature up, so what it does to the rest cannot be undone.
func TestFormatRefusesHarm(t *testing.T) {
	e := open(t, engine.Config{})
	for text, want := range map[string]string{
		"b = 1.0":              "prog.k:4: KCL's formatter would change the meaning",
		"if b: # c\n    d = 1": "prog.k:4: KCL's formatter would lose or change this comment",
	} {
		if got, err := e.Format(t.Context(), "schema A:\n    a: int\n    [...str]: int\n"+text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestTest(t *testing.T) {
	dir := write(t, t.TempDir(), files{
		"kcl.mod": "[dependencies]\ndep = {path = 'third'}\n[profile]\nentries = ['other.k']", "third/kcl.mod": "", "third/d.k": "n = 2",
		"main.k": "import lib\n_n = lib.n\n[{a = _n}]", "lib/n.k": "n = 1",
		"main_test.k": `import dep
import kcl_plugin.host

test_passes = lambda {
    print("one")
    assert _n + dep.n + host.n() == option("sum")
}
test_fails = lambda {
    assert _n == 2, "not two"
}
`,
	})
	config := engine.Config{Functions: map[string]engine.Function{
		"host.n": func(context.Context, engine.Call) (*document.Node, error) { return document.NewInt(3), nil },
	}}
	want := []engine.TestResult{{Name: "test_passes", Output: "one\n"}, {Name: "test_fails", Failure: diag.List{{
		Code: diag.ProgramFailed, Pos: diag.Position{File: "main_test.k", Line: 9, Column: 5}, Message: "not two",
		Excerpt: diag.Excerpt{Text: `    assert _n == 2, "not two"`, Column: 5},
	}}}}
	before, _ := os.Stat(dir)
	inEachMode(t, config, func(t *testing.T, e *kcl.Engine) {
		req := engine.Request{Dir: dir, File: ".", Arguments: []string{"sum=6"}}
		got, err := e.Test(t.Context(), req, nil)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(engine.TestResult{}, "Pos", "Want", "Got", "Duration")); err != nil || diff != "" {
			t.Errorf("%v (-want +got):\n%s", err, diff)
		}
		if got, err := e.Test(t.Context(), engine.Request{Dir: dir, File: "lib"}, nil); got != nil || err != nil {
			t.Errorf("a folder without tests gives %v, %v", got, err)
		}
		req.Overlay = document.Overlay{filepath.Join(dir, "new_test.k"): "test_new = lambda { nope }"}
		_, err = e.Test(t.Context(), req, nil)
		if failed, ok := errors.AsType[*engine.ProgramError](err); !ok || failed.Diagnostics[0].Pos.String() != "new_test.k:1:21" {
			t.Errorf("got %v, want a compile error", err)
		}
	})
	if after, _ := os.Stat(dir); !after.ModTime().Equal(before.ModTime()) {
		t.Error("a file was written beside the tests")
	}
	reading := document.Overlay{filepath.Join(dir, "main_test.k"): "import file\ntest_reads = lambda { file.read('../x') }"}
	got, err := open(t, engine.Config{Sandbox: &engine.Sandbox{}}).Test(t.Context(), engine.Request{Dir: dir, File: ".", Overlay: reading}, nil)
	if err != nil || len(got) != 1 || !strings.Contains(got[0].Failure.Error(), "--allow-read") {
		t.Errorf("a confined test gives %v, %v", got, err)
	}
}

func TestUnits(t *testing.T) {
	config := engine.Config{Functions: map[string]engine.Function{
		"host.n": func(context.Context, engine.Call) (*document.Node, error) { return document.NewInt(3), nil },
	}}
	for _, name := range []string{"asserts", "syntax"} {
		enginetest.RunUnits(t, open(t, config), "testdata/units/"+name+".txtar")
	}
	enginetest.RunUnits(t, open(t, engine.Config{Limits: engine.Limits{Timeout: 2 * time.Second}}), "testdata/units/limits.txtar")
}
