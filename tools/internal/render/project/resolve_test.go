package project

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/fetch/fetchtest"
)

func crdOf(kind string) string {
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.cloud.example.io}
spec:
  group: cloud.example.io
  names: {kind: %[1]s, plural: %[2]ss}
  scope: Cluster
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`, kind, strings.ToLower(kind))
}

func TestDependenciesArePinned(t *testing.T) {
	fetchtest.Isolate(t)
	registry, repository := fetchtest.NewRegistry(t), fetchtest.NewRepository(t)
	web := fetchtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, crdOf("Web")) }))
	repository.Commit(fetchtest.Files{"crds/a.yaml": crdOf("Git"), "other.yaml": crdOf("Elsewhere")})
	push := func(name, tag, kind, dependsOn string) {
		stream := "apiVersion: meta.pkg.crossplane.io/v1\nkind: Provider\nmetadata: {name: a}\nspec: {dependsOn: [" + dependsOn + "]}\n" + crdOf(kind)
		registry.Push("acme/"+name, tag, fetchtest.Layer{Data: fetchtest.TarGz(t, fetchtest.Files{"package.yaml": stream})})
	}
	const family = `{provider: mirrored.example/acme/family, version: ">=v1.0.0"}`
	push("disks", "v2.1.0", "Older", family)
	push("disks", "v2.10.0", "Disk", family)
	push("disks", "v2.11.0-rc.1", "Candidate", family)
	push("disks", "v3.0.0", "Major", family)
	push("floating", "v2", "Floating", family)
	push("named", "stable", "Named", "")
	// It depends on what depends on it.
	push("family", "v1.5.0", "Family", `{provider: mirrored.example/acme/disks, version: v2}`)

	root := folderWith(t, map[string]string{UpboundName: upboundHead + fmt.Sprintf(`  imageConfig: [{matchImages: [{prefix: mirrored.example}], rewriteImage: {prefix: %q}}]
  dependsOn:
    - {provider: mirrored.example/acme/disks, version: v2}
    - {provider: mirrored.example/acme/floating, version: v2}
    - {provider: mirrored.example/acme/named, version: stable}
  apiDependencies:
    - git: {repository: %q, ref: main, path: crds}
    - http: {url: %q}
`, registry.Host, repository.URL, web.URL+"/crd.yaml")})
	open := func() *Project {
		t.Helper()
		p, err := Find(root)
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	generate := func(opts Options) *Plan {
		t.Helper()
		opts.Models = true
		plan, err := open().Plan(t.Context(), opts)
		if err == nil {
			_, err = plan.Apply(t.Context())
		}
		if err != nil {
			t.Fatal(err)
		}
		return plan
	}
	models := open().Crossplane.Models(engines.KCL)
	expect := func(when, want string) {
		t.Helper()
		entries, _ := os.ReadDir(filepath.Join(models, "io/example/cloud/v1"))
		var got []string
		for _, entry := range entries {
			got = append(got, strings.TrimSuffix(entry.Name(), ".k"))
		}
		if diff := cmp.Diff(strings.Fields(want), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", when, diff)
		}
	}

	generate(Options{})
	expect("at first", "disk family floating git named web")
	if pins := open().Lock.Dependencies; len(pins) != 6 || pins["mirrored.example/acme/disks v2"].Version != "v2.10.0" || disk.Exists(root, ConfigName) {
		t.Errorf("got the pins %v", pins)
	}

	push("disks", "v2.12.0", "Newer", family)
	repository.Commit(fetchtest.Files{"crds/b.yaml": crdOf("Later")})
	t.Setenv("WEFT_OFFLINE", "1")
	if err := os.RemoveAll(models); err != nil {
		t.Fatal(err)
	}
	if _, err := open().Prepare(t.Context(), Options{}); err != nil {
		t.Fatal(err)
	}
	expect("from the pins", "disk family floating git named web")

	extra := folderWith(t, map[string]string{"a.yaml": crdOf("Extra")})
	if _, err := open().Prepare(t.Context(), Options{Schemas: []string{extra}}); err != nil {
		t.Fatal(err)
	}
	expect("with more schemas", "disk family floating git named web")
	generate(Options{Schemas: []string{extra}})
	expect("with a stand-in", "extra")

	t.Setenv("WEFT_OFFLINE", "")
	plan := generate(Options{Update: true})
	expect("after an update", "family floating git later named newer web")
	if len(plan.Moved) != 2 || plan.Moved[1] != "mirrored.example/acme/disks v2: v2.10.0 to v2.12.0" {
		t.Errorf("got the moves %q", plan.Moved)
	}
}
