package registry

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/weft/weft/e2e/cluster"
	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/source"
)

func TestMain(m *testing.M) { weft.Main(m) }

func run(t *testing.T, code int, args ...string) string {
	t.Helper()
	result, err := weft.Run(t.Context(), ".", args...)
	if err != nil || result.Code != code {
		t.Fatalf("weft %v: code %d, %v\n%s%s", args, result.Code, err, result.Stdout, result.Stderr)
	}
	return string(result.Stdout) + string(result.Stderr)
}

func imported(t *testing.T, language string, sources ...string) map[string]string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "models")
	run(t, 0, append([]string{"import", "--lang", language, "-o", dir}, sources...)...)
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, path))
			files[path] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func install(t *testing.T, c *cluster.Cluster, files []string) {
	t.Helper()
	var crds []*extv1.CustomResourceDefinition
	for _, file := range files {
		objects, err := object.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, o := range objects {
			if o["kind"] == "CustomResourceDefinition" {
				crds = append(crds, new(extv1.CustomResourceDefinition))
				if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o, crds[len(crds)-1]); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	if err := c.InstallCRDs(t.Context(), crds...); err != nil {
		t.Fatal(err)
	}
}

func TestCluster(t *testing.T) {
	c := cluster.ForTest(t)
	t.Setenv("KUBECONFIG", c.Kubeconfig())
	t.Setenv("KUBE_VERSION", "")
	served, _, err := source.Open(t.Context(), []string{source.ClusterPrefix}, source.Options{})
	if err != nil {
		t.Fatal(err)
	}

	t.Run("built-in kinds equal the embedded ones", func(t *testing.T) {
		if out := run(t, 1, "import", "cluster:", "--lang", "kcl", "-o", t.TempDir()); !strings.Contains(out, "only built-in kinds") {
			t.Error(out)
		}
		if diff := cmp.Diff(imported(t, "kcl", source.BuiltinPrefix+served.ClusterMinor), imported(t, "kcl", "cluster:", "--include", "*")); diff != "" {
			t.Errorf("run go tool mage generate:builtin (-embedded +served):\n%.3000s", diff)
		}
	})

	t.Run("custom kinds equal those of the files", func(t *testing.T) {
		sources := []string{filepath.Join(testenv.Root(t), "examples", "quickstart", "crds", "webapp.yaml")}
		// More than one page of them.
		for _, project := range []string{"gateway-api", "cert-manager", "crossplane", "config-connector"} {
			if folder, err := testenv.FindShared("corpus", "crds", project); err == nil {
				files, _ := filepath.Glob(filepath.Join(folder, "*.yaml"))
				sources = append(sources, files...)
			}
		}
		install(t, c, sources)
		for _, language := range []string{"kcl", "pkl"} {
			if diff := cmp.Diff(imported(t, language, sources...), imported(t, language, "cluster:"+cluster.ContextName)); diff != "" {
				t.Errorf("%s (-files +cluster):\n%.3000s", language, diff)
			}
		}
		if out := run(t, 0, "explain", "WebApp.spec", "--schema", "cluster:"); !strings.Contains(out, "CEL: ") {
			t.Errorf("the rules are lost:\n%s", out)
		}
		run(t, 0, "validate", "testdata/builtin.yaml", "--strict", "--schema", "cluster:")
	})

	t.Run("charts are rendered for its version", func(t *testing.T) {
		dir := t.TempDir()
		err := os.CopyFS(dir, fstest.MapFS{
			"main.k":             {Data: []byte("import knit.helm\nitems = helm.template(helm.Chart {repository = \"./c\", name = \"c\", version = \"1.0.0\"})")},
			"c/Chart.yaml":       {Data: []byte("{apiVersion: v2, name: c, version: 1.0.0}")},
			"c/templates/a.yaml": {Data: []byte("apiVersion: v1\nkind: Namespace\nmetadata:\n  name: minor-{{ .Capabilities.KubeVersion.Minor }}")},
		})
		if err != nil {
			t.Fatal(err)
		}
		if out := run(t, 0, "render", dir, "--schema", "cluster:"); !strings.Contains(out, "minor-"+strings.TrimPrefix(served.ClusterMinor, "1.")) {
			t.Errorf("want Kubernetes %s:\n%s", served.ClusterMinor, out)
		}
	})

	t.Run("refused credentials", func(t *testing.T) {
		config, err := clientcmd.LoadFromFile(c.Kubeconfig())
		if err != nil {
			t.Fatal(err)
		}
		for _, user := range config.AuthInfos {
			user.Token = "hunter2"
		}
		t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "config"))
		if err := clientcmd.WriteToFile(*config, os.Getenv("KUBECONFIG")); err != nil {
			t.Fatal(err)
		}
		out := run(t, 1, "explain", "Pod", "--schema", "cluster:")
		if !regexp.MustCompile(`^cluster:: https://\S+ refused the credentials in the kubeconfig\n$`).MatchString(out) {
			t.Error(out)
		}
	})
}
