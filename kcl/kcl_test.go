package kcl_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/enginetest"
	"github.com/weft/weft/kcl"
)

// open returns an engine that is closed with the test.
func open(t testing.TB, config engine.Config, options ...kcl.Option) *kcl.Engine {
	t.Helper()
	e := kcl.New(config, options...)
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	return e
}

// inEachMode runs a test with and without the link step and the sandbox.
func inEachMode(t *testing.T, config engine.Config, test func(*testing.T, *kcl.Engine)) {
	t.Helper()
	confined := config
	confined.Sandbox = &engine.Sandbox{}
	t.Run("Linked", func(t *testing.T) { test(t, open(t, config)) })
	t.Run("Unlinked", func(t *testing.T) { test(t, open(t, config, kcl.WithoutLinking())) })
	t.Run("Confined", func(t *testing.T) { test(t, open(t, confined)) })
	t.Run("ConfinedUnlinked", func(t *testing.T) { test(t, open(t, confined, kcl.WithoutLinking())) })
}

func check(t *testing.T, file string, want ...*document.Node) {
	t.Helper()
	got, err := enginetest.Run(t.Context(), open(t, engine.Config{}), engine.Request{File: file})
	if err != nil {
		t.Error(err)
	} else if diff := enginetest.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestCases(t *testing.T) {
	t.Setenv("KCL_PKG_PATH", t.TempDir())
	t.Setenv("WEFT_CACHE", t.TempDir())
	t.Setenv("WEFT_OFFLINE", "1")
	inEachMode(t, engine.Config{}, func(t *testing.T, e *kcl.Engine) { enginetest.RunCases(t, e) })
}

func TestBareExpressionsBesideImports(t *testing.T) {
	inEachMode(t, engine.Config{}, func(t *testing.T, e *kcl.Engine) {
		for _, imported := range []string{"import lib", "import .lib", "import dep as lib", "import regex\nimport lib"} {
			dir := write(t, t.TempDir(), map[string]string{
				"app/kcl.mod":       "[package]\nname = \"app\"\n[dependencies]\ndep = { path = \"./third\" }\n",
				"app/main.k":        imported + "\n_n = lib.n\n[{a = _n}, {a = 2}]\n",
				"app/lib/lib.k":     "n = 1",
				"app/third/kcl.mod": "[package]\nname = \"dep\"\n",
				"app/third/dep.k":   "n = 1",
			})
			t.Chdir(filepath.Join(dir, "app")) // The parser may look for imports here.
			expect(t, e, engine.Request{File: "main.k"}, `{"a": 1} {"a": 2}`)
		}
	})
}

func TestFailureIsStructured(t *testing.T) {
	enginetest.CheckDiagnostic(t, open(t, engine.Config{}), enginetest.Write(t, "main.k", "assert False"))
}

func TestCancelled(t *testing.T) {
	enginetest.CheckCancelled(t, open(t, engine.Config{}), enginetest.Write(t, "main.k", "a = 1"))
}

func TestStringsSurvive(t *testing.T) {
	// The runtime's yaml_stream adds a newline to a document that ends in U+2028.
	texts := slices.DeleteFunc(enginetest.Strings(1000), func(s string) bool { return strings.HasSuffix(s, "\u2028") })
	data, err := json.Marshal(texts)
	if err != nil {
		t.Fatal(err)
	}
	var want []*document.Node
	for _, s := range texts {
		want = append(want, document.NewObject(document.NewString(s).As(s)))
	}
	prelude := "import file\nimport json\nimport manifests\n" +
		"_all = [{s: s for s in [t]} for t in json.decode(file.read(r'" + enginetest.Write(t, "texts.json", string(data)) + "'))]\n"
	for name, result := range map[string]string{"Expression": "_all", "Stream": "manifests.yaml_stream(_all)"} {
		t.Run(name, func(t *testing.T) { check(t, enginetest.Write(t, "main.k", prelude+result), want...) })
	}
}

func TestFilesAsSaved(t *testing.T) {
	const source = "[{a = _a}] if _a else []\nif 'é': {b = 2}\n_a = 1\n# the end"
	for name, text := range map[string]string{
		"NoFinalNewline": source,
		"CRLF":           strings.ReplaceAll(source, "\n", "\r\n"),
		"BOM":            "\ufeff" + source,
	} {
		t.Run(name, func(t *testing.T) {
			check(t, enginetest.Write(t, "my app.k", text), enginetest.Parse(t, `{"a": 1} {"b": 2}`)...)
		})
	}
	_, err := open(t, engine.Config{}).Run(t.Context(), engine.Request{File: enginetest.Write(t, "main.k", "\xff\xfea\x00")})
	if err == nil || !strings.Contains(err.Error(), "must be saved as UTF-8") {
		t.Errorf("UTF-16 gives %v", err)
	}
}

func TestConcurrentRuns(t *testing.T) {
	var runs sync.WaitGroup
	e := open(t, engine.Config{Limits: engine.Limits{Workers: 3}})
	for i := range 8 {
		file := enginetest.Write(t, "main.k", "n = "+strconv.Itoa(i))
		runs.Go(func() { expect(t, e, engine.Request{File: file}, `{"n": `+strconv.Itoa(i)+"}") })
	}
	runs.Wait()
}

func TestDownloadedDependencies(t *testing.T) {
	for dependency, folder := range map[string]string{
		`"1.2.3"`: "lib_1.2.3",
		`{ package = "real", version = "1.0.0" }`:                  "real_1.0.0",
		`{ oci = "oci://registry.example/team/models?tag=0.2.0" }`: "models_0.2.0",
		`{ git = "https://git.example/team/m.git", tag = "v1" }`:   "m_v1",
	} {
		t.Run(folder, func(t *testing.T) {
			file := enginetest.Write(t, "main.k", "import lib\na = lib.a")
			dir, cache := filepath.Dir(file), t.TempDir()
			t.Setenv("KCL_PKG_PATH", cache)
			t.Setenv("WEFT_OFFLINE", "1")
			if err := os.Mkdir(filepath.Join(cache, folder), 0o700); err != nil {
				t.Fatal(err)
			}
			for path, text := range map[string]string{
				filepath.Join(dir, "kcl.mod"):           "[dependencies]\nlib = " + dependency,
				filepath.Join(cache, folder, "lib.k"):   "a = 1",
				filepath.Join(cache, folder, "kcl.mod"): "",
			} {
				if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			check(t, file, document.NewObject(document.NewInt(1).As("a")))
		})
	}
}

// expect runs a program. want is its documents as JSON, or "error: " and the
// parts that the error must have, with | between.
func expect(t *testing.T, e engine.Engine, req engine.Request, want string) {
	t.Helper()
	got, err := enginetest.Run(t.Context(), e, req)
	if parts, ok := strings.CutPrefix(want, "error: "); ok {
		for part := range strings.SplitSeq(parts, "|") {
			if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "weft-kcl-") {
				t.Errorf("got %v and error %v, want one with %q and no scratch folder", got, err, part)
			}
		}
	} else if err != nil {
		t.Error(err)
	} else if diff := enginetest.Diff(enginetest.Parse(t, want), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// write adds files to dir, and returns it. "-> TARGET" stands for a symbolic link.
func write(t testing.TB, dir string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, ok := strings.CutPrefix(text, "-> "); ok && err == nil {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// The runtime takes all that follows such a bracket for part of the block.
func TestBracketsThatCloseLeftOfTheirBlock(t *testing.T) {
	const header, skipped = "import lib\nimport manifests\n_p = lib.n\na = _p\n", "if False:\n    _b = {\n        x = 1\n}\n"
	inEachMode(t, engine.Config{}, func(t *testing.T, e *kcl.Engine) {
		for program, want := range map[string]string{
			skipped:                               `{"a": 1}`,
			skipped + "b = 2\n[{c = 3}]":          `{"a": 1}`,
			"[{b = 2}, {c = 3}]\n" + skipped:      `{"a": 1} {"b": 2} {"c": 3}`,
			"if False:\n    _b = [\n        1\n]": `{"a": 1}`,
			"if True:\n    _c = 1\nelse:\n    _b = [\n        1\n]":         `{"a": 1}`,
			"if True:\n    if False:\n        _b = [\n            1\n    ]": `{"a": 1}`,
			"if True:\n    b = [\n        1\n]\nc = 3":                      `{"a": 1, "b": [1], "c": 3}`,
			"b = B {}\nschema B:\n    c = {\n        x = 1\n}":              `error: main.k:9:1: expected one of ["dedent"]`,
			"b = [{_k = 1, n = _k}, {'_k' = 2}]\n" + skipped:                `{"a": 1, "b": [{"n": 1}, {"_k": 2}]}`,
			"manifests.yaml_stream([{b = 2}])\n" + skipped:                  `{"b": 2}`,
			"assert a == 2, 'not two'\n" + skipped:                          "error: main.k:5:1: not two",
		} {
			dir := write(t, t.TempDir(), map[string]string{"kcl.mod": "", "lib/lib.k": "n = 1", "app/main.k": header + program})
			expect(t, e, engine.Request{File: filepath.Join(dir, "app", "main.k")}, want)
		}
	})
}
