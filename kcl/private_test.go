package kcl_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/enginetest"
	"github.com/weft/weft/kcl"
)

func TestKeysOfInputsAreKept(t *testing.T) {
	const schema = "schema Unused:\n    _helpers = 1\n    name?: str = str(_helpers)\n"
	inputs := []engine.Input{engine.Const("in", enginetest.Parse(t, `{"name": "a", "_helpers": "kept"}`)[0])}
	inEachMode(t, engine.Config{}, func(t *testing.T, e *kcl.Engine) {
		for program, want := range map[string]string{
			`a = option("in")`:                      `{"a": {"name": "a", "_helpers": "kept"}}`,
			`a = [option("in"), Unused {}]`:         `{"a": [{"name": "a", "_helpers": "kept"}, {"name": "1"}]}`,
			`a = option("in") | {_helpers = "new"}`: `{"a": {"name": "a", "_helpers": "new"}}`,
			`a = [option("flag"), Unused {}]`:       `{"a": [{"_helpers": 1}, {"name": "1"}]}`,
		} {
			expect(t, e, engine.Request{Text: schema + program, Inputs: inputs, Arguments: []string{`flag={"_helpers": 1}`}}, want)
		}
	})
}

func TestFunctionsGetNoPrivateKeys(t *testing.T) {
	var calls []*document.Node
	config := engine.Config{Limits: engine.Limits{Workers: 1}, Functions: map[string]engine.Function{
		"host.echo": func(_ context.Context, call engine.Call) (*document.Node, error) {
			calls = append(calls, call.Args.Items()[0])
			return document.NewArray(call.Args.Items()[0], document.NewObject(document.NewString("answer").As("_id"))), nil
		},
	}}
	const program = "import kcl_plugin.host\n" +
		"a = host.echo({_id = 1, n = _id})\n" +
		"b = host.echo({_id = 2, inner = a[1], n = _id})\n" +
		"c = host.echo({n = 3})\n"
	inEachMode(t, config, func(t *testing.T, e *kcl.Engine) {
		calls = nil
		expect(t, e, engine.Request{Text: program}, `{"a": [{"n": 1}, {"_id": "answer"}],
			"b": [{"inner": {"_id": "answer"}, "n": 2}, {"_id": "answer"}], "c": [{"n": 3}, {"_id": "answer"}]}`)
		if diff := enginetest.Diff(enginetest.Parse(t, `{"n": 1} {"inner": {"_id": "answer"}, "n": 2} {"n": 3}`), calls); diff != "" {
			t.Errorf("each call must be made once (-want +got):\n%s", diff)
		}
	})
}

func TestACallWithAChecksumOfPrivateKeys(t *testing.T) {
	e := open(t, engine.Config{Functions: map[string]engine.Function{
		"host.echo": func(_ context.Context, call engine.Call) (*document.Node, error) { return call.Args.Items()[0], nil },
	}})
	const header = "import kcl_plugin.host\nimport crypto\nimport json\n_data = json.decode('{\"_n\": 1, \"m\": 1}')\n" +
		"_send = lambda v { host.echo({v = v, sum = crypto.md5(json.encode(_own))}).v }\n_own = {_n = 1, m = _n}\n"
	expect(t, e, engine.Request{Text: header + "a = _send(_own)"}, `{"a": {"m": 1}}`)
	expect(t, e, engine.Request{Text: header + "a = _send(_own)\nb = _send(_data)"}, "error: cannot tell this private key")
}

func TestKeysOfFilesAreKept(t *testing.T) {
	dir := write(t, t.TempDir(), map[string]string{
		"data.yaml": "_id: kept\n",
		"kcl.mod":   "",
		"lib/lib.k": "import file\nimport yaml\ndata = yaml.decode(file.read(file.modpath() + '/data.yaml'))\n",
		"main.k": "import file\nimport json\nimport lib\n_own = {_id = 1, n = _id}\n" +
			"file.append('log', 'once')\njson.dump_to_file(_own, 'dump')\na = [lib.data, _own]\n",
	})
	t.Chdir(dir)
	expect(t, open(t, engine.Config{}), engine.Request{File: "main.k"}, `{"a": [{"_id": "kept"}, {"n": 1}]}`)
	for name, want := range map[string]string{"log": "once", "dump": `{"_id": 1, "n": 1}`} {
		if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
		}
	}
}

func TestPlainPrivateKeysNeedOneRun(t *testing.T) {
	e := open(t, engine.Config{})
	expect(t, e, engine.Request{Text: "a = {_n = 1, name = \"n${_n}\", '_other' = 2}"}, `{"a": {"name": "n1", "_other": 2}}`)
	if started := e.Stats().Started; started != 1 {
		t.Errorf("%d workers were started, want 1", started)
	}
}
