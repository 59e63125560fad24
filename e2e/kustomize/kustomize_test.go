// Package kustomize compares kustomize.build, in both languages, with the kustomize program.
package kustomize

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/testenv"
)

func TestMain(m *testing.M) { weft.Main(m) }

var files = map[string]string{
	"base/kustomization.yaml": "resources: [web.yaml]\nconfigMapGenerator: [{name: settings, literals: [a=yes]}]\n",
	"base/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: web}, {name: proxy, image: proxy}]
      volumes: [{name: settings, configMap: {name: settings, defaultMode: 0644}}]
`,
	"extra/kustomization.yaml": "kind: Component\ncommonAnnotations: {extra: \"true\"}\n",
	"patch.yaml":               "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {template: {spec: {containers: [{name: proxy, args: [a]}]}}}\n",
}

func TestAgainstKustomize(t *testing.T) {
	program := testenv.Program(t, "kustomize")
	for name, c := range map[string]struct{ yaml, kcl, pkl string }{
		"Names": {"namePrefix: p-\nnamespace: prod", `namePrefix = "p-", namespace = "prod"`, `namePrefix = "p-"; namespace = "prod"`},
		"Patches": {
			"patches: [{path: patch.yaml}]\ncomponents: [extra]",
			`patches = [kustomize.PatchesPatchPath {path = "patch.yaml"}], components = ["extra"]`,
			`patches { new { path = "patch.yaml" } }; components { "extra" }`,
		},
		"Fields": {
			"images: [{name: web, newTag: \"2\"}]\nreplicas: [{name: web, count: 3}]\nlabels: [{pairs: {a: b}, includeSelectors: true}]",
			`images = [{name = "web", newTag = "2"}], replicas = [{name = "web", count = 3}], labels = [{pairs = {a = "b"}, includeSelectors = True}]`,
			`images { new { name = "web"; newTag = "2" } }; replicas { new { name = "web"; count = 3 } }; labels { new { pairs { ["a"] = "b" }; includeSelectors = true } }`,
		},
		"Merge": {
			"configMapGenerator: [{name: settings, behavior: merge, literals: [b=c]}]",
			`configMapGenerator = [{name = "settings", behavior = "merge", literals = ["b=c"]}]`,
			`configMapGenerator { new { name = "settings"; behavior = "merge"; literals { "b=c" } } }`,
		},
		"Generators": {
			"secretGenerator: [{name: s, type: a/b, files: [patch.yaml]}]",
			`secretGenerator = [{name = "s", $type = "a/b", files = ["patch.yaml"]}]`,
			`secretGenerator { new { name = "s"; type = "a/b"; files { "patch.yaml" } } }`,
		},
	} {
		for language, source := range map[string]struct{ file, text string }{
			"kcl": {"main.k", "import manifests\nimport knit.kustomize\nmanifests.yaml_stream(kustomize.build({resources = [\"base\"], " + c.kcl + "}, []))\n"},
			"pkl": {"main.pkl", "import \"knit/kustomize.pkl\"\noutput {\n renderer = new YamlRenderer { isStream = true }\n value = kustomize.build(new kustomize.Kustomization { resources { \"base\" }; " + c.pkl + " }, List())\n}\n"},
		} {
			t.Run(name+"/"+language, func(t *testing.T) {
				if language == "pkl" {
					t.Setenv(testenv.ProgramVar("pkl"), testenv.Program(t, "pkl"))
				}
				dir := t.TempDir()
				if err := os.CopyFS(filepath.Join(dir, "knit"), os.DirFS(filepath.Join(testenv.Root(t), "tools", "internal", "render", "knit", language))); err != nil {
					t.Fatal(err)
				}
				for path, text := range files {
					write(t, filepath.Join(dir, path), text)
				}
				write(t, filepath.Join(dir, source.file), source.text)
				write(t, filepath.Join(dir, "kustomization.yaml"), "resources: [base]\nsortOptions: {order: fifo}\n"+c.yaml)
				compare(t, program, dir, source.file)
			})
		}
	}
}

// TestBuildAnnotations covers what kustomize decides by the notes that it keeps on resources.
func TestBuildAnnotations(t *testing.T) {
	program := testenv.Program(t, "kustomize")
	const (
		plain  = ", options: {disableNameSuffixHash: true}"
		pod    = "apiVersion: v1\nkind: Pod\nmetadata: {name: p, annotations: {config.kubernetes.io/path: p.yaml}}\nspec: {containers: [{name: c, image: i}], volumes: [{name: v, configMap: {name: m}}]}\n"
		asFile = "resources: [pod.yaml, map.yaml]\n"
	)
	generator := func(rest string) string { return "configMapGenerator: [{name: m, literals: [a=1]" + rest + "}]\n" }
	bases := map[string]string{
		"File":     asFile,
		"Renamed":  asFile + "namePrefix: b-\nnameSuffix: -b\n",
		"Hashed":   "resources: [pod.yaml]\nnamePrefix: b-\n" + generator(""),
		"Unhashed": "resources: [pod.yaml]\n" + generator(plain),
	}
	for name, overlay := range map[string]string{
		"Merge":         generator(", behavior: merge"),
		"Replace":       generator(", behavior: replace") + "namePrefix: o-\nnamespace: prod\n",
		"MergeUnhashed": generator(", behavior: merge" + plain),
		"Component":     "components: [part]\nnameSuffix: -o\n",
		"Metadata":      generator(", behavior: merge") + "namespace: prod\nbuildMetadata: [originAnnotations, transformerAnnotations]\n",
		"PatchedName":   "patches: [{target: {kind: ConfigMap}, options: {allowNameChange: true}, patch: '{kind: ConfigMap, metadata: {name: other}}'}]\n",
	} {
		for from, base := range bases {
			t.Run(name+"/"+from, func(t *testing.T) {
				dir, own := t.TempDir(), "resources: [base]\nsortOptions: {order: fifo}\n"+overlay
				for path, text := range map[string]string{
					"base/pod.yaml": pod, "base/map.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: m}\ndata: {b: c}\n",
					"base/kustomization.yaml": base, "kustomization.yaml": own,
					"part/kustomization.yaml": "kind: Component\n" + generator(", behavior: merge"),
					"main.k":                  "import file\nimport yaml\nimport kcl_plugin.kustomize\nitems = kustomize.build(yaml.decode(file.read(\"kustomization.yaml\")), [])\n",
				} {
					write(t, filepath.Join(dir, path), text)
				}
				compare(t, program, dir, "main.k")
			})
		}
	}
}

// compare checks that a file renders what kustomize builds in its folder.
func compare(t *testing.T, program, dir, file string) {
	t.Helper()
	want, err := exec.CommandContext(t.Context(), program, "build", dir).Output()
	if err != nil {
		t.Fatal(err)
	}
	got, err := weft.Run(t.Context(), dir, "render", file)
	if err != nil || got.Code != 0 {
		t.Fatalf("%v: %s", err, got.Stderr)
	}
	if diff := cmp.Diff(objects(t, want), objects(t, got.Stdout)); diff != "" {
		t.Error(diff)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func objects(t *testing.T, stream []byte) any {
	t.Helper()
	docs, err := document.Parse("", stream)
	if err != nil {
		t.Fatal(err)
	}
	return document.NewArray(docs...).Value()
}
