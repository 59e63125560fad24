package helm

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/schemas/builtin"
)

func manifest(kind, metadata string) string {
	return "apiVersion: v1\nkind: " + kind + "\nmetadata:\n  name: " + metadata + "\n"
}

// A harness calls helm.template on one chart.
type harness struct {
	function engine.Function
	loads    int
	warnings []string
	notes    []string
	volatile bool
}

func newHarness(t *testing.T, chart fetchtest.Files) *harness {
	for _, name := range []string{"KUBE_API_VERSIONS", "ARGOCD_APP_NAMESPACE", "ARGOCD_APP_NAME"} {
		t.Setenv(name, "")
	}
	h := &harness{}
	h.function = Function(Options{
		KubeVersion: func(context.Context) (builtin.Version, error) { return builtin.ParseVersion("1.36") },
		Load: Once(func(_ context.Context, _ fetch.Client, ref Ref) (*Chart, error) {
			h.loads++
			return Open(ref, packChart(t, "1.0.0", chart))
		}),
	})
	return h
}

// names returns the names of the objects, or the error.
func (h *harness) names(t *testing.T, fields string) string {
	parsed, err := document.ParseJSON([]byte(`{"library": 1, "chart": {"repository": "x", "name": "web"` + fields + `}}`))
	if err != nil {
		t.Fatal(err)
	}
	list, err := h.function(t.Context(), engine.Call{Keywords: parsed[0], Volatile: func() { h.volatile = true }, Warn: func(d diag.Diagnostic) {
		// A workspace says each thing once.
		if first := strings.Fields(d.Message)[0]; d.Severity == diag.Warning && !slices.Contains(h.warnings, first) {
			h.warnings = append(h.warnings, first)
		} else if d.Severity == diag.Info && !slices.Contains(h.notes, d.Message) {
			h.notes = append(h.notes, d.Message)
		}
	}})
	if err != nil {
		return err.Error()
	}
	var names []string
	for _, o := range list.Items() {
		names = append(names, o.Get("metadata", "name").Text())
	}
	return strings.Join(names, " ")
}

func TestTemplate(t *testing.T) {
	h := newHarness(t, fetchtest.Files{
		"Chart.yaml":                  "apiVersion: v2\nname: web\nversion: 1.0.0\nkubeVersion: '>=1.20.0'\ndependencies: [{name: db, version: 1.0.0, alias: store, condition: store.enabled}]",
		"values.yaml":                 "m: {a: 1}",
		"values.schema.json":          `{"properties": {"m": {"type": "object"}}}`,
		"charts/db/Chart.yaml":        "apiVersion: v2\nname: db\nversion: 1.0.0",
		"charts/db/templates/db.yaml": manifest("D", "{{ .Chart.Name }}"),
		"crds/c.yaml":                 manifest("C", "crd"),
		"templates/NOTES.txt":         "not: yaml: at all",
		"templates/hooks.yaml":        manifest("F", "test\n  annotations: {helm.sh/hook: test}") + "---\n" + manifest("E", "hook\n  annotations: {helm.sh/hook: pre-install}"),
		"templates/a.yaml": manifest("A", `{{ .Release.Name }}/{{ .Release.Namespace }}/{{ .Capabilities.KubeVersion.Minor }}/{{ .Capabilities.APIVersions.Has "x/v1" }}/{{ len .Values.m }}`) +
			`{{ $_ := set .Values.m "b" 2 }}{{ if .Values.bad }}{{ fail "no good" }}{{ end }}`,
	})
	for _, c := range [][2]string{
		{`, "values": {"store": {"enabled": false}}`, "web/default/36/false/1 crd hook test"},
		{``, "web/default/36/false/1 crd store hook test"},
		{`, "values": {"m": {"a": null}}, "skipTests": true`, "web/default/36/false/0 crd store hook"},
		{`, "releaseName": "r", "namespace": "n", "kubeVersion": "1.30", "capabilities": {"apiVersions": ["x/v1"]}, "skipCRDs": true, "skipHooks": true`, "r/n/30/true/1 store"},
		{`, "values": {"bad": true}`, "execution error at (web/templates/a.yaml:5:"},
		{`, "values": {"m": 1}`, "got number, want object"},
		{`, "kubeVersion": "1.19"`, "needs Kubernetes >=1.20.0"},
		{`, "releaseName": "A B"`, `release name "A B"`},
		{`, "valueFiles": ["none.yaml"]`, "cannot read a value file"},
	} {
		if got := h.names(t, c[0]); got != c[1] && (!strings.HasPrefix(got, "cannot") || !strings.Contains(got, c[1])) {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
		}
	}
	t.Setenv("KUBE_API_VERSIONS", "v1,x/v1")
	t.Setenv("ARGOCD_APP_NAMESPACE", "argo")
	if got := h.names(t, ""); !strings.HasPrefix(got, "web/argo/36/true/1 ") {
		t.Errorf("with Argo CD's variables: got %s", got)
	}
	// The warning is of the calls that name another version.
	if h.loads != 1 || !slices.Equal(h.warnings, []string{"web"}) {
		t.Errorf("got %d loads and the warnings %v, want one of each", h.loads, h.warnings)
	}
}

