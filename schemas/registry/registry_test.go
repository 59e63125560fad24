package registry_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/registry"
)

// serve makes the current context a cluster of some minor, with one CRD.
func serve(t *testing.T, minor string) {
	replies := map[string]string{
		"/version":    fmt.Sprintf(`{"major": "1", "minor": %q}`, minor),
		"/openapi/v3": `{"paths": {}}`,
		"/apis/apiextensions.k8s.io/v1/customresourcedefinitions": `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinitionList", "items": [{
			"metadata": {"name": "carts.example.org"},
			"spec": {"group": "example.org", "scope": "Cluster", "names": {"kind": "Cart", "plural": "carts"},
				"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}}]}}]}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, replies[r.URL.Path])
	}))
	t.Cleanup(server.Close)
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "config"))
	config := fmt.Sprintf("{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", server.URL)
	if err := os.WriteFile(os.Getenv("KUBECONFIG"), []byte("---\n"+config), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestVersion(t *testing.T) {
	for name, c := range map[string]struct {
		flag, project, variable, cluster string

		helm, minor string
		newer       bool
		warnings    int
	}{
		"Default":      {helm: "1.36.0", minor: "1.36"},
		"Flag":         {flag: "1.32.1", project: "1.33", variable: "1.34", cluster: "39", helm: "1.32.1", minor: "1.32"},
		"Project":      {project: "1.33", variable: "1.34", cluster: "35", helm: "1.33.0", minor: "1.33"},
		"Variable":     {variable: "1.34", cluster: "35", helm: "1.34.0", minor: "1.34"},
		"Cluster":      {cluster: "35+", helm: "1.35.0", minor: "1.35"},
		"Newest":       {flag: "1.37.9", helm: "1.37.9", minor: "1.37"},
		"NewerFlag":    {flag: "1.39", helm: "1.39.0", minor: "1.37", newer: true},
		"NewerCluster": {cluster: "39", helm: "1.39.0", minor: "1.37", newer: true},
		"OlderCluster": {cluster: "28", helm: "1.28.0", minor: "1.31", warnings: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("KUBE_VERSION", c.variable)
			opts := registry.Options{Minor: c.flag, ProjectMinor: c.project}
			if c.cluster != "" {
				serve(t, c.cluster)
				opts.Sources = []string{"cluster:"}
			}
			r, warnings, err := registry.Open(t.Context(), opts)
			if err != nil {
				t.Fatal(err)
			}
			if r = r.With(nil); r.Version().Text != c.helm || r.Minor() != c.minor || r.Version().Newer != c.newer || len(warnings) != c.warnings {
				t.Errorf("got %+v and the warnings %v", r.Version(), warnings)
			}
		})
	}
}

func TestDropped(t *testing.T) {
	r, _, err := registry.Open(t.Context(), registry.Options{})
	if err != nil {
		t.Fatal(err)
	}
	docs, _ := document.Read("c.yaml", []byte("apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nspec:\n  mode: Resources\n  resources: []\n"))
	if got := r.Dropped(docs[0]); len(got) != 1 || got[0].Field != "spec.resources" || len(got.Errors()) > 0 {
		t.Errorf("got %v, want a warning of spec.resources", got)
	}
}
