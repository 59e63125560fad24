package krm_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/functions/krm"
)

func TestRefusedInput(t *testing.T) {
	nested := func(levels int) string { return strings.Repeat(`{"a": `, levels) + "1" + strings.Repeat("}", levels) }
	for name, c := range map[string]struct{ input, want string }{
		"DeepJSON":    {nested(257), "more than 256 levels"},
		"DeepYAML":    {"a: " + nested(256), "more than 256 levels"},
		"DeepestJSON": {nested(256), ""},
		"ManyValues":  {"a: [" + strings.Repeat("1,", 4_000_000) + "]", "limit of 4000000 values"},
		"Tab":         {"kind: A\nspec:\n\ta: 1\n", "stdin:3: invalid YAML"},
	} {
		_, _, err := process(t, krm.Table{}.Run, c.input)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
