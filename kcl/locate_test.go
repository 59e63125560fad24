package kcl_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/enginetest"
	"github.com/weft/weft/kcl"
)

// A comment such as #= 0/a/b WORD says that the value at that route is set where WORD is on
// its line. With #~ the value is only within what is set there.
// A route that begins with @N is in the arguments of that call.
var expectation = regexp.MustCompile(`#([=~]) (\S+) ?(\S*)`)

var located = map[string]string{
	"Literals": `
# replicas = 0
_other = {replicas = 0, text = "replicas = 0"}
a = {                                   #= 0/a a
    "é" = 1, replicas = 0               #= 0/a/replicas replicas
    "app.io/name": "x"                  #= 0/a/app.io|name "app
    $type = None                        #= 0/a/type $type
    empty = {}                          #= 0/a/empty empty
    one = 1 two = 2                     #= 0/a/two two
    inner = {                           #= 0/a/inner inner
        replicas = 1 - 1                #= 0/a/inner/replicas replicas
    }
}
n: int = 1 + 1                          #= 0/n n:`,
	"DottedKeys": `
_make = lambda spec {{
    spec.min = spec.min                 #= 0/a/spec spec.min #= 0/a/spec/min spec.min
    spec.deep.max = spec.min + 1        #= 0/a/spec/deep/max spec.deep #= 0/a/spec/deep spec.deep
}}
a = _make({min = 1})`,
	"GeneratedTypes": `
import shapes as s
_unused = {kind = "Box"}
a = s.Box {                             #= 0/a/kind s.Box #= 0/a a
    meta.id = "a"                       #= 0/a/meta/id meta
    meta.tags = {team = "x"}            #= 0/a/meta/tags/team team
    "max-age" = 3                       #= 0/a/max-age "max
    parts = [
        {id = "a"}                      #= 0/a/parts/0 {id
        {id = "b", weight = 2}          #= 0/a/parts/1/weight weight
    ]
    byName.x.id = "c"                   #= 0/a/byName/x/id byName
    counted = {one = 1, two = 2}        #= 0/a/counted/two two
}
b = s.make({size = 2})                  #= 0/b/size size #= 0/b/kind {size`,
	"Lambdas": `
import lib
a = [lib.make(1), lib.make(2)]
-- lib/app.k --
import shapes as s
make = lambda n: int -> s.Box {
    box = s.Box {                       #= 0/a/0 s.Box #= 0/a/1/kind s.Box
        size = n                        #= 0/a/0/size size
        lid.color = "red"               #= 0/a/1/lid/color lid
    }
    if n > 1: box.size = n * 2          #= 0/a/1/size box.size
    box
}`,
	"Schemas": `
schema Base:
    """A parent."""
    name: str = "web"                   #= 0/a/name name
    replicas: int = 1                   #= 0/b/replicas replicas
    "max-age"?: int = 5                 #= 0/a/max-age "max
    check:
        len(name) > 1
schema PortMixin:
    port = 80                           #= 0/a/port port
schema App(Base):
    mixin [PortMixin]
    labels: {str:str} = {app = name}    #= 0/a/labels/app app
    if replicas > 1:
        mode = "many"                   #= 0/a/mode mode
    else:
        mode = "one"                    #= 0/b/mode mode
    assert len(labels) == 1
schema Counts:
    [str]: int
a = App {replicas = 2}                  #= 0/a/replicas replicas
b: App {name = "db"}                    #= 0/b/name name #= 0/b b:
c = Counts {x = 1}                      #= 0/c/x x`,
	"Comprehensions": `
_labels = {
    team = "a"                          #= 0/kept/team team
    tier = "b"
}
_ports = {http = {n = 80}}
list = [{
    name = k                            #= 0/list/1/name name
    value = v.upper()                   #= 0/list/0/value value
} for k, v in _labels]
kept = {k: v for k, v in _labels if k != "tier"}
made = {"x-${k}": v + "!" for k, v in _labels}    #= 0/made/x-team "x-
fixed = {
    k = 1                               #= 0/fixed/team k
    for k in _labels
}
ports = {k: v.n for k, v in _ports}     #= 0/ports/http k:
each = [{k = 1} for k in ["z"]]         #= 0/each/0/z k
text = {"a${1}" = 2}                    #= 0/text/a1 "a
size = len(_labels)                     #= 0/size size`,
	"Conditions": `
a = {
    if 1 > 2: n = 1
    elif 1 > 3: n = 1
    else: n = 1                         #= 0/a/n n
    if True:
        first = 1                       #= 0/a/first first
        deep.second = 2                 #= 0/a/deep/second deep
    else:
        first = 1
    m = 1 if False \
        else 2
}
if True: b = 1                          #= 0/b b
_c = {n = 1}
if False:
    _c.n = 1
else:
    _c.n = 1                            #= 0/c/n _c
c = _c`,
	"Unions": `
import json
import vendored.s
_patch = {
    same = 1                            #= 0/a/same same #= 0/b/same same
    spec.n = 2                          #= 0/a/spec/n spec
    other = {z = 1}                     #= 0/a/other other
}
_base = {
    same = 1                            #= 0/c/same same
    kept = 1                            #= 0/a/kept kept #= 0/d/kept kept
    spec = {n = 1}                      #= 0/a/spec spec
    other = {y = 1}
}
a = _base | _patch
b = {**_base, **_patch}
c = _patch | _base
d = _base | {k = v for k, v in json.decode('{"same": 5}')}    #= 0/d/same k
e = _base | s.take(json.decode('{"same": 5}'))    #~ 0/e/same e
-- vendored/s.k --
take = lambda given { {k = v for k, v in given} }`,
	"Assignments": `
import shapes as s
_a = s.Box {lid = {width = 1}, parts = [{id = "a"}]}
_a.lid.width = 1                        #= 0/a/lid/width _a
_a.parts[0].id = "b"                    #= 0/a/parts/0/id _a
_b = {n = 1, "a.b" = 1}
_b["a.b"] = 2                           #= 0/b/a.b _b
_b.n += 1                               #= 0/b/n _b
a = _a
b = _b`,
	"Items": `
_common = [
    "-v"                                #= 0/a/joined/0 "-v" #= 0/a/named/0 "-v"
]
_a = {
    plain = [1,
        2]                              #= 0/a/plain/1 2
    joined = _common + option("more") + [    #~ 0/a/joined/1 joined
        "-z"                            #= 0/a/joined/2 "-z"
    ]
    named = _common
    each = [i * 2 for i in [1, 2]]      #= 0/a/each/1 i
    some = [1, if True: 2]              #= 0/a/some/0 1 #~ 0/a/some/1 some
    grown = [1]                         #= 0/a/grown/0 1
}
a = _a | {grown += [7]}                 #= 0/a/grown/1 7`,
	"Expressions": `
import yaml
n = 1
[
    {a = 1}                             #= 1 {a
    {a = 1}                             #= 2/a a
]
_d = yaml.decode("a: 1")
_d                                      #~ 3/a _d`,
	"Stream": `
import manifests
import yaml
_first = {a = {b = 1}}                  #= 0/a/b b #= 0 {a
manifests.yaml_stream([_first, yaml.decode("a: 1")])    #~ 1/a manifests`,
	"Data": `
import yaml
_decoy = {replicas = 0}
a = {
    spec = yaml.decode("replicas: 0")   #~ 0/a/spec/replicas spec #~ 0/a/spec spec
    given = option("in")                #~ 0/a/given/replicas given
    picked = option("in").replicas      #= 0/a/picked picked
}`,
	"Encoded": `
import crypto
import yaml
_config = {level = "info"}              #= 0/config/level level
config = _config
a = {sum = crypto.md5(yaml.encode(_config, sort_keys=True))}    #= 0/a/sum sum`,
	"Changed": `
_d = {n = 1}
a = {                                   #~ 0/a/n {
    if "weft" in "${_d}":
        n = 2
    else:
        n = 1
}`,
	"Failing": `
_d = {n = 1}
a = {n = int("x" if "weft" in "${_d}" else "1")}    #~ 0/a/n a`,
	"Syntax": `
schema Old:
    @deprecated(strict=False)
    legacy?: int = 1                    #= 0/old/legacy legacy
    check:
        all i in [legacy] { i > 0 }
old = Old {}
_dotted = {a.s.b = 1, a.c = 2}          #= 0/dotted/a/c a.c
dotted = _dotted
read = _dotted.a.s.b                    #= 0/read read
_f = lambda x: {str:int} = {}, y = 1 { y }
_l = {"0" = 1, l = [1], n = 1}          #= 0/l/n n
_l.l[0] = _f()
l = _l`,
	"Private": `
a = {_n = 1, m = _n, "_kept" = 2}       #= 0/a/m m #= 0/a/_kept "_kept`,
	"Calls": `
import knit.echo
import kcl_plugin.host
_given = {
    name = "x"                          #= @0/args/0/name name #= @1/args/0/name name
}
a = echo.echo(_given)                   #= @0 echo #~ 0/a/name a
_again = lambda {
    [echo.echo(_given)]                 #= @1 echo
}
b = _again()
c = host.echo(1, flag={on = True})      #= @2 host #~ @2/args/0 host #= @2/keywords/flag/on on
d = {n = host.echo(2)}                  #= @3 host #= 0/d/n n
e = echo.echo(                          #= @5 echo
    echo.echo({name = "y"})             #= @4 echo #= @4/args/0/name name
)
-- knit/echo.k --
import kcl_plugin.host
echo = lambda v {
    host.echo(v)
}`,
}

