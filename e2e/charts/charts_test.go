package charts

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/testenv"
)

// A change is the same values in YAML, KCL and Pkl.
type change struct{ yaml, kcl, pkl string }

var changes = map[string][]change{
	"shop": {{}, {
		`{replicas: 3, limit: 20000000, ingress: {enabled: true}, cache: {enabled: false}}`,
		`replicas = 3, limit = 20000000, ingress.enabled = True, cache.enabled = False`,
		`replicas = 3; limit = 20000000; ingress { enabled = true }; cache { enabled = false }`,
	}, {`{labels: {team: null}}`, `labels = {team = None}`, `labels { team = null }`}},
	"podinfo": {{}, {
		`{replicaCount: 3, ingress: {enabled: true}, redis: {enabled: true}}`,
		`replicaCount = 3, ingress.enabled = True, redis.enabled = True`,
		`replicaCount = 3; ingress { enabled = true }; redis { enabled = true }`,
	}},
	"alertmanager": {{}, {
		`{replicaCount: 3, configmapReload: {enabled: true}}`,
		`replicaCount = 3, configmapReload.enabled = True`,
		`replicaCount = 3; configmapReload { enabled = true }`,
	}},
	"gpu-operator": {{}, {
		`{nfd: {enabled: false}, driver: {enabled: false}}`,
		`nfd.enabled = False, driver.enabled = False`,
		`nfd { enabled = false }; driver { enabled = false }`,
	}},
	"node-feature-discovery": {{}, {
		`{master: {replicaCount: 2}, topologyUpdater: {enable: true}}`,
		`master.replicaCount = 2, topologyUpdater.enable = True`,
		`master { replicaCount = 2 }; topologyUpdater { enable = true }`,
	}},
	// This chart refuses its own defaults.
	"opentelemetry-collector": {{
		`{mode: deployment, image: {repository: otel/c}}`,
		`mode = "deployment", image.repository = "otel/c"`,
		`mode = "deployment"; image { repository = "otel/c" }`,
	}, {
		`{mode: daemonset, image: {repository: otel/c}, presets: {hostMetrics: {enabled: true}}}`,
		`mode = "daemonset", image.repository = "otel/c", presets.hostMetrics.enabled = True`,
		`mode = "daemonset"; image { repository = "otel/c" }; presets { hostMetrics { enabled = true } }`,
	}},
}

func TestFixtureRendersAsHelmDoes(t *testing.T) { compare(t, shop(t)) }

func TestCorpusRendersAsHelmDoes(t *testing.T) {
	corpus := testenv.Shared(t, "corpus", "charts")
	entries, err := os.ReadDir(corpus)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) { compare(t, filepath.Join(corpus, entry.Name())) })
	}
}

func shop(t *testing.T) string {
	return filepath.Join(testenv.Root(t), "e2e", "charts", "testdata", "shop")
}

func compare(t *testing.T, chart string) {
	isolate(t)
	name, server := filepath.Base(chart), serve(t, chart)
	if len(changes[name]) == 0 {
		t.Fatal("the chart has no row in changes")
	}
	for _, lang := range languages {
		t.Run(lang, func(t *testing.T) {
			dir := t.TempDir()
			run(t, dir, "init", "--lang", lang)
			run(t, dir, "add", "helm", server.URL, name, "--name", "it", "--version", ">=0.0.0-0")
			for i, c := range changes[name] {
				t.Run(fmt.Sprint(i), func(t *testing.T) {
					body := map[string]string{"kcl": "values = it.Values {" + c.kcl + "}", "pkl": "values { " + c.pkl + " }"}[lang]
					want := outside(t, "helm", "template", name, chart, "--kube-version", initVersion, "--include-crds", "-f", write(t, t.TempDir(), "values.yaml", c.yaml))
					same(t, want, render(t, dir, lang, body))
				})
			}
			// A chart's ci folder holds the values that its authors test.
			files, _ := filepath.Glob(filepath.Join(chart, "ci", "*.yaml"))
			for _, file := range files {
				t.Run(filepath.Base(file), func(t *testing.T) {
					body := fmt.Sprintf(map[string]string{"kcl": "valueFiles = [%q]", "pkl": "valueFiles { %q }"}[lang], file)
					same(t, outside(t, "helm", "template", name, chart, "--kube-version", initVersion, "--include-crds", "-f", file), render(t, dir, lang, body))
				})
			}
		})
	}
}

func TestKnitProjectRendersUnchanged(t *testing.T) {
	isolate(t)
	dir, server := t.TempDir(), serve(t, shop(t))
	if err := os.CopyFS(dir, os.DirFS("testdata/knit-project")); err != nil {
		t.Fatal(err)
	}
	const file = "vendored/helm/shop/chart.k"
	text, err := os.ReadFile(filepath.Join(dir, file))
	if err != nil {
		t.Fatal(err)
	}
	write(t, dir, file, strings.ReplaceAll(string(text), "REPOSITORY", server.URL))
	want := outside(t, "helm", "template", "old", shop(t), "--include-crds", "--set", "replicas=2")
	// knit's namespace is empty, which helm cannot be asked for.
	same(t, []byte(strings.Replace(string(want), `namespace: "default"`, `namespace: ""`, 1)), run(t, dir, "render"))
}

func TestKclipperCall(t *testing.T) {
	isolate(t)
	dir, server := t.TempDir(), serve(t, shop(t))
	write(t, dir, "more.yaml", "{replicas: 5, limit: 7}")
	write(t, dir, "main.k", `import helm
import manifests

manifests.yaml_stream(helm.template(helm.Chart {
    chart = "shop"
    repoURL = "@ours"
    repositories = [{name = "ours", url = "`+server.URL+`"}]
    targetRevision = "1.2.0"
    namespace = "team"
    skipHooks = True
    valueFiles = ["more.yaml"]
    values = {limit = 8}
    postRenderer = lambda object: helm.Resource -> helm.Resource {
        object | {spec.replicas = object.spec.replicas + 1} if object.kind == "Deployment" else object
    }
}))
`)
	want := outside(t, "helm", "template", "shop", shop(t), "--include-crds", "--no-hooks", "-n", "team", "--set", "replicas=6", "--set-json", "limit=8")
	same(t, want, run(t, dir, "render"))
}

func TestLibraryOutsideAProject(t *testing.T) {
	isolate(t)
	want := outside(t, "helm", "template", "shop", shop(t), "--include-crds")
	for file, text := range map[string]string{
		"main.k":   "import manifests\nimport knit.helm\nmanifests.yaml_stream(helm.template({repository = %q, name = \"shop\", version = \"1.2.0\"}))\n",
		"main.pkl": "import \"@knit/helm.pkl\"\noutput {\n  value = helm.template(new helm.Chart { repository = %q; name = \"shop\"; version = \"1.2.0\" })\n  renderer = new YamlRenderer { isStream = true; omitNullProperties = false }\n}\n",
	} {
		t.Run(file, func(t *testing.T) {
			dir := t.TempDir()
			write(t, dir, file, fmt.Sprintf(text, filepath.ToSlash(shop(t))))
			same(t, want, run(t, dir, "render"))
		})
	}
}
