package kcl_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/kcl"
)

type files = map[string]string

func TestDir(t *testing.T) {
	t.Chdir(write(t, t.TempDir(), files{"app/main.k": "a = 'current folder'", "app/name": "current folder", "kcl.yaml": "]"}))
	inEachMode(t, engine.Config{}, func(t *testing.T, e *kcl.Engine) {
		for _, name := range []string{"one", "two"} {
			dir := write(t, t.TempDir(), files{
				"app/main.k": "import file\na = [file.read('app/name'), option('o')]", "app/name": name, "bad/main.k": "assert False",
				"app/more.yaml": "kcl_options: [{key: o, value: " + name + "}]",
			})
			expect(t, e, engine.Request{Dir: dir, File: "app/main.k", KCL: engine.KCLSettings{Files: []string{"app/more.yaml"}}}, `{"a": ["`+name+`", "`+name+`"]}`)
			_, err := e.Run(t.Context(), engine.Request{Dir: dir, File: "bad"})
			if found := diag.Of(err); len(found) != 1 || found[0].Pos.File != filepath.Join("bad", "main.k") {
				t.Errorf("got %v, want an error in bad/main.k", err)
			}
		}
	})
}

func TestOverlay(t *testing.T) {
	dir := write(t, t.TempDir(), files{
		"app/kcl.mod": "[dependencies]\ndep = {path = '../dep'}", "app/main.k": "import lib\nimport dep\na = [lib.v, dep.D {}.n]",
		"app/lib/v.k": "\ufeffv = 1", "app/d.txt": "d", "dep/kcl.mod": "", "dep/d.k": "schema D:\n    n: int = 1", "alias": "-> app",
	})
	listing := func() (all []string) {
		_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error {
			text, _ := os.ReadFile(filepath.Join(dir, path)) // A folder has none.
			all = append(all, path, string(text))
			return nil
		})
		return all
	}
	before := listing()
	inEachMode(t, engine.Config{}, func(t *testing.T, e *kcl.Engine) {
		overlay := document.Overlay{} // An editor changes one map.
		for name, c := range map[string]struct {
			file    string
			unsaved []files
			want    string
		}{
			"Entry":        {"app", []files{{"app/main.k": "a = 2"}, {"app/main.k": "a = 3"}}, `{"a": 3}`},
			"AddedEntry":   {"app", []files{{"app/more.k": "b = a[0]", "app/more_test.k": "c = 1"}}, `{"a": [1, 1], "b": 1}`},
			"Imported":     {"app", []files{{"app/lib/v.k": "v = 2"}, {"app/lib/v.k": "v = w", "app/lib/a.k": "w = 3"}}, `{"a": [3, 1]}`},
			"Dependency":   {"app", []files{{"dep/d.k": "schema D:\n    n: int = 2"}}, `{"a": [1, 2]}`},
			"Manifest":     {"app", []files{{"app/kcl.mod": "[profile]\nentries = ['lib/v.k']"}}, `{"v": 1}`},
			"OtherName":    {"app", []files{{"alias/lib/v.k": "v = 4"}}, `{"a": [4, 1]}`},
			"NewFile":      {"app/new.k", []files{{"app/new.k": "import a.b\nimport lib\nc = b.v + lib.v", "app/a/b/c.k": "v = 2"}}, `{"c": 3}`},
			"NewFolder":    {"new", []files{{"new/main.k": "a = 1"}}, `{"a": 1}`},
			"ReadsFiles":   {"app", []files{{"app/main.k": "import file\na = file.read(file.modpath() + '/d.txt')"}}, `{"a": "d"}`},
			"Failure":      {"app", []files{{"app/lib/v.k": "v = 1\nassert v > 1, 'small'"}}, "error: v.k:2:1: small|2 | assert v > 1"},
			"CompileError": {"app/new.k", []files{{"app/new.k": "\na = nope"}}, "error: new.k:2:5: name 'nope'|a = nope"},
			"Closed":       {"app/new.k", []files{{"app/new.k": "a = 1"}, nil}, "error: cannot read the program"},
		} {
			t.Run(name, func(t *testing.T) {
				req := engine.Request{Dir: dir, File: c.file, Overlay: overlay}
				for _, unsaved := range c.unsaved {
					_, _ = e.Run(t.Context(), req) // This leaves a plan for other text.
					clear(overlay)
					for name, text := range unsaved {
						overlay[filepath.Join(dir, name)] = text
					}
				}
				expect(t, e, req, c.want)
				clear(overlay)
				expect(t, e, engine.Request{Dir: dir, File: "app"}, `{"a": [1, 1]}`)
			})
		}
	})
	outside := document.Overlay{filepath.Join(dir, "app", "main.k"): "import ..out", filepath.Join(dir, "out.k"): "a = 1"}
	expect(t, open(t, engine.Config{Sandbox: &engine.Sandbox{}}), engine.Request{Dir: dir, File: "app", Overlay: outside}, "error: --allow-read")
	if diff := cmp.Diff(before, listing()); diff != "" {
		t.Errorf("the folder has changed:\n%s", diff)
	}
}

func TestLoadErrorsAreFindings(t *testing.T) {
	t.Setenv("KCL_PKG_PATH", t.TempDir())
	t.Setenv("WEFT_OFFLINE", "1")
	e := open(t, engine.Config{})
	for name, c := range map[string]struct {
		files        files
		dependencies string
		code         diag.Code
		at           string
		cause        error
	}{
		"Manifest":    {files: files{"kcl.mod": "\na = ]"}, code: diag.InvalidInput, at: "kcl.mod:2:5"},
		"Settings":    {files: files{"kcl.yaml": "a: 1\nb: c: d"}, code: diag.Syntax, at: "kcl.yaml:2"},
		"Entry":       {files: files{"kcl.mod": "[profile]\nentries = ['${x:KCL_MOD}/a.k']"}, code: diag.InvalidInput, at: "kcl.mod"},
		"Encoding":    {files: files{"p.k": "\xff"}, code: diag.CompileError, at: "p.k"},
		"Dependency":  {files: files{"kcl.mod": "[dependencies]\np = {path = 'gone'}"}, code: diag.InvalidInput, at: "kcl.mod"},
		"Inline":      {dependencies: "p = {path = 'gone'}", code: diag.CompileError, at: "prog.k:2:1"},
		"Unavailable": {dependencies: "p = '1.0.0'", code: diag.CompileError, at: "prog.k:2:1", cause: fetch.ErrOffline},
	} {
		req := engine.Request{Dir: t.TempDir(), Text: "\nimport p", Dependencies: c.dependencies, Fetch: fetch.Client{CacheDir: t.TempDir()}}
		if c.files != nil {
			c.files["main.k"], req.Text, req.File = req.Text, "", "."
			write(t, req.Dir, c.files)
		}
		_, err := e.Run(t.Context(), req)
		_, blamed := errors.AsType[*engine.ProgramError](err)
		if found := diag.Of(err); len(found) != 1 || found[0].Code != c.code || found[0].Pos.String() != c.at || blamed != (c.cause == nil) || !blamed && !errors.Is(err, c.cause) {
			t.Errorf("%s: got %T %#v", name, err, found)
		}
	}
}
