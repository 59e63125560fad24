package krm_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
)

// rename gives the item called a the name b, in place, and then returns err.
type rename struct{ err error }

func (r rename) Run(_ context.Context, list *krm.List) error {
	for _, item := range list.Items {
		if item.GetName() == "a" {
			name, err := item.Pipe(yaml.Lookup("metadata", "name"))
			if err != nil {
				return err
			}
			name.YNode().Value = "b"
		}
	}
	return r.err
}

func process(t *testing.T, f krm.Function, input string) (stdout, stderr string, err error) {
	t.Helper()
	var out, log strings.Builder
	err = krm.Process(t.Context(), f, strings.NewReader(input), &out, &log)
	return out.String(), log.String(), err
}

func TestFormsKeepTheirText(t *testing.T) {
	const (
		list = "kind: ResourceList\nitems:\n"
		odd  = "# Odd.\n-   kind:   X  # Spaced.\n    data: &d {mode: 0644,  on: yes}\n    again: *d\n\n"
		a    = "- kind: X\n  metadata:\n    name: a # Mine.\n  text: |\n    - one\n\n    two\n"
	)
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	for name, input := range map[string]string{
		"ResourceList": list + odd + a + odd + "functionConfig:\n  kind: Other\n",
		"Wide":         list + "  - kind: X\n    metadata:\n      name: a\n    list:\n      - 1\n  - {kind:   Z}\n",
		"List":         "items:\n" + a + odd + "kind: List\n",
		"CRLF":         crlf(list + odd + a),
		"Stream":       "# Licence.\n---\nkind:   X\n---\n# Only this.\n---\n# Head.\nkind: X\nmetadata:\n  name: a\n--- # Last.\nkind:  Z",
		"JSON":         `{"kind":"ResourceList","items":[{ "x": "\ud83d\ude00" },{"metadata":{"name":"a"},"n":1.0}]}` + "\n",
		"Comments":     "# Nothing.\n",
		"Empty":        "",
		"NoItems":      "kind: ResourceList\nitems: []\n",
	} {
		t.Run(name, func(t *testing.T) {
			want := strings.NewReplacer("name: a", "name: b", `"name":"a"`, `"name":"b"`).Replace(input)
			for _, bom := range []string{"", "\uFEFF"} {
				got, _, err := process(t, rename{}.Run, bom+input)
				if diff := cmp.Diff(want, got); err != nil || diff != "" {
					t.Errorf("error %v (-want +got):\n%s", err, diff)
				}
			}
		})
	}
}

func TestSharedAnchorsDoNotShareChanges(t *testing.T) {
	got, _, err := process(t, rename{}.Run, "kind: List\nitems:\n- metadata: &m\n    name: a\n- spec:\n    <<: *m\n    x: 1\n")
	want := "kind: List\nitems:\n- metadata:\n    name: b\n- spec:\n    name: a\n    x: 1\n"
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
}

func TestFailureUndoesChanges(t *testing.T) {
	const input = "kind: ResourceList\nitems:\n- metadata: {name:   a}\n"
	got, stderr, err := process(t, rename{errors.New("no luck")}.Run, input)
	if !errors.Is(err, krm.ErrFailed) || stderr != "error: no luck\n" {
		t.Errorf("got error %v and stderr %q", err, stderr)
	}
	if diff := cmp.Diff(input+"results:\n- message: no luck\n  severity: error\n", got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestBadInput(t *testing.T) {
	for input, want := range map[string]string{
		"kind: X\n---\nkind: X\na: b: c\n":                    "stdin:4: invalid YAML: mapping values",
		"kind: X\n---\na: 1\na: 2\n":                          "stdin:4:1: a: the key is already given on line 3",
		"kind: ResourceList\nitems:\n- kind: X\n- 3\n":        "stdin:4: a resource must be an object, not a number",
		"kind: ResourceList\nitems: {}\n":                     "stdin:2: items must be a list",
		"kind: resourcelist\nitems: []\nfunctionConfig: {}\n": "must have the kind ResourceList",
		"a: &a [*a]\n": "is inside its own anchor",
		"a: \xff\n":    "UTF-8",
		"a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300): "levels deep",
	} {
		if stdout, _, err := process(t, rename{}.Run, input); err == nil || !strings.Contains(err.Error(), want) || stdout != "" {
			t.Errorf("%q: got %q and error %v, want one with %q", input, stdout, err, want)
		}
	}
}
