package kcl_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/internal/document"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/enginetest"
	"github.com/weft/weft/kcl"
)

var (
	programs  = flag.Int("programs", 100, "how many programs TestLinkingChangesNothing makes")
	firstSeed = flag.Int("seed", 0, "the seed of its first program")
)

// data sets attributes that a program may never name.
const data = `{"a": {"size": 3}, "b": {"meta": {"id": "x"}}, "c": {"size": -1}, "d": {"meta": {"zone": "bad"}},
	"e": {"lid": {}}, "f": {"lid": null}, "g": {"parts": []}, "h": {"free": {"x": 1}, "aged": 1}, "i": {},
	"j": {"meta": {"id": "X"}}, "k": "size", "l": "lid", "m": {"id": "a", "size": 1}, "n": {"width": 1}, "o": {"old": null},
	"q": {"either": {"id": "a"}}, "r": {"lid": {"color": "red"}, "meta": {"zone": "z"}}}`

// grammar has the ways to use the types of testdata/shapes.k. «name» stands for one of a rule's texts.
var grammar = map[string][]string{
	"program": {"«import»\n«noise»\n_b = «box»\n«use»\n«noise»\n", "«import»\n_b = «box»\n«noise»\n«use»\n"},
	"import":  {"import json\nimport yaml\nimport shapes as s", "import yaml\nimport json\nimport shapes.shapes as s"},
	"noise": {
		"", "", "# import lid, \"size", `_n = 'it\'s # ${1} \${lid}'`, "_n = r'''\nschema Box:\n  \\'''' + \\\n  'é'",
		"_n = [\n  1, # ]\n]", `"""A string on its own."""`,
	},
	"data":  {`option("p").«which»`, `option("p")["«which»"]`, `(option("p")?.«which» or {})`},
	"which": {"a", "b", "c", "d", "e", "f", "g", "h", "i", "i", "i", "i", "j", "o", "q", "r"},
	"entry": {
		"", "", "size = 2", "size = «number»", `meta.id = "a"`, `meta.tags = {a = "b"}`, "meta = s.Meta {}", "meta = {}", `$type = "t"`, `"max-age" = 1`,
		`lid.color = "red"`, "lid: s.Lid {}", `lid = option("p").n`, `parts = [{id = "a"}, s.Part {id = "b", weight = «number»}]`, `byName.x = {id = "a"}`,
		`either = option("p").m`, `either = {id = "a"}`, `many = [option("p").m]`, "counted = {one = 1}", "free = s.Lid {}", "aged = 1", "**«data»", "if True: size = 1",
		"lid = s.Lid {width = 9}\nlid: option('p').r.lid", "meta = s.Meta {tags = {}}\n**«data»",
	},
	"number": {"1", "2", "3", "4", "5", "-1"},
	"new":    {"s.Box {\n    «entry»\n}", "s.Box {\n    «entry»\n    «entry»\n}", "s.Box {}"},
	"box": {
		"«new»", "«new»", "«new»", "«new»", "s.make({\n«entry»\n})", "«new» | {\n«entry»\n}", "«new» | «data»", "«new» | «new»",
		"[«new» for _ in range(2)][1]", "«new» if option('p').i else «new»", "(lambda -> s.Box {\n    {size = 1}\n})()", "{x: «new», x: «data»}.x",
		"{x = «new», **{x: «data»}}.x", "{x: «data», x: «new»}.x", "{'x': y for y in [«new», «data»]}.x",
	},
	"value": {"_b", "_b", "_b", "_b?.meta", "_b?.lid", "_b?.parts?[0]", "_b?.either", "_b?.free", "[_b][0]", "{x = _b}['x']", "(_b)", "«new»", "_b[option('p').k]", "_b?[option('p').l]", "s.same(_b)"},
	"see": {
		"«value»", "«value»", "[«value»] + [«value»]", "typeof(«value»)", "typeof(«value», full_name=True)", "str(«value»)", `"${_b} ${_b?.meta: #json}"`, `"{}".format(«value»)`,
		"json.encode(«value»)", "yaml.encode(«value», ignore_none=True)", "len(s.keys(«value» or {}))", "bool(«value»)", "1 if «value» else 2", "«value» or 1", "«value» and 1", "not «value»",
		"«value» == «value»", "_b == {kind = 'Box'}", "option('p').k in _b", "[k for k in «value» or {}]", "{k: v for k, v in «value» or {}}", "{k: 1 for k, v in _b if v == Undefined}",
		"s.keys(_b)", "{**_b}", "{**_b, **«data»}", "s.Box {**_b}", "_b | «data»", "«data» | _b", "{x = _b} | {x: «data»}", "all k in _b { k != option('p').k }", "map k, v in _b { k }",
		"filter k, v in {**_b} { v }", "(lambda x { [k for k in x] })(_b)", "(lambda x: s.Box -> s.Alias { x | {size = 7} })(_b)", "(lambda x: s.Left | s.Right { typeof(x) })(option('p').m)",
		"(lambda -> s.Side { option('p').m })()", "len(s.Box.instances(full_pkg=True))", "[*[_b]]", "_b?.meta?[option('p').k]", "len(s.same(_b))", "isunique([_b, «new»])", "dict({**_b})",
		"[1 for x in [_b?.meta] if x]", "{x = «value»}?.x?.kind", "(_b as s.Box).kind",
	},
	"use": {
		"a = «see»", "a = «see»", "a = «see»", "a = «see»", "a = «see»\nb = «see»", "[{a = «see»}]", "print(«see»)", "assert «see», 'no'",
		"a: s.Alias = «data»", "a: s.Side = option('p').m", "a: [s.Left] | int = [option('p').m]", "a: {str:any} = s.same(_b)", "a: any = _b",
		"_b.size = «number»\na = «see»", "_b[option('p').k] = «number»\na = «see»", "_b[option('p').l] = {}\na = «see»", "_b |= «data»\na = «see»",
		"_a: any = None\nif _b?.meta:\n    _a = «see»\na = _a", "a: s.Box {size = 1}\na: s.Box {**«data»}",
		"schema Child(s.Box):\n    more: int = 1\n_b = Child {**«data»}\na = _b\nb = [k for k in _b]",
		"schema Open(s.Box):\n    [...str]: any\na = Open {**«data»}",
		"schema Wide(s.Meta):\n    [...str]: any\na = s.Box {meta = Wide {**(«data»?.meta or {})}}",
		"mixin SizedMixin:\n    twice = (size or 1) * 2\nschema Mixed(s.Box):\n    mixin [SizedMixin]\na = Mixed {\n«entry»\n}",
		"schema App:\n    box: s.Box = _b\n    n: int = len(s.keys(box))\na = App {box: «data»}",
		"schema App:\n    box: s.Box\n    check:\n        len(s.keys(box)) > 5\na = App {box = «data»}",
		"schema App:\n    box: s.Box = _b\na = App {box: «data»}", "schema App:\n    box: any = _b\na = App {box: «data»}",
		"schema App:\n    inner: {str:any} = {box = _b}\na = App {inner: {box: «data»}}", "schema App:\n    box: any = «data»\na = App {box: _b}",
		"schema App:\n    box: any\na: App {box = _b}\na: App {box: «data»}", "schema App:\n    box: any\na = App {box = _b} | {box: «data»}",
		"_d = {x = _b}\n_d.x = «data»\na = _d", "_d = {x = _b}\n_d |= {x: «data»}\na = _d", "_b\n«data»",
		"_f = lambda x {\n    y = x\n    z = [y]\n    str(z)\n}\na = _f(«value»)",
	},
}