func TestDeleteHooks(t *testing.T) {
	hook := func(name, events string) string {
		return manifest("A", name+"\n  annotations: {helm.sh/hook: '"+events+"'}") + "---\n"
	}
	chart := fetchtest.Files{"templates/a.yaml": hook("a", "pre-delete") + hook("b", "Post-Delete, pre-rollback") + hook("c", "post-rollback") +
		hook("d", "pre-install,pre-delete") + hook("e", "pre-upgrade,pre-rollback")}
	for name, c := range map[string]struct{ fields, argo, want, note string }{
		"Default":      {want: "d e", note: "A a (pre-delete), A b (post-delete, pre-rollback), A c (post-rollback);"},
		"Kept":         {fields: `, "keepDeleteHooks": true`, want: "a b c d e"},
		"Refused":      {fields: `, "keepDeleteHooks": false`, want: "d e"},
		"NoHooks":      {fields: `, "keepDeleteHooks": true, "skipHooks": true`},
		"Argo":         {argo: "shop", want: "a b c d e"},
		"ArgoRefusing": {fields: `, "keepDeleteHooks": false`, argo: "shop", want: "d e"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, chart)
			t.Setenv("ARGOCD_APP_NAME", c.argo)
			for range 2 {
				if got := h.names(t, c.fields); got != c.want {
					t.Errorf("got %s, want %s", got, c.want)
				}
			}
			if len(h.notes) != min(len(c.note), 1) || !strings.Contains(strings.Join(h.notes, ""), c.note) {
				t.Errorf("got the notes %q, want %q", h.notes, c.note)
			}
		})
	}
}

func TestUnstableTemplates(t *testing.T) {
	h := newHarness(t, fetchtest.Files{
		"templates/_name.tpl":   `{{ define "name" }}a{{ randAlphaNum 20 }}{{ end }}`,
		"templates/random.yaml": manifest("A", `{{ include "name" . }}`),
		"templates/clock.yaml":  manifest("B", `y{{ now | date "2006" }}`),
		"templates/test.yaml":   manifest("C", "a{{ uuidv4 }}\n  annotations: {helm.sh/hook: test}"),
		"templates/steady.yaml": manifest("D", `{{ .Release.Name | default (randAlpha 5) }}`),
	})
	h.names(t, `, "skipTests": true`)
	h.names(t, `, "skipTests": true`)
	if diff := cmp.Diff([]string{"web/templates/clock.yaml", "web/templates/random.yaml"}, h.warnings); diff != "" {
		t.Error(diff)
	}
}

func TestAChartThatReadsTheClockIsVolatileThoughItSeemsSteady(t *testing.T) {
	for name, want := range map[string]bool{`a{{ gt (now | unixEpoch | int) 1 }}`: true, "a": false} {
		h := newHarness(t, fetchtest.Files{"templates/a.yaml": manifest("A", name)})
		if h.names(t, ""); h.volatile != want || len(h.warnings) > 0 {
			t.Errorf("%s: volatile is %v, with the warnings %v", name, h.volatile, h.warnings)
		}
	}
}

func TestCRDs(t *testing.T) {
	const kind = "CustomResourceDefinition"
	chart, err := Open(Ref{}, packChart(t, "1.0.0", fetchtest.Files{
		"crds/a.yaml":           manifest(kind, "a"),
		"charts/db/Chart.yaml":  "apiVersion: v2\nname: db\nversion: 1.0.0",
		"charts/db/crds/b.yaml": manifest(kind, "b"),
		"templates/c.yaml":      manifest(kind, "a") + "---\n" + manifest("Pod", "p") + "---\n" + manifest(kind, "{{ .Chart.Name }}"),
	}))
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	files, err := chart.CRDs(t.Context(), builtin.Default)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		got[file.Path] = string(file.Data)
	}
	want := map[string]string{"web/crds/a.yaml": manifest(kind, "a"), "web/charts/db/crds/b.yaml": manifest(kind, "b"), "web/templates/c.yaml": manifest(kind, "web")}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
