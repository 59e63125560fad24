package cached

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/internal/testenv"
)

func TestMain(m *testing.M) { weft.Main(m) }

const password = "hunter2-in-no-cache"

func crd(kind string, maximum int, description string) string {
	text := fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]ss.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: %s, plural: %[1]ss}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer, maximum: %[3]d}
`, strings.ToLower(kind), kind, maximum)
	for i := range 120 {
		text += fmt.Sprintf("              field%d: {type: string, description: %q}\n", i, strings.Repeat(description, 12))
	}
	return text
}

// uses are what a program does with the objects of a chart, which are called all. Most look into them in some way.
var uses = map[string][]string{
	"k": {
		`items = _all`,
		`items = [o for o in _all if o.kind != "ConfigMap"]`,
		`items = [o | {metadata.labels.team = "a"} for o in _all]`,
		`items = [o | {spec.scope = "Cluster"} if o.kind == "CustomResourceDefinition" else o for o in _all]`,
		`items = _all + [_note(str(_all[0].spec.versions[0]["schema"].openAPIV3Schema.properties.spec.properties.size.maximum))]`,
		`items = _all + [_note(str(len(str(_all[0]))))]`,
		`items = _all + [_note("${_all[0]}")]`,
		`items = _all + [_note(str("maximum" in "${_all[0]}"))]`,
		`items = _all + [_note(",".join([k for o in _all for _, v in o if v == o["sp" + "ec"] for k in v]))]`,
		"_bare = lambda v: any -> any {\n    {k: _bare(x) for k, x in v if k != \"description\"} if typeof(v) == \"dict\" else [_bare(x) for x in v] if typeof(v) == \"list\" else v\n}\nitems = _bare([{**o} for o in _all])",
		"import template\nitems = _all + [_note(template.execute(\"\"\"a\n{{#each o.spec.versions}}{{this.schema.openAPIV3Schema.type}}{{/each}}\"\"\", {o = _all[0]}))]",
		`items = [o for o in kustomize.build({namespace = "n"}, _all) if o not in _all]`,
		`items = kustomize.build({namePrefix = "p-", patches = [{path = "patch.yaml", target.kind = "CustomResourceDefinition"}]}, _all)`,
	},
	"pkl": {
		`items = all`,
		`items = all.toList().filter((o) -> o.kind != "ConfigMap")`,
		`items = all.toList().map((o) -> (o) { metadata { labels { ["team"] = "a" } } })`,
		`items = all.toList().map((o) -> if (o.kind == "CustomResourceDefinition") (o) { spec { scope = "Cluster" } } else o)`,
		`items = (all) { note("\(all[0].spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.size.maximum)") }`,
		`items = (all) { note(new YamlRenderer {}.renderValue(all[0]).sha256) }`,
		`items = (all) { note(new JsonRenderer {}.renderValue(all[0])) }`,
		`items = (all) { note(all[0].toMap().values.last.toMap().keys.join(",")) }`,
		"output { value = all; renderer = new YamlRenderer { isStream = true; converters { [Int] = (it) -> it + 1 } } }",
		"output { value = all; renderer = new YamlRenderer { isStream = true } }",
		`items = kustomize.build(new kustomize.Kustomization { namespace = "n" }, all).toList().filter((o) -> !all.toList().contains(o))`,
		`items = all.toList().sortBy((o) -> o.toString())`,
		`items = kustomize.build(new kustomize.Kustomization { namePrefix = "p-"; patches { new { path = "patch.yaml"; target { kind = "CustomResourceDefinition" } } } }, all)`,
	},
}

var heads = map[string]string{
	"k": `import knit.helm
import knit.kustomize
import vendored.helm.web
import lib

_note = lambda text: any -> any {
    {apiVersion = "v1", kind = "ConfigMap", "meta" + "data": {name = "note"}, "da" + "ta": {text = text}}
}
_all = helm.template(web.Chart {values = {size = %d, tag = lib.tag, zone = option("zone")}, valueFiles = ["values.yaml"]})
`,
	"pkl": `import "knit/helm.pkl"
import "knit/kustomize.pkl"
import "vendored/helm/web/Chart.pkl" as web
import "lib.pkl"

local function note(it: String) = import("note.pkl").of(it)
local all = helm.template(new web.Chart { values { size = %d; tag = lib.tag; zone = read("prop:zone") }; valueFiles { "values.yaml" } })
`,
}

// versions has, for each file of a project, what it may hold. The first is valid, and an empty one is no file.
func versions(extension string) map[string][]string {
	configMap := func(name, value string) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n  labels: {a: b}\n  annotations:\ndata: {a: \"" + value + "\"}\n"
	}
	config := func(zone, more string) string {
		return fmt.Sprintf(`version: 1
