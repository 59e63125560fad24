package catalog

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/registry"
)

func parseItems(t testing.TB, stream string) []*yaml.RNode {
	t.Helper()
	items, err := (&kio.ByteReader{Reader: strings.NewReader(stream), OmitReaderAnnotations: true}).Read()
	if err != nil {
		t.Fatal(err)
	}
	return items
}

// transform returns the lines that a function added or changed, under the name of each item, and its results.
func transform(t *testing.T, image, config string, items []*yaml.RNode) (changes, results string) {
	t.Helper()
	f, ok := Lookup(newEnv(), image)
	if !ok {
		t.Fatalf("no function %s", image)
	}
	var before []string
	for _, item := range items {
		before = append(before, item.MustString())
	}
	list := &krm.List{Items: items, Config: yaml.MustParse(config), Log: io.Discard}
	if err := f(t.Context(), list); err != nil {
		return "", "failed: " + err.Error() + "\n"
	}
	var changed, found strings.Builder
	for i, item := range items {
		if after := item.MustString(); after != before[i] {
			fmt.Fprintf(&changed, "%s:\n", item.GetKind())
			old := strings.SplitAfter(before[i], "\n")
			count := map[string]int{}
			for _, line := range old {
				count[line]++
			}
			for line := range strings.Lines(after) {
				if count[line]--; count[line] < 0 {
					changed.WriteString("+ " + line)
				}
			}
		}
	}
	for _, r := range list.Results {
		fmt.Fprintln(&found, r)
	}
	return changed.String(), found.String()
}

// Each file after the input is a case: its name is an image and a config, and it holds what changes.
func TestTransformers(t *testing.T) {
	paths, err := filepath.Glob("testdata/transformers/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for i, c := range archive.Files[1:] {
			image, config, _ := strings.Cut(c.Name, " ")
			t.Run(filepath.Base(path)+"/"+image, func(t *testing.T) {
				items := parseItems(t, string(archive.Files[0].Data))
				changes, results := transform(t, image, config, items)
				if testenv.Update() {
					archive.Files[i+1].Data = []byte(changes + results)
				} else if diff := cmp.Diff(string(c.Data), changes+results); diff != "" {
					t.Errorf("%s (-want +got):\n%s", config, diff)
				}
				if again, _ := transform(t, image, config, items); again != "" {
					t.Errorf("a second run changed:\n%s", again)
				}
			})
		}
		if testenv.Update() {
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestImagesThatAreKnown(t *testing.T) {
	for image, want := range map[string]bool{
		"set-labels": true, "gcr.io/kpt-fn/set-labels:v0.2": true, "ghcr.io/kptdev/krm-functions-catalog/set-image:v9@sha256:ab": true,
		"gcr.io/kpt-fn/create-setters:v0.1": true, "ghcr.io/kptdev/krm-functions-catalog/upsert-resource:latest": true,
		"docker.io/kcllang/kpt-kcl:v0.2.0": true, "ghcr.io/weft/weft-krm": true,
		"example.org:5000/set-labels": false, "gcr.io/kpt-fn/gatekeeper:v0.2": false, "": false,
	} {
		if _, got := Lookup(newEnv(), image); got != want {
			t.Errorf("Lookup(%q) = %t, want %t", image, got, want)
		}
	}
}

func TestTableChooses(t *testing.T) {
	for name, c := range map[string]struct{ variable, config, want string }{
		"Kind":       {"", "{kind: SetLabels, labels: {a: b}}", "labels:"},
		"Variable":   {"set-labels", "{kind: ConfigMap, data: {a: b}}", "labels:"},
		"Annotation": {"set-labels", "{kind: ConfigMap, metadata: {annotations: {weft.dev/function: set-annotations}}, data: {a: b}}", "annotations:"},
		"Unknown":    {"weft-krm", "{kind: ConfigMap}", `there is no function "weft-krm"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(functionVariable, c.variable)
			list := &krm.List{Items: parseItems(t, "{apiVersion: v1, kind: Secret}"), Config: yaml.MustParse(c.config), Log: new(bytes.Buffer)}
			f, err := Named(newEnv(), "")
			if err == nil {
				err = f(t.Context(), list)
			}
			if got := fmt.Sprint(list.Items[0].MustString(), err); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s in it", got, c.want)
			}
		})
	}
}

func TestRegistriesAreReused(t *testing.T) {
	const augment = "{apiVersion: weft.dev/v1alpha1, kind: Augment, metadata: {name: %s}, spec: {targets: [{kind: Pod, fields: {spec.%s: {reference: Service}}}]}}"
	registries := Registries(registry.Options{})
	open := func(name, field string) *registry.Registry {
		r, err := registries(t.Context(), parseItems(t, fmt.Sprintf(augment, name, field)))
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	if first := open("a", "subdomain"); first != open("b", "subdomain") || first == open("a", "hostname") {
		t.Error("a registry must be shared exactly when the definitions have the same specs")
	}
}

func BenchmarkTransformers(b *testing.B) {
	const pair = `---
{apiVersion: v1, kind: Secret, metadata: {name: secret-%[1]d}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web-%[1]d}, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}},
  spec: {containers: [{name: web, image: "nginx:1", envFrom: [{secretRef: {name: secret-%[1]d}}]}]}}}}
`
	var stream strings.Builder
	for i := range 2500 {
		fmt.Fprintf(&stream, pair, i)
	}
	items, env := parseItems(b, stream.String()), newEnv()
	for name, data := range map[string]string{
		"set-labels": "a: b", "set-annotations": "a: b", "set-namespace": "namespace: prod",
		"ensure-name-substring": "prepend: dev-", "set-image": "name: nginx, newTag: v2",
	} {
		b.Run(name, func(b *testing.B) {
			f, _ := Lookup(env, name)
			for b.Loop() {
				b.StopTimer()
				list := &krm.List{Config: yaml.MustParse("{kind: ConfigMap, data: {" + data + "}}"), Log: io.Discard}
				for _, item := range items {
					list.Items = append(list.Items, item.Copy())
				}
				b.StartTimer()
				if err := f(b.Context(), list); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func newEnv() Env { return Env{Registry: Registries(registry.Options{})} }