func echoing(calls *int) engine.Config {
	return engine.Config{Functions: map[string]engine.Function{
		"host.echo": func(_ context.Context, call engine.Call) (*document.Node, error) {
			*calls++
			return call.Args.Items()[0], nil
		},
		"host.refuse": func(context.Context, engine.Call) (*document.Node, error) {
			return nil, &engine.ArgumentError{Route: routeOf("args/0/patches/1/path"), Err: errors.New("no such path")}
		},
	}}
}

// routeOf reads steps with / between them. In a key, | stands for a slash.
func routeOf(path string) (route document.Route) {
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		if index, err := strconv.Atoi(step); err == nil {
			route = route.Item(index)
		} else {
			route = route.Field(strings.ReplaceAll(step, "|", "/"))
		}
	}
	return route
}

// checkPlaces asks for all that the comments of the files expect: at once and, if alone is set, for each by itself.
func checkPlaces(t *testing.T, out *engine.Output, files map[string]string, alone bool) {
	t.Helper()
	var (
		paths []string
		spots []engine.Spot
		want  []engine.Origin
	)
	for name, text := range files {
		for n, line := range strings.Split(text, "\n") {
			for _, m := range expectation.FindAllStringSubmatch(line, -1) {
				spot := engine.Spot{Route: routeOf(strings.TrimPrefix(m[2], "@"))}
				if m[2][0] == '@' {
					spot = engine.Spot{Call: out.Calls[spot.Route[0].Index], Route: spot.Route[1:]}
				}
				word := regexp.MustCompile(`(^|\W)(` + regexp.QuoteMeta(m[3]) + `)`).FindStringSubmatchIndex(line)
				origin := engine.Origin{Pos: diag.Position{File: filepath.FromSlash(name), Line: n + 1, Column: 1 + utf8.RuneCountInString(line[:word[4]])}, Exact: m[1] == "="}
				paths, spots, want = append(paths, m[2]), append(spots, spot), append(want, origin)
			}
		}
	}
	for i, got := range out.Locate(t.Context(), spots) {
		if got != want[i] {
			t.Errorf("%s is at %v, want %v", paths[i], got, want[i])
		} else if alone {
			if got = out.Locate(t.Context(), spots[i:i+1])[0]; got != want[i] {
				t.Errorf("%s alone is at %v, want %v", paths[i], got, want[i])
			}
		}
	}
}

