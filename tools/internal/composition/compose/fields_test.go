package compose

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCompositionFields(t *testing.T) {
	for name, c := range map[string]struct{ fields, want string }{
		"InputIsOpen": {"input: {anything: 1}", "<nil>"},
		"Misspelt":    {"inputs: {}", `test.yaml:6:5: spec.pipeline[0].inputs: unknown field; did you mean "input"?`},
		"OtherCase":   {"Input: {}", `test.yaml:6:5: spec.pipeline[0].Input: unknown field; did you mean "input"?`},
		"WouldSelectAll": {
			"requirements: {requiredResources: [{matchLabel: {a: b}}]}",
			`test.yaml:6:41: spec.pipeline[0].requirements.requiredResources[0].matchLabel: unknown field; did you mean "matchLabels"?`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			found, err := FindComposition("test.yaml", parse(t, "kind: Composition\nspec:\n  pipeline:\n  - step: a\n    functionRef: {name: f}\n    "+c.fields))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want, fmt.Sprint(found.unknown.Err())); diff != "" {
				t.Error(diff)
			}
		})
	}
}
