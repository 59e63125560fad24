package krm_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/internal/testenv"
)

// generates runs a config with no items on new engines. It compares the one item
// that comes out with want, or the error with what follows "! ".
func generates(t *testing.T, box engine.Sandbox, kind, spec, want string) {
	t.Helper()
	e := engines.New(engines.Options{Config: engine.Config{Sandbox: &box}})
	stdout, stderr, err := process(t, krm.Programs(e).Run, "kind: ResourceList\nfunctionConfig: {kind: "+kind+", spec: {"+spec+"}}\nitems: []\n")
	if err := e.Close(); err != nil {
		t.Error(err)
	}
	if part, fails := strings.CutPrefix(want, "! "); fails {
		if !errors.Is(err, krm.ErrFailed) || !strings.Contains(stderr, part) {
			t.Errorf("got error %v and stderr %q, want %q", err, stderr, part)
		}
		return
	}
	_, item, _ := strings.Cut(stdout, "items:")
	if diff := cmp.Diff("- "+want, strings.Join(strings.Fields(item), " ")); err != nil || diff != "" {
		t.Errorf("error %v, stderr %q (-want +got):\n%s", err, stderr, diff)
	}
}

func TestPklPackages(t *testing.T) {
	t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	fetchtest.Isolate(t)
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	if err := errors.Join(w.AddFS(fstest.MapFS{
		"fn.pkl": {Data: []byte("amends \"@krm/Function.pkl\"\nitems = List(new Dynamic { kind = module.params.kind })")},
	}), w.Close()); err != nil {
		t.Fatal(err)
	}
	site := fstest.MapFS{"p.zip": {Data: packed.Bytes()}}
	server := fetchtest.ServeTLS(t, fetchtest.Private(http.FileServerFS(site)))
	site["p@1.0.0"] = &fstest.MapFile{Data: fmt.Appendf(nil, `{"packageZipUrl": "%s/p.zip", "packageZipChecksums": {"sha256": "%x"}}`, server.URL, sha256.Sum256(packed.Bytes()))}
	uri := "package://" + server.Host + "/p@1.0.0"
	login := fmt.Sprintf(", params: {kind: Made}, credentials: {url: %q, username: %q, password: %q}", server.URL, fetchtest.Username, fetchtest.Password)
	source, dependent := "source: '"+uri+"#/fn.pkl'", `source: 'amends "@p/fn.pkl"', dependencies: 'p = "`+uri+`"'`
	for _, c := range []struct{ name, offline, spec, want string }{
		{"SourceWithoutPassword", "", source, "! cannot get " + uri},
		{"DependencyWithoutPassword", "", dependent, "! cannot get " + uri},
		{"Source", "", source + login, "kind: Made"},
		{"Dependency", "", dependent + login, "kind: Made"},
		{"SourceOffline", "1", source + login, "kind: Made"},
		{"DependencyOffline", "1", dependent + login, "kind: Made"},
		{"MissingModule", "", "source: '" + uri + "#/none.pkl'" + login, "! cannot find `" + uri + "#/none.pkl`"},
		{"BadLine", "", "source: 'a = 1', dependencies: 'p'", "! dependencies, line 1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("WEFT_OFFLINE", c.offline)
			generates(t, engine.Sandbox{}, "PklRun", c.spec, c.want)
		})
	}
}

