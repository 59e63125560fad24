package workspace_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: carts.shop.example.org}
spec:
  group: shop.example.org
  scope: Namespaced
  names: {kind: Cart, plural: carts}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer, maximum: 5}}}}
`

// A language has a program that takes a cart's size from line 2 of a library, and the argument name.
type language struct{ extension, main, library string }

var languages = []language{
	{
		".k", "import lib\nitems = [{apiVersion = \"shop.example.org/v1\", kind = \"Cart\", metadata.name = option(\"name\")} | lib.cart]\n",
		"cart = {\n    size = %s\n}\n",
	},
	{
		".pkl", "import \"lib.pkl\"\nitems = new Listing { (lib.cart) { apiVersion = \"shop.example.org/v1\"; kind = \"Cart\"; metadata { name = read(\"prop:name\") } } }\n",
		"cart {\n    size = %s\n}\n",
	},
}

// open returns a workspace in a folder that is not the current one. Its library gives a size of 1, unless that is unsaved.
func (l language) open(t *testing.T, unsaved map[string]string) (*workspace.Workspace, string) {
	t.Helper()
	if l.extension == ".pkl" {
		t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	}
	dir := t.TempDir()
	for name, text := range map[string]string{"main" + l.extension: l.main, "lib" + l.extension: fmt.Sprintf(l.library, "1"), "crd.yaml": crd} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	overlay := document.Overlay{}
	for name, text := range unsaved {
		overlay[filepath.Join(dir, name)] = text
	}
	w, err := workspace.Open(".", workspace.Options{Dir: dir, Schemas: []string{"crd.yaml"}, Overlay: overlay})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w, dir
}

func TestTargetsRenderAtOnce(t *testing.T) {
	for _, l := range languages {
		t.Run(l.extension, func(t *testing.T) {
			w, _ := l.open(t, nil)
			var all errgroup.Group
			for i := range 12 {
				all.Go(func() error {
					// Every third name is refused, so findings must stay with their target too.
					name, isBad := fmt.Sprint("cart", i), i%3 == 0
					if isBad {
						name = strings.ToUpper(name)
					}
					r, err := w.Render(t.Context(), workspace.Target{Target: project.Target{Program: "main" + l.extension, Arguments: []string{"name=" + name}}})
					if errors.Is(err, workspace.ErrInvalid) != isBad || len(r.Objects) != 1 || r.Objects[0].Root.Get("metadata", "name").Text() != name ||
						isBad != (len(r.Findings) == 1 && r.Findings[0].Object.Name == name) {
						return fmt.Errorf("%s gives %v and %v, with the error %w", name, r.Manifests, r.Findings.Error(), err)
					}
					return nil
				})
			}
			if err := all.Wait(); err != nil {
				t.Error(err)
			}
			if started := w.Engines.For(engines.LanguageOf(l.extension)).Stats().Started; started >= 12 {
				t.Errorf("%d processes were started, so none stayed warm", started)
			}
		})
	}
}

func TestUnsavedProgramsAreJudged(t *testing.T) {
	for _, l := range languages {
		t.Run(l.extension, func(t *testing.T) {
			w, _ := l.open(t, map[string]string{"lib" + l.extension: "\n" + fmt.Sprintf(l.library, "3 * 3")})
			r, err := w.Render(t.Context(), workspace.Target{Target: project.Target{Program: "main" + l.extension, Arguments: []string{"name=a"}}})
			if !errors.Is(err, workspace.ErrInvalid) || len(r.Findings) != 1 {
				t.Fatalf("got %v and the error %v, want one finding", r.Findings, err)
			}
			d := r.Findings[0]
			if diff := cmp.Diff([]any{"lib" + l.extension, 3, "size", diag.InvalidValue}, []any{d.Pos.File, d.Pos.Line, d.Field, d.Code}); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestUnsavedManifestsAndSchemasAreJudged(t *testing.T) {
	w, dir := languages[0].open(t, map[string]string{
		"new.yaml":  "apiVersion: shop.example.org/v1\nkind: Cart\nmetadata: {name: a}\nsize: 3\n",
		"crd.yaml":  strings.Replace(crd, "maximum: 5", "maximum: 2", 1),
		"weft.yaml": "version: 1\nlanguage: kcl\nk8s: '1.32'\n",
	})
	var found diag.List
	summary, err := w.Validate(t.Context(), workspace.Files{Paths: []string{"new.yaml"}}, func(v diag.Verdict) { found = append(found, v.Findings...) })
	want := filepath.Join(dir, "new.yaml") + ":4:1: Cart a: size: must be less than or equal to 2 (got 3)"
	if err != nil || found.Error() != want || summary.Invalid != 1 || w.Project.Config.K8s != "1.32" {
		t.Errorf("got %q, %s, Kubernetes %q and the error %v, want %q", found, summary, w.Project.Config.K8s, err, want)
	}
}

func TestOnlyWhatHasChangedIsDoneAgain(t *testing.T) {
	t.Setenv("WEFT_CACHE", t.TempDir())
	dir := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.WriteFile(path, []byte(text), 0o600), os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute))); err != nil {
			t.Fatal(err)
		}
	}
	program := func(name string) string {
		return `items = [{apiVersion = "v1", kind = "ConfigMap", metadata.name = "` + name + `"}]`
	}
	fresh := func(want string) {
		t.Helper()
		w, targets, err := workspace.OpenTargets("", nil, workspace.Options{Dir: dir}, workspace.Target{})
		if err != nil {
			t.Fatal(err)
		}
		defer w.Close()
		got := ""
		for _, o := range w.Do(t.Context(), workspace.Write, targets, func(int, int) {}) {
			if o.Err != nil {
				t.Fatal(o.Err)
			} else if o.IsFresh {
				got += o.Target.Name
			}
		}
		if got != want {
			t.Errorf("the targets %q were skipped, want %q", got, want)
		}
	}
	const config = "version: 1\ntargets:\n- {name: a, program: a.k, output: a}\n- {name: c, program: c.k, output: c}\n- {name: b, program: b.k, output: b"
	write("weft.yaml", config+"}")
	write("a.k", program("a"))
	write("b.k", program("b"))
	write("c.k", "import datetime\n_now = datetime.ticks()\n"+program("c"))
	fresh("")
	fresh("ab")
	write("a.k", program("z"))
	fresh("b")
	write("weft.yaml", config+", k8s: '1.33'}")
	fresh("a")
	write("a/configmap_z.yaml", "")
	fresh("b")
}
