package variants

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/expr"
	"github.com/weft/weft/functions/kptfile"
)

func readVariant(spec string) (*Input, error) {
	return Read([]File{{"v.yaml", []byte(`apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata: {name: a.b}
spec:
  upstream: {repo: r, package: p}
  downstream: {repo: east, package: p}
  ` + spec)}})
}

func TestResolve(t *testing.T) {
	for name, c := range map[string]struct{ fields, want string }{
		"Plain":          {`configMap: {a: x}, configMapExprs: [{key: a, valueExpr: downstream.repo}, {key: b}]`, `configMap: {a: east, b: ""}`},
		"LaterValueWins": {`configMapExprs: [{key: a, valueExpr: context.a}, {key: a, value: x}]`, `configMap: {a: x}`},
		"UnknownKey":     {`configMapExprs: [{keyExpr: context.a, value: z}, {key: a, value: x}]`, `configMapExprs: [{keyExpr: context.a, value: z}, {key: a, value: x}]`},
		"ConfigPath":     {`configPath: c, configMapExprs: [{key: a, valueExpr: downstream.repo}]`, `configPath: c, configMapExprs: [{key: a, value: east}]`},
		"Literal":        {`configPath: c, configExprs: [{path: a, valueExpr: "[downstream.repo, 1]"}]`, `configPath: c, configExprs: [{path: a, valueExpr: '["east",1]'}]`},
		"TrueWhen":       {`when: downstream.repo == 'east'`, ``},
	} {
		t.Run(name, func(t *testing.T) {
			var texts [2]string
			for i, fields := range []string{c.want, c.fields} {
				in, err := readVariant("pipeline: {mutators: [{image: f, " + fields + "}]}")
				if err != nil {
					t.Fatal(err)
				}
				s, r := in.variants[0].Spec.Settings, resolver{ctx: t.Context(), known: expr.Vars{"downstream": map[string]string{"repo": "east"}}}
				if i == 1 {
					s = r.settings(s)
				}
				data, err := yaml.Marshal(s)
				if texts[i] = string(data); err != nil || r.err != nil {
					t.Fatal(err, r.err)
				}
			}
			if diff := cmp.Diff(texts[0], texts[1]); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestReadRefuses(t *testing.T) {
	for spec, want := range map[string]string{
		"pipelin: {}":    `v.yaml:7:3: spec.pipelin: unknown field; did you mean "pipeline"?`,
		"injectors: {}":  "v.yaml:7:3: spec.injectors: must be a list",
		"injectors: [~]": "v.yaml:7:15: spec.injectors[0]: must not be empty",
		"labels: {a: &e 1 + nope}\n  pipeline: {mutators: [{image: f, when: *e}]}": "v.yaml:7:22: spec.pipeline.mutators[0].when",
		"pipeline: {mutators: [{name: ok, <<: {image: f, name: a.b}}]}":            "must not contain a dot",
		"deletionPolicy: destroy":                                       "deletionPolicy must be delete or orphan",
		"pipeline: {mutators: [{image: f, name: a.b}]}":                 "must not contain a dot",
		"pipeline: {mutators: [{image: f, when: target.ok}]}":           "v.yaml:7:42: spec.pipeline.mutators[0].when",
		"packageContext: {dataExprs: [{key: a, valueExpr: context.a}]}": "spec.packageContext.dataExprs[0].valueExpr",
		"packageContext: {dataExprs: [{value: a}]}":                     "needs either key or keyExpr",
	} {
		if _, err := readVariant(spec); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", spec, err, want)
		}
	}
}

func TestEditKeepsExpressionsWithTheirFunction(t *testing.T) {
	in, err := readVariant("pipeline: {mutators: [{image: ours}]}")
	if err != nil {
		t.Fatal(err)
	}
	files := kptfile.Files{kptfile.Name: []byte(`apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: p
  annotations: {expressions.weft.dev/mutators.0: "when: context.a"}
pipeline:
  mutators:
  - image: theirs
`)}
	e := editor{in.variants[0], in, in.variants[0].Spec.Settings, "east/p"}
	for range 2 {
		if files, _, err = e.edit(files); err != nil {
			t.Fatal(err)
		}
		k, err := kptfile.Parse(kptfile.Name, files[kptfile.Name])
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range k.Functions() {
			got = append(got, fmt.Sprintln(f.Name, f.Image, f.When != nil))
		}
		if diff := cmp.Diff([]string{"PackageVariant.a.b..0 ours false\n", " theirs true\n"}, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestStateIsReadAsItWasWritten(t *testing.T) {
	origin := kptfile.Files{"a": []byte("<\u0085\ufffd>\r\n---\n"), "logo": {0xff, 0}, "empty": {}}
	want := state{origin: origin, base: origin, source: origin, rendered: kptfile.Files{"empty": {}}}
	data, err := want.encode()
	if err != nil {
		t.Fatal(err)
	}
	got, err := decodeState(data)
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(state{})); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for text, want := range map[string]string{
		"":                                "is damaged",
		string(data[:len(data)/2]):        "is damaged",
		`{"version": 1, "origin": []}`:    "origin: must be an object",
		`{"version": 2, "origin": "new"}`: "has version 2",
	} {
		if _, err := decodeState([]byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
