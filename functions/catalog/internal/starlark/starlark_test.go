package starlark

import (
	"context"
	"errors"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog/internal/fncase"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/engine"
)

const item = `# Head.
kind: App
apiVersion: v1
metadata:
  name: web
spec:
  z: old # kept
  big: 9007199254740993
  huge: 123456789012345678901234567890
`

const odd = "kind: Odd\nspec: [.inf, .nan, 1.0, 1e3, 0x10, \"\\0\", 2001-01-01, !!binary /w==, ~]\n"

func script(lines ...string) string {
	return "{kind: StarlarkRun, metadata: {name: s}, params: {n: 3}, source: " + strconv.Quote(strings.Join(lines, "\n")) + "}"
}

func TestRun(t *testing.T) {
	const set = `ctx.resource_list["items"][0]["spec"]["z"] = `
	gives := func(want string, lines ...string) fncase.Case {
		return fncase.Case{Config: script(lines...), Items: item, Want: strings.Replace(item, "old", want, 1)}
	}
	fails := func(want string, lines ...string) fncase.Case {
		return fncase.Case{Config: script(lines...), Items: item, Err: want}
	}
	fncase.Run(t, Function{steps: 1_000_000}.Run, map[string]fncase.Case{
		"Params":    gives("3", set+`ctx.resource_list["functionConfig"]["params"]["n"]`),
		"Krmfn":     gives("new", `load("krmfn.star", "krmfn")`, `for r in ctx.resource_list["items"]:`, `  if krmfn.match_gvk(r, "v1", "App") and krmfn.match_name(r, "web") and not krmfn.match_namespace(r, "a"):`, `    r["spec"]["z"] = "new"`),
		"Recursion": gives("6", "def f(n): return n * f(n-1) if n else 1", set+"f(len(set([1, 1, 2, 3])))"),
		"JSON":      gives("9007199254740993", `load("encoding/json.star", "json")`, set+`json.decode(json.encode(ctx.resource_list["items"]))[0]["spec"]["big"]`),
		"YAML":      gives("true", `load("encoding/yaml.star", "yaml")`, set+`yaml.loads(yaml.dumps({"a": [True]}))["a"][0]`),
		"Starlib":   gives("YmI=", `load("encoding/base64.star", "base64")`, `load("re.star", "re")`, set+`base64.encode(re.sub("a", "b", "ab"))`),
		"NoEnv":     gives("0", set+"len(ctx.environment)"),
		"ConfigMap": {Config: fncase.ConfigMap(`source: 'ctx.resource_list["items"] = [{"kind": "New"}]'`), Want: "kind: New\n"},
		"Results":   {Config: script(`ctx.resource_list["results"].append({"message": "hm", "severity": "warning"})`), Results: []string{"warning: hm"}},
		"Fail":      fails("StarlarkRun s: source:2:7: fail: no", "def f():", `  fail("no")`, "f()"),
		"Syntax":    fails("source:2:", "a = 1", "b = = 2"),
		"Loop":      fails("more than 1000000 steps", "while True: pass"),
		"Deep":      fails("calls nest", "def f(): f()", "f()"),
		"Range":     fails("range: more than", "list(range(1 << 30))"),
		"Cycle":     fails("holds itself", set+"ctx.resource_list"),
		"NotData":   fails(`ctx.resource_list["items"][0]["spec"]["z"]: a builtin`, set+"len"),
		"Network":   fails("cannot load http.star", `load("http.star", "http")`),
		"Untouched": {Config: script("pass"), Items: odd, Want: odd},
		"Float":     gives("2.0", set+"4 / 2"),
		"HalfRune":  fails(`["z"]: the string is not UTF-8`, set+`"é"[:1]`),
		"Many":      fails("more than 2000000 new values", set+"[[0] * 2000] * 1001"),
		"NoSource":  fails("source must hold a script"),
	})
}

// A canceller ends a context when a script prints.
type canceller func()

func (c canceller) Write(p []byte) (int, error) {
	c()
	return len(p), nil
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	list := &krm.List{Config: yaml.MustParse(script("print(1)", "while True: pass")), Log: canceller(cancel)}
	if err := (Function{}).Run(ctx, list); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
}

func TestLimits(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("memory is limited only on Linux")
	}
	small := engine.Limits{Memory: 128 << 20}
	cases := map[string]struct {
		limits engine.Limits
		script string
		want   error
	}{
		"Grows":       {small, "a = []\nwhile True: a.append('x' * 1000000)", engine.ErrMemory},
		"OneBuiltin":  {small, "''.join(['x' * 1000000] * 1000)", engine.ErrMemory},
		"Garbage":     {small, "for i in range(300): a = 'x' * 1000000", nil},
		"LongBuiltin": {engine.Limits{Timeout: 200 * time.Millisecond}, "a = ()\nfor i in range(60): a = (a, a)\n{a: 1}", engine.ErrTimeout},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if err := (Function{Limits: c.limits}).Run(t.Context(), &krm.List{Config: yaml.MustParse(script(c.script))}); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
		})
	}
	if err := (Function{Limits: small}).Run(t.Context(), &krm.List{Config: yaml.MustParse(script("pass"))}); err != nil {
		t.Errorf("the next script: %v", err)
	}
}
