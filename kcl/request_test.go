package kcl_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/enginetest"
	"github.com/weft/weft/kcl"
)

func TestRequests(t *testing.T) {
	type request = engine.Request
	type settings = engine.KCLSettings
	dir := write(t, t.TempDir(), map[string]string{
		"plain/a.k": "a = 1", "plain/b.k": "[{b = a}]", "plain/a_test.k": "c = 1",
		"profile/kcl.mod": "[profile]\nentries = ['${KCL_MOD}/x.k']\narguments = ['n=2']", "profile/x.k": "x = option('n')", "profile/y.k": "y = 1",
		"yaml/kcl.mod": "[profile]\nentries = ['x.k']", "yaml/x.k": "x = 1", "yaml/y.k": "y = option('o')",
		"yaml/kcl.yaml": "kcl_cli_configs: {files: [y.k]}\nkcl_options: [{key: o, value: {b: 'yes', a: 1.0}}]",
		"entry/kcl.mod": "[dependencies]\nlib = {path = '../lib'}\n[profile]\nentries = ['${lib:KCL_MOD}/l.k', 'm.k']", "entry/m.k": "m = l",
		"lib/kcl.mod": "", "lib/l.k": "l = 5",
		"own/kcl.mod": "", "own/data.txt": "text", "own/p/p.k": "import file\nname = file.current()[-5:]",
		"own/main.k": "import file\nimport p\na = [file.read(file.modpath() + '/data.txt'), p.name]",
	})
	const data = `{"z": 9223372036854775807, "f": 1.0, "s": "yes", "n": null, "_k": {"_": []}, "i": "${x}", "e": {}, "big": 1e300}`
	config := engine.Config{
		Libraries: map[string]func(context.Context) (string, error){
			"carried": func(context.Context) (string, error) { return filepath.Join(dir, "lib"), nil },
		},
		Functions: map[string]engine.Function{
			"host.echo": func(_ context.Context, c engine.Call) (*document.Node, error) {
				return document.NewArray(append(slices.Clone(c.Args.Items()), document.NewObject(c.Keywords.Fields()...))...), nil
			},
			"host.fail": func(context.Context, engine.Call) (*document.Node, error) { return nil, errors.New("no such chart") },
		},
	}
	inputs := []engine.Input{engine.Const("v", enginetest.Parse(t, data)[0]), engine.Const("digits", document.NewString("12"))}
	cases := map[string]struct {
		req  request
		want string
	}{
		"Folder":        {request{File: dir + "/plain"}, `{"a": 1} {"b": 1}`},
		"Profile":       {request{File: dir + "/profile"}, `{"x": 2}`},
		"SettingsFile":  {request{File: dir + "/yaml"}, `{"y": {"b": "yes", "a": 1}}`},
		"ForeignEntry":  {request{File: dir + "/entry"}, `{"l": 5, "m": 5}`},
		"OwnFiles":      {request{File: dir + "/own"}, `{"a": ["text", "p/p.k"]}`},
		"ListOfOne":     {request{Text: "[{a = 1}]"}, `{"a": 1}`},
		"EmptyList":     {request{Text: "[]"}, ``},
		"InlineError":   {request{Text: "a = 1\nassert a > 1, 'small'"}, "error: prog.k:2|small"},
		"InlineSyntax":  {request{Text: "a = 1\nb: int = 'x'"}, "error: prog.k:2|b: int = 'x'"},
		"Inputs":        {request{Text: "v = option('v')\nd = option('digits')", Inputs: inputs, Arguments: []string{"v=1"}}, `{"v": ` + data + `, "d": "12"}`},
		"Arguments":     {request{Text: "a = [option('n'), option('s')]", Arguments: []string{"n=1", "s=a=b"}}, `{"a": [1, "a=b"]}`},
		"BadArgument":   {request{Text: "a = 1", Arguments: []string{"n"}}, "error: NAME=VALUE"},
		"Overrides":     {request{Text: "a = {b = 1}", KCL: settings{Overrides: []string{"a.b=2"}}}, `{"a": {"b": 2}}`},
		"Selector":      {request{Text: "a = {b = {c = 1}}", KCL: settings{PathSelectors: []string{"a.b"}}}, `{"c": 1}`},
		"Flags":         {request{Text: "b = 1\nn = None\n_a = 2", KCL: settings{SortKeys: true, DisableNone: true, ShowHidden: true}}, `{"_a": 2, "b": 1}`},
		"Library":       {request{Text: "import carried\na = carried.l"}, `{"a": 5}`},
		"Plugin":        {request{Text: "import kcl_plugin.host\na = host.echo(option('v'), k=1)", Inputs: inputs}, `{"a": [` + data + `, {"k": 1}]}`},
		"PluginError":   {request{Text: "import kcl_plugin.host\n\na = host.fail()"}, "error: prog.k:3|no such chart"},
		"PluginUnknown": {request{Text: "import kcl_plugin.host\na = host.other()"}, "error: prog.k:2|no function kcl_plugin.host.other"},
	}
	inEachMode(t, config, func(t *testing.T, e *kcl.Engine) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) { expect(t, e, c.req, c.want) })
		}
		var texts []*document.Node
		for _, s := range enginetest.Strings(1000) {
			texts = append(texts, document.NewObject(document.NewString(s).As(s)))
		}
		got, err := enginetest.Run(t.Context(), e, request{Text: "(option('v'))", Inputs: []engine.Input{engine.Const("v", document.NewArray(texts...))}})
		if diff := enginetest.Diff(texts, got); err != nil || diff != "" {
			t.Errorf("%v (-want +got):\n%.2000s", err, diff)
		}
	})
}