// regressions are programs that once differed. Each unites an instance with data, which the runtime does not check.
var regressions = map[string]string{
	"TwoEntries":  "import shapes as s\na = {x: s.Box {free = 1}, x: option('p').a}",
	"Default":     "import shapes as s\nschema App:\n    box: any = {}\na = App {box: s.Box {}}",
	"Unification": "import shapes as s\nschema App:\n    box: any\na: App {box = s.Box {free = 1}}\na: App {box: option('p').a}",
	"ParentCheck": "import shapes as s\na = s.Box {meta = s.Meta {}, **option('p').d}",
	"Expressions": "import shapes as s\ns.Box {free = 1}\noption('p').a",
}

var (
	nonterminal = regexp.MustCompile(`«(\w+)»`)
	// suggestion is picked among the names in scope, which the link step has cut.
	suggestion = regexp.MustCompile(`, did you mean .*`)
)

func expand(random *rand.Rand, text string) string {
	return nonterminal.ReplaceAllStringFunc(text, func(name string) string {
		texts := grammar[strings.Trim(name, "«»")]
		return expand(random, texts[random.IntN(len(texts))])
	})
}

func TestLinkingChangesNothing(t *testing.T) {
	shapes, err := os.ReadFile(filepath.Join("testdata", "shapes.k"))
	if err != nil {
		t.Fatal(err)
	}
	req := engine.Request{
		Dependencies: fmt.Sprintf("shapes = { path = %q }", write(t, t.TempDir(), map[string]string{"kcl.mod": "", "shapes.k": string(shapes)})),
		Inputs:       []engine.Input{engine.Const("p", enginetest.Parse(t, data)[0])},
	}
	linked, unlinked := open(t, engine.Config{}), open(t, engine.Config{}, kcl.WithoutLinking())
	outcome := func(e *kcl.Engine) (text string, failed bool) {
		var log strings.Builder
		req.Log = &log
		docs, err := enginetest.Run(t.Context(), e, req)
		return suggestion.ReplaceAllString(fmt.Sprintf("%s%s\n%v", &log, document.AppendJSON(nil, document.NewArray(docs...)), err), ""), err != nil
	}
	texts := maps.Clone(regressions)
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		texts[fmt.Sprint("seed ", seed)] = expand(rand.New(rand.NewPCG(uint64(seed), 1)), "«program»")
	}
	failures := 0
	for name, text := range texts {
		req.Text = text
		want, failed := outcome(unlinked)
		if got, _ := outcome(linked); got != want {
			t.Errorf("%s (-unlinked +linked):\n%s\n%s", name, cmp.Diff(want, got), req.Text)
		}
		if failed {
			failures++
		}
	}
	t.Logf("%d of %d programs fail", failures, len(texts))
	if failures > len(texts)*2/3 {
		t.Error("too few programs run to the end")
	}
}
