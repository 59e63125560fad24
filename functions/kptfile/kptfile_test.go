package kptfile_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/functions/expr"
	"github.com/weft/weft/functions/kptfile"
)

const head = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n"

func TestParseRefuses(t *testing.T) {
	const step = "pipeline:\n  mutators:\n  - image: a\n"
	for text, want := range map[string]string{
		step + "    configmap: {}\n":              `Kptfile:8:5: pipeline.mutators[0].configmap: unknown field; did you mean "configMap"?`,
		step + "    exec: b\n":                    "Kptfile:7:5: pipeline.mutators[0]: a function needs either image or exec",
		step + "    configPath: ../a.yaml\n":      "inside the package",
		step + "    configMap: {a: [1]}\n":        "Kptfile:8:17: pipeline.mutators[0].configMap.a: must be a string",
		step + "    configMapExprs: [{key: a}]\n": "needs either value or valueExpr",
		step + "  -\n":                            "pipeline.mutators[1]: must be an object",
		"---\na: b\n":                             "one document, not 2",

		"  annotations:\n    expressions.weft.dev/mutators.1: 'when: a'\n" + step:        `no function "mutators.1"`,
		"  annotations:\n    expressions.weft.dev/mutators.0: |\n      whem: a\n" + step: `Kptfile:7:7: pipeline.mutators[0].whem: unknown field; did you mean "when"?`,
	} {
		if _, err := kptfile.Parse("Kptfile", []byte(head+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOpenPlacesSyntaxErrors(t *testing.T) {
	for _, name := range []string{"Kptfile", "a.yaml"} {
		files := kptfile.Files{"Kptfile": []byte(head)}
		files[name] = []byte("metadata:\n\tname: a\n")
		want := name + ":2: invalid YAML: found character that cannot start any token; indent with spaces, not tabs"
		if _, err := kptfile.Open("", files); err == nil || err.Error() != want {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestIgnoreCoversOnePackage(t *testing.T) {
	files := kptfile.Files{
		"Kptfile": []byte(head), ".krmignore": []byte("\uFEFFvalues.yaml\r\nsub\rchart/\n"), "values.yaml": {}, "chart/a.yaml": {}, "a.yml": {}, "README.md": {},
		"sub/Kptfile": []byte(head), "sub/.krmignore": []byte("/own.yaml\n"), "sub/values.yaml": {}, "sub/own.yaml": {},
	}
	tree, err := kptfile.Open("app", files)
	if err != nil {
		t.Fatal(err)
	}
	got := [][]string{tree.Root.Names, tree.Root.Subpackages[0].Names}
	if diff := cmp.Diff([][]string{{"Kptfile", "a.yml"}, {"sub/Kptfile", "sub/values.yaml"}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestParseKeepsScalarsAndPlaces(t *testing.T) {
	k, err := kptfile.Parse("Kptfile", []byte(head+`  annotations:
    expressions.weft.dev/mutators.1: |
      configMapExprs:
      - {key: a, valueExpr: "1 + 1"}
pipeline:
  mutators:
  - image: a
    when:   true
    configMap: {on: yes, mode: 0644, tag: 1.10, none: ~, day: 2024-01-02}
  - image: b
`))
	if err != nil {
		t.Fatal(err)
	}
	first, second := k.Pipeline.Mutators[0], k.Pipeline.Mutators[1]
	if diff := cmp.Diff(map[string]string{"on": "yes", "mode": "0644", "tag": "1.10", "none": "", "day": "2024-01-02"}, first.ConfigMap); diff != "" {
		t.Error(diff)
	}
	for want, e := range map[string]*expr.Source{
		"Kptfile:12:13 pipeline.mutators[0].when true":                        first.When,
		"Kptfile:8:29 pipeline.mutators[1].configMapExprs[0].valueExpr 1 + 1": second.ConfigMapExprs[0].ValueExpr,
	} {
		if got := e.Pos.String() + " " + e.Field + " " + e.Text; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
