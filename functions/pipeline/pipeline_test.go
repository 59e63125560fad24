//go:build unix

package pipeline_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/testenv"
)

const head = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n"

const app = `# Licence.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web # the name
spec:
  template:
    spec:
      containers:
        # the only one
        - name: web
          image: "one"
---
apiVersion: v1
kind: Service
metadata:
  name: web
  labels:
    tier: one
spec:
  ports:
  - port: 80
`

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func save(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, name)
		must(0, os.MkdirAll(filepath.Dir(name), 0o777))(t)
		must(0, os.WriteFile(name, []byte(text), 0o600))(t)
	}
	return dir
}

func render(t *testing.T, dir string) *pipeline.Result {
	t.Helper()
	r := pipeline.New(pipeline.Options{AllowExec: true})
	defer r.Close()
	tree := must(kptfile.Open(dir, must(kptfile.ReadDir(dir, false))(t)))(t)
	return must(r.Render(t.Context(), tree))(t)
}

func texts(files kptfile.Files) map[string]string {
	all := map[string]string{}
	for name, data := range files {
		all[name] = string(data)
	}
	return all
}

func TestFilesEqualThoseOfKpt(t *testing.T) {
	kpt := testenv.Program(t, "kpt")
	const (
		edit = "pipeline:\n  mutators:\n  - exec: sed s/one/two/\n"
		add  = `pipeline:
  mutators:
  - exec: "awk '{print} /^items:/ {print \"- apiVersion: v1\\n  kind: Secret\\n  metadata:\\n    name: s\\n    namespace: prod\"}'"
`
	)
	for name, root := range map[string]string{
		"Edit":       edit,
		"Selectors":  edit + "    selectors:\n    - name: web\n    exclude:\n    - labels:\n        tier: one\n",
		"Validator":  strings.Replace(edit, "mutators", "validators", 1),
		"Add":        add,
		"Move":       "pipeline:\n  mutators:\n  - exec: sed s/app[.]yaml/moved.yaml/\n",
		"Absolute":   "pipeline:\n  mutators:\n  - exec: sed s,app[.]yaml,/gen/moved.yaml,\n",
		"AboveRoot":  "pipeline:\n  mutators:\n  - exec: sed s,app[.]yaml,/../../moved.yaml,\n",
		"LostConfig": "pipeline:\n  mutators:\n  - exec: sed /^items:/q\n    selectors:\n    - kind: Kustomization\n  - exec: sed s/on[e]/two/\n    configPath: base.yaml\n",
		"NoComments": "pipeline:\n  mutators:\n  - exec: sed -e 's/ [#] the name//' -e s/8[0]$/81/\n",
		"Delete":     "pipeline:\n  mutators:\n  - exec: sed /^items:/q\n    selectors:\n    - kind: Service\n",
	} {
		t.Run(name, func(t *testing.T) {
			dir := save(t, map[string]string{
				"Kptfile": head + root, "app.yaml": app, "base.yaml": "kind: Kustomization\n",
				"sub/Kptfile": head + "pipeline:\n  mutators:\n  - exec: sed s/tie[r]/layer/\n", "sub/app.yaml": app,
			})
			got := must(render(t, dir).Files())(t)
			if out, err := exec.CommandContext(t.Context(), kpt, "fn", "render", dir, "--allow-exec").CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			if diff := cmp.Diff(texts(must(kptfile.ReadDir(dir, false))(t)), texts(got)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFormatIsKept(t *testing.T) {
	const odd = "---\n{apiVersion: v1,   kind: Secret, metadata: {name: s, annotations: {}}}\n"
	files := map[string]string{
		"Kptfile":   head + "pipeline:\n  mutators:\n  - exec: sed s/on[e]/two/\n",
		"crlf.yaml": strings.ReplaceAll(app+odd, "\n", "\r\n"),
		"none.yaml": "# Nothing yet.\n",
		"a.json":    "{\n  \"kind\": \"A\",\n  \"apiVersion\": \"v1\",\n  \"metadata\": {\n    \"name\": \"one\"\n  }\n}\n",
		"b.json":    `{"kind":"B", "apiVersion":"v1", "metadata":{"name":"b"}}`,
	}
	got := texts(must(render(t, save(t, files)).Files())(t))
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, "one", "two")
	}
	if diff := cmp.Diff(files, got); diff != "" {
		t.Error(diff)
	}
}

func TestHeaderFollowsItsResource(t *testing.T) {
	const spaced = "# Licence.\n\napiVersion: v1\nkind: A\nmetadata:\n  name: a\n"
	dir := save(t, map[string]string{
		"Kptfile": head + "pipeline:\n  mutators:\n  - exec: sed s/old[.]yaml/new.yaml/\n", "old.yaml": spaced, "same.yaml": spaced,
	})
	got := texts(must(render(t, dir).Files())(t))
	if !strings.HasPrefix(got["new.yaml"], "# Licence.\n") || got["same.yaml"] != spaced {
		t.Errorf("got %q", got)
	}
}

func TestOrder(t *testing.T) {
	for note, want := range map[string]string{"false": "a/deep a b .", "true": ". a b a/deep"} {
		files := map[string]string{}
		for _, dir := range []string{".", "a", "a/deep", "b"} {
			files[dir+"/Kptfile"] = head + "  annotations:\n    kpt.dev/bfs-rendering: '" + note + "'\npipeline:\n  mutators:\n  - exec: sh -c cat " + dir + "\n"
		}
		var got []string
		for _, step := range render(t, save(t, files)).Steps {
			got = append(got, strings.TrimPrefix(step.Exec, "sh -c cat "))
		}
		if diff := cmp.Diff(strings.Fields(want), got); diff != "" {
			t.Error(diff)
		}
	}
}
