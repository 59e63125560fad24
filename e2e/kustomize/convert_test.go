package kustomize

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/testenv"
)

// The overlays merge into a generator of their base, and patch an object by the name that it had before that base's prefix.
var overlays = map[string]string{
	"base/kustomization.yaml":  "resources: [web.yaml]\nnamePrefix: shop-\nlabels: [{pairs: {team: a}}]\nconfigMapGenerator: [{name: settings, files: [app.ini], options: {labels: {b: c}}}]\n",
	"base/app.ini":             "a=1\n",
	"base/web.yaml":            "# The shop.\napiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: web, image: web, envFrom: [{configMapRef: {name: settings}}]}]}\n",
	"extra/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ncommonAnnotations: {extra: \"yes\"}\n",
	"prod/kustomization.yaml":  "resources: [../base, ns.yaml]\nnamespace: prod\ncomponents: [../extra]\npatches: [{path: patch.yaml}]\nconfigMapGenerator: [{name: settings, behavior: merge, envs: [more.env]}]\n",
	"prod/ns.yaml":             "{apiVersion: v1, kind: Namespace, metadata: {name: prod}}\n",
	"prod/more.env":            "LEVEL=info\n",
	"prod/patch.yaml":          "apiVersion: v1\r\nkind: Pod\r\nmetadata: {name: web}\r\nspec: {hostname: web}\r\n",
	"test/kustomization.yaml":  "bases: [../base]\nimages: [{name: web, newTag: \"2\"}]\n",
}

func TestConvertedOverlaysRenderAsKustomizeBuilds(t *testing.T) {
	t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	for language, file := range map[string]string{"kcl": "main.k", "pkl": "main.pkl"} {
		dir := t.TempDir()
		for name, text := range overlays {
			write(t, filepath.Join(dir, "deploy", name), text)
		}
		run := func(args ...string) []byte {
			result, err := weft.Run(t.Context(), dir, args...)
			if err != nil || result.Code != 0 {
				t.Fatalf("weft %v: %v\n%s", args, err, result.Stderr)
			}
			return result.Stdout
		}
		run("init", "--lang", language)
		run("add", "k8s")
		run("convert", "deploy", "-o", file, "--force")
		if program, err := os.ReadFile(filepath.Join(dir, file)); err != nil || strings.Count(string(program), "The shop.") != 1 || !strings.Contains(string(program), "Pod {") {
			t.Errorf("the base is not written once, with its types (%v):\n%s", err, program)
		}
		for _, overlay := range []string{"prod", "test"} {
			want, err := exec.CommandContext(t.Context(), testenv.Program(t, "kustomize"), "build", filepath.Join(dir, "deploy", overlay)).Output()
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(objects(t, want), objects(t, run("render", "-D", "overlay="+overlay))); diff != "" {
				t.Errorf("%s in %s (-kustomize +weft):\n%s", overlay, language, diff)
			}
		}
	}
}