func TestLocate(t *testing.T) {
	calls := 0
	inputs := []engine.Input{engine.Const("in", enginetest.Parse(t, `{"replicas": 0}`)[0])}
	inEachMode(t, echoing(&calls), func(t *testing.T, e *kcl.Engine) {
		for name, program := range located {
			t.Run(name, func(t *testing.T) {
				project(t)
				parts := strings.Split("main.k --\n"+program, "\n-- ")
				files := map[string]string{}
				for _, part := range parts {
					file, text, _ := strings.Cut(part, " --\n")
					files[file] = text
				}
				write(t, ".", files)
				out, err := e.Run(t.Context(), engine.Request{File: "main.k", Inputs: inputs, Arguments: []string{`more=["-m"]`}})
				if err != nil {
					t.Fatal(err)
				}
				calls = 0
				checkPlaces(t, out, files, strings.HasPrefix(t.Name(), "TestLocate/Linked"))
				if calls > 0 {
					t.Errorf("locating has called the host %d times", calls)
				}
			})
		}
	})
}

func TestLocateInline(t *testing.T) {
	const program = "_b = {z = None, n = 1}\na = _b | {n = 1, y = 2} #= 0/a/n n\n"
	inEachMode(t, engine.Config{}, func(t *testing.T, e *kcl.Engine) {
		for _, settings := range []engine.KCLSettings{{}, {SortKeys: true, DisableNone: true}, {ShowHidden: true}} {
			for _, text := range []string{program, "\"\"\"A docstring.\"\"\"\n" + program, strings.ReplaceAll(program, "\n", "\r\n")} {
				out, err := e.Run(t.Context(), engine.Request{Text: text, KCL: settings})
				if err != nil {
					t.Fatal(err)
				}
				checkPlaces(t, out, map[string]string{"prog.k": text}, false)
			}
		}
	})
}

