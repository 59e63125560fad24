package yamllayout

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRespace(t *testing.T) {
	for name, c := range map[string]struct{ old, text, want string }{
		"CommentedOut": {"a:\n  b: 1\n\n  # c: 2\nd: 1\n", "a:\n  b: 2\n  # c: 2\nd: 1\n", "a:\n  b: 2\n\n  # c: 2\nd: 1\n"},
		"Paragraphs":   {"a: 1\n\n# x\n\n\n# y\n\nb: 1\n", "a: 2\n# x\n\n# y\nb: 1\n", "a: 2\n\n# x\n\n\n# y\n\nb: 1\n"},
		"Indented":     {"a:\n  b: 1\n\n  # end\n", "a:\n  b: 1\n\n# end\n", "a:\n  b: 1\n\n  # end\n"},
		"Reindented":   {"a:\n    # x\n    b: 1\n", "a:\n  # x\n  b: 1\n", "a:\n  # x\n  b: 1\n"},
		"Repeated":     {"# x\na: 1\n\n# x\nb: 1\n", "# x\na: 2\n# x\nb: 1\n", "# x\na: 2\n\n# x\nb: 1\n"},
		"OneOfTwoGone": {"a: 1\n\n# x\nb: 1\n# x\nc: 1\n", "a: 1\n# x\nc: 1\n", "a: 1\n# x\nc: 1\n"},
		"Ends":         {"---\r\n\r\na: 1\r\n\r\n", "a: 2\n", "---\n\na: 2\n\n"},
		"Empty":        {"", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, Respace(c.old, c.text)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
