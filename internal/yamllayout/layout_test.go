package yamllayout

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/document"
)

// expanded returns a document as a reader gives it, without anchors, aliases or merge keys.
func expanded(t *testing.T, text string) *yaml.Node {
	t.Helper()
	n := yaml.MustParse(text).YNode()
	if err := document.NewExpander("", len(text)).Expand(n); err != nil {
		t.Fatal(err)
	}
	Walk(n, func(n *yaml.Node) { n.Style, n.HeadComment, n.LineComment = 0, "", "" })
	return n
}

func TestPrint(t *testing.T) {
	const base, wide = "a: &x\n  k: 1\n", "a: &x\n  k: 1\n  m: 2\n"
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

		// As in kubectl, a << overrides the fields before it.
		"OverrideAfter":     {wide + "b:\n  <<: *x\n  k: 3\n", "{a: {k: 1, m: 2}, b: {m: 2, k: 4}}", wide + "b:\n  <<: *x\n  k: 4\n"},
		"OverriddenBefore":  {wide + "b:\n  k: 3\n  <<: *x\n", "{a: {k: 1, m: 2}, b: {k: 1, m: 2, z: 3}}", wide + "b:\n  k: 1\n  <<: *x\n  z: 3\n"},
		"ChangedBefore":     {wide + "b:\n  z: 0\n  k: 3\n  <<: *x\n", "{a: {k: 1, m: 2}, b: {z: 0, k: 4, m: 2}}", wide + "b:\n  z: 0\n  <<: *x\n  k: 4\n"},
		"BaseGainsEarlyKey": {base + "b:\n  m: 3\n  <<: *x\n", "{a: {k: 1, m: 2}, b: {m: 3, k: 1}}", wide + "b:\n  <<: *x\n  m: 3\n"},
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
			if read, err := document.Parse("", []byte(got)); err != nil || !document.Equal(read[0], Value(changed)) {
				t.Errorf("kubectl reads %v (%v), want %v", read, err, Value(changed))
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
