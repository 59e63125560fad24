package pkl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

func TestDir(t *testing.T) {
	t.Chdir(put(t, t.TempDir(), files{"app/main.pkl": `a = "current folder"`}))
	e := configured(t, engine.Config{Sandbox: &engine.Sandbox{Read: []string{"more"}}})
	for _, name := range []string{"one", "two"} {
		dir := put(t, t.TempDir(), files{
			"app/main.pkl": `a = read("../more/name").text`, "more/name": name, "app/bad.pkl": "a = trace(1) + nope",
			"broken/PklProject": "amends \"pkl:Project\"\ndependencies = nope",
		})
		expect(t, e, engine.Request{Dir: dir, File: "app"}, `{"a":"`+name+`"}`)
		for want, req := range map[string]engine.Request{
			"app/bad.pkl:1:16: ":       {File: "app/bad.pkl"},
			"broken/PklProject:2:16: ": {Text: "a = 1", Project: "broken"},
		} {
			var log strings.Builder
			req.Dir, req.Log = dir, &log
			if _, err := e.Run(t.Context(), req); !strings.HasPrefix(filepath.ToSlash(fmt.Sprint(err)), want) || strings.Contains(log.String(), dir) {
				t.Errorf("got %v and the log %q, want an error at %s", err, &log, want)
			}
		}
	}
}

func TestOverlay(t *testing.T) {
	const project = "amends \"pkl:Project\"\nevaluatorSettings { externalProperties { [\"p\"] = \"unsaved\" } }"
	const saved = `{"a":[1,["parts/b.pkl"],"d",null]}`
	dir := put(t, t.TempDir(), files{
		"app/main.pkl": "import \"lib.pkl\"\na = List(lib.v, import*(\"parts/*.pkl\").keys, read(\"d.txt\").text, read?(\"prop:p\"))",
		"app/lib.pkl":  "v = 1", "app/parts/b.pkl": "", "app/d.txt": "d",
	})
	e := configured(t, engine.Config{Sandbox: &engine.Sandbox{}, Limits: engine.Limits{Workers: 1}})
	for _, c := range []struct {
		file    string
		unsaved files
		want    string
	}{
		{"app", files{"app/main.pkl": "a = 2"}, `{"a":2}`},
		{"app/new.pkl", files{"app/new.pkl": `a = import("newer.pkl").v`, "app/newer.pkl": "v = 3"}, `{"a":3}`},
		{"app", files{"app/lib.pkl": "v = 2", "app/d.txt": "e"}, `{"a":[2,["parts/b.pkl"],"e",null]}`},
		{"app", files{"app/parts/a.pkl": "", "app/parts/b.pkl": "", "app/parts/c.pkl": ""}, `{"a":[1,["parts/a.pkl","parts/b.pkl","parts/c.pkl"],"d",null]}`},
		{"app", files{"app/PklProject": project}, `{"a":[1,["parts/b.pkl"],"d","unsaved"]}`},
		{"app", files{"app/lib.pkl": "\nv = nope"}, "! lib.pkl:2:5: Cannot find property `nope`.\n    2 | v = nope"},
		{"app", files{"app/lib.pkl": `v = import("../out.pkl").v`, "out.pkl": "v = 1"}, "! --allow-read"},
	} {
		overlay := document.Overlay{}
		for name, text := range c.unsaved {
			overlay[filepath.Join(dir, name)] = text
		}
		expect(t, e, engine.Request{Dir: dir, File: c.file, Overlay: overlay}, c.want)
		expect(t, e, engine.Request{Dir: dir, File: "app"}, saved)
	}
	expect(t, e, engine.Request{Dir: dir, File: "app/new.pkl"}, "! cannot read the program")

	// An editor changes one map, and may know the folder by another name.
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir, link); err != nil {
		t.Skip(err)
	}
	overlay := document.Overlay{}
	for n := range 3 {
		overlay[filepath.Join(link, "app", "lib.pkl")] = fmt.Sprint("v = ", n)
		expect(t, e, engine.Request{Dir: dir, File: "app", Overlay: overlay}, fmt.Sprintf(`{"a":[%d,["parts/b.pkl"],"d",null]}`, n))
	}
}