func TestInlineErrorsNameTheirLine(t *testing.T) {
	for kind, fault := range map[string]string{"KCLRun": `assert False, "no"`, "PklRun": `b = throw("no")`} {
		t.Run(kind, func(t *testing.T) {
			if kind == "PklRun" {
				t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
			}
			t.Chdir(t.TempDir())
			if err := os.WriteFile("fn.yaml", []byte("kind: "+kind+"\nspec:\n  source: |\n    a = 1\n    "+fault+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			e := engines.New(engines.Options{})
			t.Cleanup(func() { _ = e.Close() })
			config := func(notes string) string {
				return fmt.Sprintf("{kind: %s, metadata: {name: fn, annotations: {%s}}, spec: {source: %q}}", kind, notes, "a = 1\n"+fault+"\n")
			}
			const path = "internal.config.kubernetes.io/path: "
			for name, c := range map[string]struct{ config, item, want string }{
				"NoFile":         {config(""), "", "spec.source line 2"},
				"OwnAnnotation":  {config(path + "fn.yaml"), "", "fn.yaml:5"},
				"ItemAnnotation": {config(""), config(path + "fn.yaml"), "fn.yaml:5"},
				"Elsewhere":      {config(path + "other.yaml"), "", "other.yaml: spec.source line 2"},
			} {
				_, stderr, _ := process(t, krm.Programs(e).Run, "kind: ResourceList\nfunctionConfig: "+c.config+"\nitems: ["+c.item+"]\n")
				if !strings.Contains(stderr, c.want) || strings.Contains(stderr, "prog.") {
					t.Errorf("%s: got %q, want %q", name, stderr, c.want)
				}
			}
		})
	}
}

func TestPklRenameLosesNothing(t *testing.T) {
	t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	e := engines.New(engines.Options{})
	t.Cleanup(func() { _ = e.Close() })
	const (
		header = "amends \"@krm/Function.pkl\"\nimport \"@krm/krm.pkl\"\nimport \"@k8s/api/core/v1/ConfigMap.pkl\"\nitems = "
		rename = `(it) -> (it) { metadata { name = "b" } }`
	)
	for name, c := range map[string]struct{ items, field, want string }{
		"SelectWouldLose": {"module.select(ConfigMap).map(" + rename + ")", "future: 1", "ConfigMap b may be a under a new name"},
		"SelectLosesNone": {"module.select(ConfigMap).map(" + rename + ")", "data: {x: z}", "name: b"},
		"Update":          {"module.update(ConfigMap, " + rename + ")", "future: 1", "{name: b}, future: 1"},
		"Replace":         {`List(krm.untyped(new ConfigMap { metadata { name = "b" } }))`, "future: 1", "{name: b}}"},
	} {
		stdout, _, err := process(t, krm.Programs(e).Run, fmt.Sprintf("kind: ResourceList\nfunctionConfig: {kind: PklRun, spec: {source: %q}}\n"+
			"items:\n- {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, %s}\n", header+c.items, c.field))
		if (err != nil) != (name == "SelectWouldLose") || !strings.Contains(stdout, c.want) {
			t.Errorf("%s: got %q and error %v, want %q", name, stdout, err, c.want)
		}
	}
}

func TestFindings(t *testing.T) {
	e := engines.New(engines.Options{Config: engine.Config{Sandbox: &engine.Sandbox{}}})
	t.Cleanup(func() { _ = e.Close() })
	const hint = "--allow-env"
	for source, want := range map[string]string{
		`items = [{kind = "A", _x = 1}]`:                   `warning: spec.source line 1, column 23: _x: left out`,
		`cm = {kind = "ConfigMap"}`:                        `resources in "cm", but sets neither items nor results`,
		"items = [{kind = 'A'}]\n{kind = 'B'}":             "both items and a bare expression",
		`items = option("params").absent`:                  "spec.source line 1, column 1: items: has no value",
		`results = [{message = "m", field = {pth = "a"}}]`: "results[0].field.path: is required",
		`results = [{message = "m", file = {index = 1}}]`:  "results[0].file.path: is required",
		`results = [{mesage = "m"}]`:                       `results[0].mesage: unknown field; did you mean "message"?`,
		`assert len(option("env")) > 0`:                    hint,
		"a = missing + 1":                                  "missing",
	} {
		_, stderr, _ := process(t, krm.Programs(e).Run, fmt.Sprintf("kind: ResourceList\nfunctionConfig: {kind: KCLRun, spec: {source: %q}}\nitems: [{kind: A}]\n", source))
		if !strings.Contains(stderr, want) || want != hint && strings.Contains(stderr, hint) {
			t.Errorf("%s: got %q, want %q", source, stderr, want)
		}
	}
}

func TestKCLDependencies(t *testing.T) {
	fetchtest.Isolate(t)
	registry := fetchtest.NewRegistry(t)
	registry.Push("lib", "1.0.0", fetchtest.Layer{Data: fetchtest.Tar(t, fetchtest.Files{
		"kcl.mod": "[package]\nname = 'lib'\nversion = '1.0.0'\n", "main.k": `kind = "Pulled"`,
	})})
	spec := `source: "import lib\nitems = [{kind = lib.kind}]", dependencies: 'lib = { oci = "oci://` + registry.Host + `/lib", tag = "1.0.0" }'`
	generates(t, engine.Sandbox{}, "KCLRun", spec, "kind: Pulled")
}

func TestKCLConfig(t *testing.T) {
	fetchtest.Isolate(t)
	dir := t.TempDir()
	settings := filepath.Join(dir, "settings.yaml")
	if err := os.WriteFile(settings, []byte("kcl_options:\n- {key: k, value: Set}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const (
		option = `items = [{kind = option("k")}]`
		mixed  = "schema S:\n    kind: str = 'X' * _h\n    _h: int = 1\n    a?: str = None\nitems = [S {}]"
		large  = "_n = 2147483647\n_n += 1\nitems = [{kind = \"X\", size = _n}]"
	)
	for name, c := range map[string]struct{ source, config, want string }{
		"None":             {mixed, "", "kind: X a: null"},
		"Arguments":        {option, "arguments: [k=Given]", "kind: Given"},
		"BadArgument":      {option, "arguments: [k]", "! config.arguments[0]: must be NAME=VALUE"},
		"Settings":         {option, "settings: ['" + settings + "']", "kind: Set"},
		"Overrides":        {"_a = {kind = \"X\"}\nitems = [_a]", `overrides: ['_a.kind="Changed"']`, "kind: Changed"},
		"PathSelectors":    {"a = {kind = \"A\"}\nb = {kind = \"B\"}", "pathSelectors: [b]", "kind: B"},
		"SortKeys":         {mixed, "sortKeys: true", "a: null kind: X"},
		"ShowHidden":       {mixed, "showHidden: true", "kind: X _h: 1 a: null"},
		"DisableNone":      {mixed, "disableNone: true", "kind: X"},
		"Large":            {large, "", "kind: X size: 2147483648"},
		"StrictRangeCheck": {large, "strictRangeCheck: true, debug: true", "! overflow"},
		"BadFlag":          {mixed, "sortKeys: [1]", "! config.sortKeys"},
	} {
		t.Run(name, func(t *testing.T) {
			generates(t, engine.Sandbox{Read: []string{dir}}, "KCLRun", fmt.Sprintf("source: %q, config: {%s}", c.source, c.config), c.want)
		})
	}
}