func TestLocateRepeatsNoEffect(t *testing.T) {
	files := map[string]string{"main.k": "import file\nimport json\nprint('hello')\nfile.append('log', 'once')\n" +
		"a = {n = file.read('data')} #= 0/a/n n\njson.dump_to_file(a, 'dump')\n"}
	t.Chdir(write(t, write(t, t.TempDir(), files), map[string]string{"data": "1"}))
	var log bytes.Buffer
	e := open(t, engine.Config{})
	out, err := e.Run(t.Context(), engine.Request{File: "main.k", Log: &log})
	if err != nil {
		t.Fatal(err)
	}
	// The engine drops its plan for a program that has changed.
	write(t, ".", map[string]string{"main.k": "b = 2", "dump": "gone"})
	expect(t, e, engine.Request{File: "main.k"}, `{"b": 2}`)
	checkPlaces(t, out, files, false)
	for name, want := range map[string]string{"log": "once", "dump": "gone"} {
		if got, _ := os.ReadFile(name); string(got) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if got := out.Locate(cancelled, []engine.Spot{{Route: routeOf("0/a/n")}, {Route: routeOf("7/b")}}); got[0] != got[1] || got[0].Pos.Line > 0 {
		t.Errorf("without a run, the values are at %v", got)
	}
	if log.String() != "hello\n" {
		t.Errorf("the log is %q", &log)
	}
}

func TestCallsHaveTheirAnswers(t *testing.T) {
	answer := enginetest.Parse(t, `{"_id": "data"}`)[0]
	e := open(t, engine.Config{Functions: map[string]engine.Function{
		"host.get": func(context.Context, engine.Call) (*document.Node, error) { return answer, nil },
	}})
	// The second call needs the twin, which then makes the third before the program does.
	out, err := e.Run(t.Context(), engine.Request{Text: "import kcl_plugin.host\na = host.get(1)\nb = host.get({_id = 2, n = _id})\nc = host.get(n=3)\n"})
	if err != nil {
		t.Fatal(err)
	}
	var got []*document.Node
	for _, call := range out.Calls {
		if got = append(got, call.Arguments()); call.Function != "host.get" || call.Answer != answer {
			t.Errorf("%s is answered by %v", call.Function, call.Answer)
		}
	}
	want := enginetest.Parse(t, `{"args": [1], "keywords": {}} {"args": [{"n": 2}], "keywords": {}} {"args": [], "keywords": {"n": 3}}`)
	if diff := enginetest.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFailuresSayWhereValuesWereSet(t *testing.T) {
	const lib = "import shapes as s\nmake = lambda env {\n    s.Box {size = env.size}\n}\n"
	cases := map[string]struct{ main, want string }{
		"Argument": {"import kcl_plugin.host\n_p = [{path = 'a'},\n{path = 'a'}]\na = host.refuse({patches = _p})", "main.k:3:2"},
		"Field":    {"import lib\n# size = 0\n_envs = [{size = 1},\n{size = 1 - 1}, {size = 0}]\na = [lib.make(e) for e in _envs]", "main.k:4:2"},
		"Decoded":  {"import lib\nimport yaml\na = [{size = 0}, lib.make(yaml.decode('size: 0'))]", ""},
	}
	project(t)
	inEachMode(t, echoing(new(int)), func(t *testing.T, e *kcl.Engine) {
		for name, c := range cases {
			write(t, ".", map[string]string{"main.k": c.main, "lib/app.k": lib})
			_, err := e.Run(t.Context(), engine.Request{File: "main.k"})
			got := ""
			for _, related := range diag.Of(err)[0].Related {
				if related.Message == "set at" {
					got += related.Pos.String()
				}
			}
			if got != c.want {
				t.Errorf("%s is set at %q, want %q:\n%v", name, got, c.want, err)
			}
		}
	})
}

// TestLocateAtRandom asks for every value of the programs that the link step is tested with.
func TestLocateAtRandom(t *testing.T) {
	project(t)
	e, inputs := open(t, engine.Config{}), []engine.Input{engine.Const("p", enginetest.Parse(t, data)[0])}
	all, placed := 0, 0
	for seed := *firstSeed; seed < *firstSeed+*programs/2; seed++ {
		text := expand(rand.New(rand.NewPCG(uint64(seed), 1)), "«program»")
		out, err := e.Run(t.Context(), engine.Request{File: filepath.Join(write(t, ".", map[string]string{"main.k": text}), "main.k"), Inputs: inputs})
		if err != nil {
			continue
		}
		var spots []engine.Spot
		document.Rooted(document.NewArray(out.Documents...)).Any(func(n *document.Node) bool {
			if n.Key() != "" {
				spots = append(spots, engine.Spot{Route: n.Route()})
			}
			return false
		})
		for i, at := range out.Locate(t.Context(), spots) {
			key := spots[i].Route[len(spots[i].Route)-1].Key
			if all++; at.Pos.File != "main.k" {
				continue
			}
			placed++
			// An entry begins with its key, with a longer target, or with the k of a comprehension. The types supply kind and side.
			entry := string([]rune(strings.Split(text, "\n")[at.Pos.Line-1])[at.Pos.Column-1:])
			if at.Exact && key != "kind" && key != "side" && !regexp.MustCompile(`^(k:|'x':|[\w.$"]*\b`+key+`\b)`).MatchString(entry) {
				t.Errorf("seed %d: %s is at %q:\n%s", seed, spots[i].Route, entry, text)
			}
		}
	}
	if t.Logf("%d of %d values have a place", placed, all); placed < all*9/10 {
		t.Error("too few have")
	}
}
