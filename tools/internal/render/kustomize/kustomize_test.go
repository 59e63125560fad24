package kustomize

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/registry"
)

const cartCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: carts.shop.example.org}
spec:
  group: shop.example.org
  names: {kind: Cart, plural: carts}
  scope: Namespaced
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
              items:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [sku]
                items: {type: object, required: [sku], properties: {sku: {type: string}, count: {type: integer}}}
              refs:
                type: array
                items:
                  type: object
                  x-kubernetes-object-reference: {kind: {fromField: kind}, group: "", namespace: {fromField: namespace}}
                  properties: {kind: {type: string}, name: {type: string}, namespace: {type: string}}
              worker: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-field-meaning: podTemplate}
---
`

const cart = "apiVersion: shop.example.org/v1\nkind: Cart\nmetadata: {name: c}\n"

func parse(t *testing.T, text string) []*document.Node {
	t.Helper()
	docs, err := document.Parse("", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return docs
}

func build(t *testing.T, opts Options, kustomization, resources string) ([]*document.Node, error) {
	t.Helper()
	got, err := Function(completed(opts))(t.Context(), callOf(t, kustomization, resources))
	return got.Items(), err
}

func callOf(t *testing.T, kustomization, resources string) engine.Call {
	t.Helper()
	return engine.Call{Args: document.NewArray(parse(t, kustomization)[0], document.NewArray(parse(t, resources)...))}
}

func TestCustomResources(t *testing.T) {
	for name, c := range map[string]struct{ kustomization, others, spec, want string }{
		"MergeByKeys": {
			kustomization: `patches: [{target: {kind: Cart}, patch: {kind: Cart, metadata: {name: c}, apiVersion: shop.example.org/v1, spec: {items: [{sku: a, count: 2}], worker: {spec: {containers: [{name: x, image: new}]}}}}}]`,
			spec:          `{items: [{sku: a, count: 1}, {sku: b}], worker: {spec: {containers: [{name: x, image: old}, {name: z}]}}}`,
			want:          `{items: [{sku: a, count: 2}, {sku: b}], worker: {spec: {containers: [{name: x, image: new}, {name: z}]}}}`,
		},
		"References": {
			kustomization: `{namePrefix: p-, namespace: prod}`,
			others:        "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: old}}\n---\n",
			spec:          `{refs: [{kind: Secret, name: s}, {kind: ConfigMap, name: s}, {kind: Secret, name: s, namespace: old}, {kind: Secret, name: s, namespace: far}]}`,
			want:          `{refs: [{kind: Secret, name: p-s}, {kind: ConfigMap, name: s}, {kind: Secret, name: p-s, namespace: prod}, {kind: Secret, name: s, namespace: far}]}`,
		},
		"Template": {
			kustomization: `{labels: [{pairs: {a: b}, includeTemplates: true}], images: [{name: old, newTag: "2"}]}`,
			spec:          `{worker: {spec: {containers: [{name: x, image: old}]}}}`,
			want:          `{worker: {metadata: {labels: {a: b}}, spec: {containers: [{name: x, image: "old:2"}]}}}`,
		},
		"NoTemplate": {kustomization: `commonAnnotations: {a: b}`, spec: `{items: []}`, want: `{items: []}`},
		"Values": {
			kustomization: `commonAnnotations: {a: b}`,
			spec:          `{worker: null, v: ["yes", "010", 9007199254740993, 1.0, null, " a\n b\n"]}`,
			want:          `{worker: null, v: ["yes", "010", 9007199254740993, 1.0, null, " a\n b\n"]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := build(t, Options{Root: t.TempDir()}, c.kustomization, cartCRD+c.others+cart+"spec: "+c.spec)
			if err != nil {
				t.Fatal(err)
			}
			last := got[len(got)-1]
			if diff := cmp.Diff(parse(t, c.want)[0].Value(), last.Get("spec").Value()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestJSONPatchKeepsBlocks(t *testing.T) {
	const text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  run: &run >-\n    a\n      b\n  again: *run\n  keep: >+\n    a\n\n  tab: |2\n    \ta\n"
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "a.yaml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := build(t, Options{Root: root}, `{resources: [a.yaml], patches: [{target: {name: a}, patch: [{op: remove, path: /data/tab}]}]}`, "")
	if err != nil {
		t.Fatal(err)
	}
	first := got[0]
	if diff := cmp.Diff(map[string]any{"run": "a\n  b", "again": "a\n  b", "keep": "a\n\n"}, first.Get("data").Value()); diff != "" {
		t.Error(diff)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct{ kustomization, resources, want string }{
		{`resources: [gone.yaml]`, cart, "resources[0]: gone.yaml does not exist"},
		{`{}`, cart + "---\n" + cart, "given resource 2 (Cart c)"},
		{`{}`, "a: b", "given resource 1 is not a manifest"},
		{`{}`, "[{kind: Cart}]", "given resource 1 is a list"},
		{`{}`, cart + "---\n{apiVersion: v1, kind: Secret}", "given resource 2 (Secret) has no metadata.name"},
		{`namspace: a`, cart, `unknown field "namspace"`},
	} {
		root := t.TempDir()
		_, err := build(t, Options{Root: root}, c.kustomization, c.resources)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), root) || strings.Contains(err.Error(), ".weft-") {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

type pins map[string]string

func (p pins) Pin(key string) string  { return p[key] }
func (p pins) SetPin(key, pin string) { p[key] = pin }

func TestRepositoryIsPinned(t *testing.T) {
	testenv.Program(t, "git")
	repository := t.TempDir()
	for name, text := range map[string]string{"kustomization.yaml": "resources: [cart.yaml]\nnamePrefix: r-", "cart.yaml": cart} {
		if err := os.WriteFile(filepath.Join(repository, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, args := range []string{"init -b main", "add .", "-c user.name=a -c user.email=a@example.org commit -m a"} {
		if out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", repository}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	locked := pins{}
	opts := Options{Root: t.TempDir(), Pins: locked, Fetch: fetch.Client{CacheDir: t.TempDir()}}
	for range 2 {
		got, err := build(t, opts, `resources: ["file://`+repository+`?ref=main&timeout=9"]`, "")
		if err != nil || len(locked) != 1 || !strings.Contains(fmt.Sprint(got), `"r-c"`) {
			t.Fatalf("got %v, %v with pins %v", got, err, locked)
		}
		if err := os.RemoveAll(repository); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFileInABaseIsPinned(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(cart)) }))
	defer server.Close()
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, "base"), 0o750); err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{
		"ca.pem":                  pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		"base/kustomization.yaml": []byte(`resources: ["` + server.URL + `/cart.yaml"]`),
	} {
		if err := os.WriteFile(filepath.Join(root, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("SSL_CERT_FILE", filepath.Join(root, "ca.pem"))
	locked := pins{}
	opts := Options{Root: root, Pins: locked, Fetch: fetch.Client{CacheDir: t.TempDir()}}
	for range 2 {
		got, err := build(t, opts, `resources: [base]`, "")
		if err != nil || len(got) != 1 || !strings.HasPrefix(locked[server.URL+"/cart.yaml"], "sha256:") {
			t.Fatalf("got %v, %v with pins %v", got, err, locked)
		}
		server.Close()
	}
}

func TestPlainHTTPOnLoopback(t *testing.T) {
	fetchtest.Isolate(t)
	server := fetchtest.Serve(t, http.FileServerFS(fstest.MapFS{"cart.yaml": {Data: []byte(cart)}, "bare": {Data: []byte(cart)}, "a.env": {Data: []byte("a=b")}}))
	repository := fetchtest.NewRepository(t)
	repository.Commit(fetchtest.Files{"base/kustomization.yaml": `resources: ["` + server.URL + `/cart.yaml"]`})
	for kustomization, want := range map[string]string{
		`resources: ["` + server.URL + `/cart.yaml"]`:                         `"kind":"Cart"`,
		`resources: ["` + server.URL + `/bare"]`:                              `"kind":"Cart"`,
		`resources: ["` + repository.URL + `//base?ref=main"]`:                `"kind":"Cart"`,
		`configMapGenerator: [{name: m, envs: ["` + server.URL + `/a.env"]}]`: `"data":{"a":"b"}`,
	} {
		locked := pins{}
		got, err := build(t, Options{Root: t.TempDir(), Pins: locked}, kustomization, "")
		if err != nil || len(locked) == 0 || !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("%s: got %v, %v with pins %v", kustomization, got, err, locked)
		}
	}
}

// completed adds what a project would offer.
func completed(opts Options) Options {
	if opts.Pins == nil {
		opts.Pins = pins{}
	}
	opts.Registry = func(ctx context.Context) (*registry.Registry, diag.List, error) {
		return registry.Open(ctx, registry.Options{})
	}
	return opts
}
