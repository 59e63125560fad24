package pkl_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/internal/engine/enginetest"

	"github.com/weft/weft/internal/document"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/engine"
)

type files = map[string]string

func put(t *testing.T, dir string, content files) string {
	t.Helper()
	for name, text := range content {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// expect compares a run's one document with JSON, or its error with what follows "! ".
func expect(t *testing.T, e engine.Engine, req engine.Request, want string) {
	t.Helper()
	docs, err := enginetest.Run(t.Context(), e, req)
	if part, fails := strings.CutPrefix(want, "! "); fails {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "weft:engine") {
			t.Errorf("got %v and error %v, want one with %q", docs, err, part)
		}
	} else if err != nil {
		t.Error(err)
	} else if diff := cmp.Diff("["+want+"]", string(document.AppendJSON(nil, document.NewArray(docs...)))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRunsShareNothing(t *testing.T) {
	dir := put(t, t.TempDir(), files{
		"main.pkl": `import "middle.pkl"
import* "parts/*.pkl" as parts
import "types.pkl"
a = (middle.box as types.Box).v
b = parts["parts/one.pkl"].v
c = import*("parts/**.pkl").keys
d = types.stage
e = middle.back`,
		"types.pkl":          "class Box { v: String }\nstage = read(\"prop:stage\")",
		"middle.pkl":         "import \"types.pkl\"\nimport \"reader.pkl\"\nbox = new types.Box { v = reader.v }\nback = import(\"main.pkl\").b",
		"reader.pkl":         `/* read("x") */ const v = #"\#(read("crossplane:request").text)"#`,
		"parts/one.pkl":      `v = read("weft:input/" + "n").text`,
		"parts/deep/two.pkl": "",
	})
	e := configured(t, engine.Config{Limits: engine.Limits{Workers: 2}})
	var group sync.WaitGroup
	for g := range 4 {
		group.Go(func() {
			for i := range 25 {
				n := g*100 + i
				expect(t, e, engine.Request{
					File: dir, Inputs: []engine.Input{engine.Const("n", document.NewInt(int64(n)))}, Arguments: []string{fmt.Sprint("stage=", i%2)},
					Resources: map[string]func() ([]byte, error){"crossplane:request": func() ([]byte, error) { return fmt.Append(nil, n), nil }},
				}, fmt.Sprintf(`{"a":"%d","b":"%[1]d","c":["parts/one.pkl","parts/deep/two.pkl"],"d":"%d","e":"%[1]d"}`, n, i%2))
			}
		})
	}
	group.Wait()
	if stats := e.Stats(); stats.Failed > 0 || stats.Started > 2 {
		t.Errorf("workers were not reused: %+v", stats)
	}
}

func TestProgramIsLoadedAgain(t *testing.T) {
	dir, e := put(t, t.TempDir(), files{"main.pkl": `a = read("weft:input/n").text`}), newEngine(t)
	for n := range 3 {
		inputs, want := []engine.Input{engine.Const("n", document.NewInt(int64(n)))}, fmt.Sprintf(`{"a":"%d"}`, n)
		expect(t, e, engine.Request{File: dir, Inputs: inputs}, want)
		expect(t, e, engine.Request{Text: `a = read("weft:input/n").text`, Inputs: inputs}, want)
	}
}

func TestEditsAreSeen(t *testing.T) {
	dir, e := put(t, t.TempDir(), files{"main.pkl": `a = import*("p/*.pkl").toMap().values.map((m) -> m.v)`}), newEngine(t)
	expect(t, e, engine.Request{File: dir}, `{"a":[]}`)
	expect(t, e, engine.Request{File: put(t, dir, files{"p/a.pkl": "v = 1"})}, `{"a":[1]}`)
	expect(t, e, engine.Request{File: put(t, dir, files{"p/a.pkl": "v = 2"})}, `{"a":[2]}`)
	expect(t, e, engine.Request{File: put(t, dir, files{"p/b.pkl": "v = 3"})}, `{"a":[2,3]}`)
}

func TestInline(t *testing.T) {
	e := configured(t, engine.Config{Functions: map[string]engine.Function{
		"t.echo": func(_ context.Context, c engine.Call) (*document.Node, error) {
			return document.NewArray(append(slices.Clone(c.Args.Items()), document.NewObject(c.Keywords.Fields()...))...), nil
		},
		"t.fail": func(context.Context, engine.Call) (*document.Node, error) { return nil, errors.New("no chart") },
	}})
	inputs := []engine.Input{{Name: "in", Fields: []engine.Input{
		engine.Const("v", document.NewObject(document.NewInt(1<<63-1).As("z"), document.NewNull().As("default"), document.NewString("\x00é").As("a"))),
		{Name: "unread", Build: func() *document.Node { t.Error("an input was built but not read"); return nil }},
	}}}
	for _, c := range [][2]string{
		{`a = new (import("pkl:json")).Parser {}`, "! prog.pkl:1:10: "},
		{"import \"pkl:json\"\na = new json.Parser { useMapping = true }.parse(read(\"weft:input/in/v\"))", `{"a":{"z":9223372036854775807,"default":null,"a":"\u0000é"}}`},
		{`a = read?("weft:input/none") ?? read?("prop:none") ?? read*("prop:k*")`, `{"a":{"prop:k":"v=1"}}`},
		{`a = read(#"weft:call/t.echo?{"args": [1.0, "a b#%"], "keywords": {"k": true}}"#).text`, `{"a":"[1.0,\"a b#%\",{\"k\":true}]"}`},
		{"a = 1\n  b = read?(\"weft:call/t.fail\")", "! prog.pkl:2:7: t.fail: no chart\n    2 |   b = read?(\"weft:call/t.fail\")\n      |       ^"},
		{`a: String(this == read("weft:call/t.echo").text, read*("prop:k*").length == 1, read?("weft:input/in/v") != null) = "[{}]"`, `{"a":"[{}]"}`},
		{`a = import("@none/a.pkl")`, "! prog.pkl:1:5: no dependency is named `none`"},
		{`import* "a" as read("b")`, "! prog.pkl:1:1: "},
		{"import \"@none/unused.pkl\"\na = 1", `{"a":1}`},
	} {
		expect(t, e, engine.Request{Text: c[0], Inputs: inputs, Arguments: []string{"k=v=1"}}, c[1])
	}
}

func TestTraces(t *testing.T) {
	const text = `class C { v = 1 }
a = trace(1 + 1)
b = "\(trace(1 + 1))"
c: C = trace(
  new {}
)
d = trace(trace(read("prop:k")))`
	const want = `pkl: TRACE: 1 + 1 = 2 (prog.pkl:2)
pkl: TRACE: 1 + 1 = 2 (prog.pkl:3)
pkl: TRACE: new {} = new C { v = 1 } (prog.pkl:4)
pkl: TRACE: read("prop:k") = "v" (prog.pkl:7)
pkl: TRACE: trace(read("prop:k")) = "v" (prog.pkl:7)
`
	e := newEngine(t)
	for range 2 {
		var log strings.Builder
		expect(t, e, engine.Request{Text: text, Arguments: []string{"k=v"}, Log: &log}, `{"a":2,"b":"2","c":{"v":1},"d":"v"}`)
		if diff := cmp.Diff(want, log.String()); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
	expect(t, e, engine.Request{Text: "a = trace(nope)"}, "! prog.pkl:1:11: Cannot find property `nope`.")
}

func TestWriteFiles(t *testing.T) {
	const file = `files { ["d/a.txt"] { text = "é" } }`
	e := newEngine(t)
	for text, want := range map[string]string{
		`output { files { ["a"] { text = "1" }; ["../b"] { text = "" } } }`: "! inside the output folder",

		"a = 1\noutput { " + file + " }":                                 "",
		"a = 1\noutput { renderer = new YamlRenderer {}; " + file + " }": "",
		`output { text = throw("use -m"); ` + file + " }":                "",
		"output = new ModuleOutput { " + file + " }":                     "",
		`output { value = Map("a", 1); ` + file + " }":                   `{"a":1}`,
		`output { text = "a: 1"; ` + file + " }":                         `{"a":1}`,
		"apiVersion = \"v1\"\nkind = \"K\"\noutput { " + file + " }":     `{"apiVersion":"v1","kind":"K"}`,
		`output { value = throw("no value"); ` + file + " }":             "! no value",
		`output { value = Map("a", throw("no field")); ` + file + " }":   "! no field",
	} {
		got, wantFiles := files{}, files{}
		expect(t, e, engine.Request{Text: text, WriteFiles: func(path string, data []byte) error { got[path] = string(data); return nil }}, want)
		if !strings.HasPrefix(want, "! ") {
			wantFiles["d/a.txt"] = "é"
		}
		if diff := cmp.Diff(wantFiles, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
	}
}

type hook func()

func (h hook) Write(p []byte) (int, error) { h(); return len(p), nil }

func TestHostSurvives(t *testing.T) {
	const loop = "a = IntSeq(trace(0), 9223372036854775806).fold(0, (n, i) -> n.xor(i))"
	for name, c := range map[string]struct {
		text   string
		limits engine.Limits
		want   error
	}{
		"Recursion": {text: "function f(n) = f(n + 1) + 1\na = f(0)"},
		"Loop":      {loop, engine.Limits{Timeout: time.Second}, engine.ErrTimeout},
		"Memory":    {`a = IntSeq(0, 2000).map((i) -> "\(i)".repeat(1000000)).length`, engine.Limits{Memory: 200 << 20}, engine.ErrMemory},
		"Killed":    {text: loop, want: engine.ErrCrashed},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "Memory" && runtime.GOOS != "linux" {
				t.Skip("memory is measured on Linux only")
			}
			e := configured(t, engine.Config{Limits: c.limits})
			_, err := e.Run(t.Context(), engine.Request{Text: c.text, Log: hook(func() {
				if p, err := os.FindProcess(e.Stats().PIDs[0]); err == nil && name == "Killed" {
					_ = p.Kill()
				}
			})})
			if _, ok := errors.AsType[*engine.ProgramError](err); !ok || c.want != nil && !errors.Is(err, c.want) {
				t.Errorf("got %v, want a program error with the cause %v", err, c.want)
			}
			expect(t, e, engine.Request{Text: "a = 1"}, `{"a":1}`)
		})
	}
}

func TestInspect(t *testing.T) {
	for text, want := range map[string]bool{`a = read("weft:input/x")`: true, `a = read("env:X")`: false, `a = read("prop:" + b)`: false} {
		if facts, err := newEngine(t).Inspect(t.Context(), engine.Request{Text: text}); err != nil || facts.Pure != want {
			t.Errorf("%s: got %+v, %v", text, facts, err)
		}
	}
}