func TestUnreadInputsAreNotBuilt(t *testing.T) {
	unread := engine.Input{Name: "unread", Build: func() *document.Node { t.Error("it was built"); return document.NewNull() }}
	inputs := []engine.Input{unread, {Name: "params", Fields: []engine.Input{unread, engine.Const("n", document.NewInt(1))}}}
	expect(t, open(t, engine.Config{}), engine.Request{Text: `a = option("params").n`, Inputs: inputs}, `{"a": 1}`)
}

func TestEditsAreSeen(t *testing.T) {
	inEachMode(t, engine.Config{}, func(t *testing.T, e *kcl.Engine) {
		req := engine.Request{File: write(t, t.TempDir(), map[string]string{"main.k": "import p\na = p.n"})}
		digests := map[string]bool{}
		for _, n := range []string{"1", "2"} {
			write(t, req.File, map[string]string{"p/p.k": "n = " + n})
			expect(t, e, req, `{"a": `+n+`}`)
			facts, err := e.Inspect(t.Context(), req)
			if err != nil || digests[facts.Digest] {
				t.Errorf("got %v, %v, want a new digest", facts, err)
			}
			digests[facts.Digest] = true
		}
	})
}

func TestOverridesLeaveTheSourceAlone(t *testing.T) {
	e, file := open(t, engine.Config{}), enginetest.Write(t, "main.k", "a = {b = 1}")
	expect(t, e, engine.Request{File: file, KCL: engine.KCLSettings{Overrides: []string{"a.b=2"}}}, `{"a": {"b": 2}}`)
	expect(t, e, engine.Request{File: file}, `{"a": {"b": 1}}`)
}

func TestPurity(t *testing.T) {
	e := open(t, engine.Config{})
	for text, want := range map[string]bool{"a = 1": true, "import datetime\na = datetime.now()": false} {
		if facts, err := e.Inspect(t.Context(), engine.Request{Text: text}); err != nil || facts.Pure != want {
			t.Errorf("%q: got %v, %v", text, facts, err)
		}
	}
	if started := e.Stats().Started; started != 0 {
		t.Errorf("%d workers were started", started)
	}
}
