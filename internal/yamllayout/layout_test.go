package yamllayout

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// expanded returns a document as a reader gives it, without anchors, aliases or merge keys.
func expanded(t *testing.T, text string) *yaml.Node {
	t.Helper()
	var values any
	if err := yaml.Unmarshal([]byte(text), &values); err != nil {
		t.Fatal(err)
	}
	n := &yaml.Node{}
	if err := n.Encode(values); err != nil {
		t.Fatal(err)
	}
	return n
}

func TestPrint(t *testing.T) {
	const base = "a: &x\n  k: 1\n"
	for name, c := range map[string]struct{ old, changed, want string }{
		"BlankLines":    {"a: 1\n\nb: 2\n\n\nc: 3\n", "{a: 5, b: 2, c: 3}", "a: 5\n\nb: 2\n\n\nc: 3\n"},
		"InsertedItem":  {"l:\n- name: a\n\n- name: b\n", "l: [{name: x}, {name: a}, {name: b}]", "l:\n- name: x\n- name: a\n\n- name: b\n"},
		"ChangedItem":   {"l:\n- a\n\n- b\n", "l: [a, c]", "l:\n- a\n\n- c\n"},
		"BothChanged":   {base + "b: *x\n", "{a: {k: 2}, b: {k: 2}}", "a: &x\n  k: 2\nb: *x\n"},
		"AnchorChanged": {base + "b: *x\n", "{a: {k: 2}, b: {k: 1}}", "a: &x\n  k: 2\nb:\n  k: 1\n"},
		"AnchorRemoved": {"a: &x 1\nb: *x\n", "b: 1", "b: 1\n"},
		"AnchorReused":  {"a: &x 1\nb: *x\nc: &x 2\nd: *x\n", "{a: 1, b: 1, d: 2}", "a: &x 1\nb: *x\nd: 2\n"},
		"MergeKey":      {base + "b:\n  <<: *x\n", "{a: {k: 1}, b: {k: 1, m: 2}}", base + "b:\n  <<: *x\n  m: 2\n"},
		"MergeComments": {base + "b:\n  # base\n  <<: *x # all\n", "{a: {k: 1}, b: {k: 1, m: 2}}", base + "b:\n  # base\n  <<: *x # all\n  m: 2\n"},
		"InheritedGone": {"a: &x\n  k: 1\n  m: 2\nb:\n  <<: *x\n", "{a: {k: 1, m: 2}, b: {k: 1}}", base + "  m: 2\nb:\n  k: 1\n"},
	} {
		t.Run(name, func(t *testing.T) {
			layouts, old, changed := Table{}, expanded(t, c.old), expanded(t, c.changed)
			layouts.Note(old, c.old)
			layouts.Carry(old, changed)
			got, err := layouts.Print(changed, func(n *yaml.Node) (string, error) { return Encode(n, false) })
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestMergedTakesEachSidesChange(t *testing.T) {
	o, u, l := &yaml.Node{}, &yaml.Node{}, &yaml.Node{}
	layouts := Table{o: {gap: 1, alias: "a"}, u: {gap: 2, anchor: "up", alias: "b"}, l: {gap: 1, alias: "c"}}
	if got, want := layouts.Merged(o, u, l), (Layout{gap: 2, anchor: "up", alias: "c"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
