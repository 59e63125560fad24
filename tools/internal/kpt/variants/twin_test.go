package variants

import (
	"testing"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/diag"
)

func TestFind(t *testing.T) {
	for name, c := range map[string]struct {
		from         string
		line, column int
		to, want     string
	}{
		"Moved":        {"a: 1\nb: 2\nc: 3\n", 3, 1, "c: 4\n", "f:1:1"},
		"Indented":     {"a:\n  b: |\n    x\n    y z\n", 4, 7, "# c\na:\n    b: |\n        x\n        y z\n", "f:5:11"},
		"Folded":       {"a: >-\n  x + y\n", 2, 7, "a: >-\n  x +\n  y\n", "f:3:3"},
		"Edited":       {"a: |\n  x\n  y\n", 3, 3, "b: 1\na: |\n  w\n  y\n", "f:2:1"},
		"OnlyLine":     {"a:\n  b: 1\n", 2, 0, "\na:\n  b: 1\n", "f:3"},
		"Windows":      {"a: xyz\n", 1, 6, "\uFEFFb: 1\r\na: xyz\r\n", "f:2:6"},
		"Absent":       {"a:\n  b: 1\n", 2, 3, "c: 1\na: {}\n", "f:2:1"},
		"ByName":       {"l:\n- {name: a, v: 1}\n", 2, 13, "l:\n- {name: a, v: 2}\n- {name: b, v: 1}\n", "f:2:13"},
		"ByImage":      {"l:\n- {image: a, v: 1}\n", 2, 14, "l:\n- {image: a, v: 2}\n- {image: b}\n", "f:2:14"},
		"Repeated":     {"l:\n- w\n- x\n- x\n", 3, 3, "l:\n- x\n- x\n", "f:2:3"},
		"NewItem":      {"l:\n- x\n- w\n", 3, 3, "l:\n- x\n", "f:1:1"},
		"NewDocument":  {"kind: A\n---\nkind: B\n", 3, 1, "kind: A\n", "f"},
		"NextDocument": {"kind: B\nv: 1\n", 2, 1, "kind: A\nv: 1\n---\nkind: B\nv: 2\n", "f:5:1"},
		"Renumbered":   {"expressions.weft.dev/mutators.1: a\n", 1, 34, "expressions.weft.dev/mutators.1: b\nexpressions.weft.dev/mutators.0: a\n", "f:2:1"},
	} {
		t.Run(name, func(t *testing.T) {
			from, to := newVersion("", kptfile.Files{"f": []byte(c.from)}), newVersion("", kptfile.Files{"f": []byte(c.to)})
			at := diag.Position{Line: c.line, Column: c.column}
			if got := to.find(from, "f", from.nodeAt("f", at), at).pos.String(); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
