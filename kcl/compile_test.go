package kcl_test

import (
	"path/filepath"
	"testing"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/enginetest"
)

func TestCompile(t *testing.T) {
	e := open(t, engine.Config{Sandbox: &engine.Sandbox{}})
	dir := write(t, t.TempDir(), map[string]string{"kcl.mod": "", "main.k": "", "lib/a.k": "schema App:\n    size: Size\n", "lib/b.k": "type Size = int\n"})
	for text, line := range map[string]int{
		"import lib\nassert False\na = lib.App {size = option(\"params\").size}\n": 0,
		"import math\na = 1\nimport lib\nimport lib\n":                             0,
		"a = 1\nb = [\n":    2,
		"a = 1\nb = nope\n": 2,
		"import nope\n":     1,
		"import lib\na = lib.App {\n    size = \"x\"\n}\n": 3,
	} {
		enginetest.CheckCompile(t, e, filepath.Join(dir, "main.k"), text, line)
	}
	if err := e.Compile(t.Context(), engine.Request{File: filepath.Join(dir, "lib")}); err != nil {
		t.Errorf("a library's files belong together: %v", err)
	}
	test := filepath.Join(dir, "lib", "a_test.k")
	for text, valid := range map[string]bool{"test_a = lambda {\n    assert App {size = 1}.size == 2\n}\n": true, "a = App {sise = 1}\n": false} {
		if err := e.Compile(t.Context(), engine.Request{File: test, Overlay: document.Overlay{test: text}}); (err == nil) != valid {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