language: %s
charts: [{name: web, repository: chart}]
schemas: [{name: own, sources: [crds]}]
targets:
- {name: a, program: a.%s, output: out/a, arguments: {zone: %s}%s}
- {name: b, program: b.%[2]s, output: out/b, arguments: {zone: north}}
- {name: c, path: overlay, output: out/c}
`, map[string]string{"k": "kcl", "pkl": "pkl"}[extension], extension, zone, more)
	}
	patch := `- {op: replace, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/size/maximum, value: %d}`
	all := map[string][]string{
		"weft.yaml":                   {config("east", ""), config("west", ""), config("east", `, k8s: "1.33"`)},
		"lib." + extension:            {`tag = "one"`, `tag = "two"`},
		"note.pkl":                    {`function of(it: String) = new Dynamic { apiVersion = "v1"; kind = "ConfigMap"; metadata { name = "note" }; data { a = it } }`},
		"values.yaml":                 {"{}", "password: " + password, "extra: x", "exrta: x"},
		"patch.yaml":                  {fmt.Sprintf(patch, 8), fmt.Sprintf(patch, 1)},
		"chart/Chart.yaml":            {"{apiVersion: v2, name: web, version: 1.0.0}"},
		"chart/values.yaml":           {"{size: 1, tag: a, zone: a, extra: a, password: ''}", "{size: 1, tag: a, zone: a, extra: b, password: ''}"},
		"chart/crds/pet.yaml":         {crd("Pet", 9, "Some text. "), crd("Pet", 2, "Some text. "), crd("Pet", 9, "Other: text\n")},
		"chart/templates/a.yaml":      {configMap("a", "{{ .Values.tag }} {{ .Values.zone }} {{ .Values.extra }}"), configMap("a", "{{ .Capabilities.KubeVersion }} {{ .Values.tag }}")},
		"chart/templates/more/b.yaml": {"", configMap("b", `{{ .Capabilities.APIVersions.Has "example.org/v1/Cat" }}`), configMap("B", "")},
		"chart/templates/pet.yaml":    {"apiVersion: example.org/v1\nkind: Pet\nmetadata: {name: a}\nspec: {size: {{ .Values.size }}}\n"},
		"chart/templates/secret.yaml": {"{{ with .Values.password }}\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: {{ . }}}\n{{ end }}"},
		"crds/dog.yaml":               {crd("Dog", 9, "A. "), crd("Dog", 2, "A. ")},
		"crds/cat.yaml":               {"", crd("Cat", 9, "A. ")},
		"base/kustomization.yaml":     {"resources: [dog.yaml]", "resources: [dog.yaml]\nnamePrefix: x-"},
		"base/dog.yaml":               {"{apiVersion: example.org/v1, kind: Dog, metadata: {name: a}, spec: {size: 1}}", "{apiVersion: example.org/v1, kind: Dog, metadata: {name: a}, spec: {size: 5}}"},
		"overlay/kustomization.yaml":  {"resources: [../base]\nconfigMapGenerator: [{name: c, files: [c.txt]}]"},
		"overlay/c.txt":               {"one", "two"},
		"out/b/configmap_a.yaml":      {"", "# edited\n"},
	}
	for i, use := range uses[extension] {
		all["a."+extension] = append(all["a."+extension], fmt.Sprintf(heads[extension], 1+i%3)+use+"\n")
	}
	all["b."+extension] = all["a."+extension]
	return all
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		files[strings.TrimPrefix(path, dir)] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// WEFT_EDITS gives another number of random edits, and another seed with it.
func TestCachedAndUncachedRendersAgree(t *testing.T) {
	t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	fetchtest.Isolate(t)
	t.Setenv("WEFT_CACHE", t.TempDir())
	edits, err := strconv.Atoi(os.Getenv("WEFT_EDITS"))
	if err != nil {
		edits = 24
	}
	for _, extension := range []string{"k", "pkl"} {
		t.Run(extension, func(t *testing.T) {
			dirs, all := map[string]string{"on": t.TempDir(), "off": t.TempDir()}, versions(extension)
			put := func(name, text string) {
				for _, dir := range dirs {
					path := filepath.Join(dir, name)
					if _ = os.Remove(path); text == "" {
						continue
					}
					if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
						t.Fatalf("cannot write %s", path)
					}
				}
			}
			agree := func(edit string, args ...string) int {
				results := map[string]weft.Result{}
				for cache, dir := range dirs {
					t.Setenv("WEFT_RENDER_CACHE", cache)
					if results[cache], err = weft.Run(t.Context(), dir, args...); err != nil {
						t.Fatal(err)
					}
				}
				off, on := results["off"], results["on"]
				if diff := cmp.Diff(off.Code, on.Code) + cmp.Diff(string(off.Stdout), string(on.Stdout)) + cmp.Diff(string(off.Stderr), string(on.Stderr)) +
					cmp.Diff(contents(t, dirs["off"]), contents(t, dirs["on"])); diff != "" {
					t.Fatalf("weft %v after an edit of %s (-uncached +cached):\n%.3000s", args, edit, diff)
				}
				if t.Logf("%s: %v: %d %.300s", edit, args, on.Code, on.Stderr); bytes.Contains(on.Stderr, []byte(password)) {
					t.Error("the password is in a message")
				}
				return on.Code
			}
			names := slices.Sorted(maps.Keys(all))
			for _, name := range names {
				put(name, all[name][0])
			}
			put("kcl.mod", "[package]\nname = \"p\"\n")
			agree("all", "generate")
			for i, program := range all["a."+extension] {
				if put("a."+extension, program); agree(uses[extension][i], "render") != 0 {
					t.Errorf("this program fails: %s", uses[extension][i])
				}
			}
			names = slices.DeleteFunc(names, func(name string) bool { return len(all[name]) == 1 })
			r := rand.New(rand.NewPCG(uint64(edits), uint64(len(extension))))
			for range edits {
				name := names[r.IntN(len(names))]
				put(name, all[name][r.IntN(len(all[name]))])
				agree(name, [][]string{{"render"}, {"render"}, {"render"}, {"render"}, {"validate", "-o", "json"}, {"render", "--check"}, {"generate"}}[r.IntN(7)]...)
			}
		})
	}
	kept := contents(t, os.Getenv("WEFT_CACHE"))
	if !slices.ContainsFunc(slices.Collect(maps.Keys(kept)), func(name string) bool { return strings.Contains(name, "memos") }) {
		t.Error("nothing was cached")
	}
	for name, data := range kept {
		if strings.Contains(data, password) {
			t.Errorf("the password is in %s", name)
		}
	}
}
