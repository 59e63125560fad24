package stress

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/fetch/fetchtest"
)

// A scenario is a command, and the state in which it is run.
type scenario struct {
	name  string
	files fetchtest.Files
	// before are the commands that make the old state.
	before  []string
	command string
	// once marks a command that refuses to be repeated after it has succeeded.
	once bool
	// whole is a folder that has its old or its new content at every moment.
	whole string
}

// padding takes a file past the size that a run without room can write.
var padding = strings.Repeat("x", 3000)

func crd(kind string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]ss.example.org}
spec:
  group: example.org
  names: {kind: %[2]s, plural: %[1]ss}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, description: %[3]s, properties: {size: {type: integer}}}
`, strings.ToLower(kind), kind, padding)
}

func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\ndata:\n  value: %s\n  padding: %s\n", name, value, padding)
}

func program(names ...string) string {
	return fmt.Sprintf(`items = [{apiVersion = "v1", kind = "ConfigMap", metadata.name = n, data = {names = "%s", padding = "%s"}} for n in ["%s"]]`,
		strings.Join(names, ""), padding, strings.Join(names, `", "`))
}

const kptfile = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: app
pipeline:
  mutators:
  - image: set-namespace:v0.4.1
    configMap: {namespace: shop}
`

const fleet = `apiVersion: config.porch.kpt.dev/v1alpha1
kind: Repository
metadata: {name: catalog}
spec: {type: directory, directory: %s}
---
apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata: {name: app}
spec:
  upstream: {repo: catalog, package: app}
  targets:
  - repositories: [{name: paris}, {name: berlin}]
`

func app(folder, value string) fetchtest.Files {
	return fetchtest.Files{folder + "/Kptfile": kptfile, folder + "/a.yaml": configMap("a", value), folder + "/sub/b.yaml": configMap("b", value)}
}

// scenarios starts the servers that they fetch from.
func scenarios(t *testing.T) []scenario {
	t.Helper()
	repo := fetchtest.NewRepository(t)
	repo.Commit(app("app", "one"))
	repo.Git("tag", "v1")
	repo.Commit(app("app", "two"))
	repo.Commit(fetchtest.Files{"crds/cart.yaml": crd("Cart")})
	repo.Git("tag", "v2")
	chart := fetchtest.TarGz(t, fetchtest.Files{
		"web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n", "web/values.yaml": "size: 1\n", "web/crds/cart.yaml": crd("Cart"),
	})
	registry := fetchtest.NewRegistry(t)
	registry.PushWithConfig("web", "1.0.0", fetchtest.Layer{MediaType: "application/vnd.cncf.helm.config.v1+json", Data: []byte("{}")},
		fetchtest.Layer{MediaType: "application/vnd.cncf.helm.chart.content.v1.tar+gzip", Data: chart})
	site := t.TempDir()
	put(t, site, fetchtest.Files{"cart.yaml": crd("Cart"), "web.tgz": string(chart), "index.yaml": "entries: {web: [{version: 1.0.0, urls: [web.tgz]}]}"})
	server := fetchtest.ServeTLS(t, http.FileServer(http.Dir(site)))

	crds := fetchtest.Files{"cart.yaml": crd("Cart"), "till.yaml": crd("Till")}
	variants := app("one/app", "one")
	maps.Copy(variants, app("two/app", "two"))
	variants["one.yaml"], variants["two.yaml"] = fmt.Sprintf(fleet, "one"), fmt.Sprintf(fleet, "two")
	const toKCL = " --lang kcl -o out"
	return []scenario{
		{name: "ImportDownload", command: "import " + server.URL + "/cart.yaml" + toKCL, whole: "out"},
		{name: "ImportGit", command: "import " + repo.URL + "//crds?ref=v2" + toKCL, whole: "out"},
		{name: "ImportOCI", command: "import oci://" + registry.Host + "/web:1.0.0" + toKCL, whole: "out"},
		{name: "ImportAgain", files: crds, before: []string{"import cart.yaml" + toKCL}, command: "import till.yaml" + toKCL},
		{name: "Init", command: "init", whole: "knit"},
		{name: "AddSchemas", files: crds, before: []string{"init"}, command: "add schemas cart.yaml --name shop"},
		{name: "AddHelm", before: []string{"init"}, command: "add helm " + server.URL + " web --version 1.0.0"},
		{name: "Generate", files: crds, before: []string{"init", "add schemas cart.yaml --name shop", "mv till.yaml cart.yaml"}, command: "generate --update"},
		{
			name: "Render", files: fetchtest.Files{"old.k": program("a", "b"), "new.k": program("b", "c")},
			before: []string{"render old.k --no-validate -o out"}, command: "render new.k --no-validate -o out",
		},
		{name: "FnRender", files: app("app", "one"), command: "fn render app"},
		{name: "FnRenderElsewhere", files: app("app", "one"), command: "fn render app -o out", once: true, whole: "out"},
		{name: "PkgGet", command: "pkg get " + repo.URL + "/app@v1 mine", once: true, whole: "mine"},
		{name: "PkgUpdate", before: []string{"pkg get " + repo.URL + "/app@v1 mine"}, command: "pkg update mine@v2"},
		{name: "PkgVariants", files: variants, before: []string{"pkg variants one.yaml -o sites"}, command: "pkg variants two.yaml -o sites"},
		{
			name: "Publish", files: fetchtest.Files{"lib/kcl.mod": "[package]\nname = \"lib\"\nversion = \"1.0.0\"\n", "lib/main.k": noise()},
			before: []string{"publish lib site"}, command: "publish lib site --version 1.1.0",
		},
	}
}

// noise is a KCL comment that stays large when it is compressed.
func noise() string {
	text := []byte("# ")
	for i := range 400 {
		text = fmt.Appendf(text, "%x", uint64(i+1)*0x9e3779b97f4a7c15)
	}
	return string(text)
}

func put(t *testing.T, dir string, files fetchtest.Files) {
	t.Helper()
	for name, text := range files {
		name = filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(text), 0o644))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
