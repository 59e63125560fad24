package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

const upboundHead = "apiVersion: meta.dev.upbound.io/v1alpha1\nkind: Project\nmetadata: {name: shop}\nspec:\n  repository: r.example/acme/shop\n"

func TestCrossplaneProject(t *testing.T) {
	root := folderWith(t, map[string]string{
		UpboundName:          upboundHead + "  paths: {functions: fns}\n  dependsOn: [{provider: r.example/a/b, version: v2}]\n",
		"fns/net/kcl.mod":    "",
		"fns/db.v2/main.pkl": "",
		"fns/other/go.mod":   "",
	})
	p, err := Find(filepath.Join(root, "fns", "net"))
	if err != nil || p.Root != root {
		t.Fatalf("got %+v, %v", p, err)
	}
	functions, err := p.Crossplane.Embedded()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range functions {
		line := f.Name + " " + f.Repository
		if f.Language != nil {
			line += " " + f.Language.Name
		}
		got = append(got, line)
	}
	want := []string{"acme-shopdb-v2 r.example/acme/shop_db.v2 pkl", "acme-shopnet r.example/acme/shop_net kcl", "acme-shopother r.example/acme/shop_other"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(&Package{APIVersion: "pkg.crossplane.io/v1", Kind: "Provider", Repository: "r.example/a/b", Version: "v2"}, p.Crossplane.Dependencies[0].Xpkg); diff != "" {
		t.Error(diff)
	}
}

func TestAManifestNamedUpboundIsNoProject(t *testing.T) {
	p, err := Find(folderWith(t, map[string]string{UpboundName: "apiVersion: v1\nkind: Namespace\n"}))
	if err != nil || p.Crossplane != nil {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestCrossplaneProjectMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"  paths: {apis: ../x}":                               "6:11: spec.paths.apis: must be a folder inside the project",
		"  dependsOn: [{provider: a/b}]":                      "spec.dependsOn[0]: needs apiVersion, kind, package and version",
		"  dependsOn: [{provider: 'u:p@a.b/c', version: v1}]": "without credentials",
		"  dependsOn: [null]":                                 "must name one package",
		"  apiDependencies: [null]":                           "must name one package",
		"  apiDependencies: [{type: crd}]":                    "spec.apiDependencies[0]: must name one package",
		"  apiDependencies: [{git: {ref: a}}]":                "spec.apiDependencies[0].git.repository: is required",
		"  functions: [{directory: {name: ../a}}]":            "spec.functions[0]: its name must be that of one folder",
	} {
		if _, err := Find(folderWith(t, map[string]string{UpboundName: upboundHead + text})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
