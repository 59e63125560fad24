package krm

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWriteKeepsLayout(t *testing.T) {
	for name, c := range map[string]struct{ old, changed, want string }{
		"blank lines":    {"a: 1\n\n# why\nb: 2\n\n\nc: 3\n", "a: 5\n# why\nb: 2\nc: 3\n", "a: 5\n\n# why\nb: 2\n\n\nc: 3\n"},
		"inserted item":  {"l:\n- name: a\n\n- name: b\n", "l:\n- name: x\n- name: a\n- name: b\n", "l:\n- name: x\n- name: a\n\n- name: b\n"},
		"both changed":   {"a: &x\n  k: 1\nb: *x\n", "a:\n  k: 2\nb:\n  k: 2\n", "a: &x\n  k: 2\nb: *x\n"},
		"anchor changed": {"a: &x\n  k: 1\nb: *x\n", "a:\n  k: 2\nb:\n  k: 1\n", "a: &x\n  k: 2\nb:\n  k: 1\n"},
		"anchor removed": {"a: &x 1\nb: *x\n", "b: 1\n", "b: 1\n"},
		"another type":   {"a: &x 1\nb: *x\n", "a: 1\nb: '1'\n", "a: &x 1\nb: '1'\n"},
		"merge key":      {"a: &x\n  k: 1\nb:\n  <<: *x\n", "a:\n  k: 1\nb:\n  k: 1\n  m: 2\n", "a: &x\n  k: 1\nb:\n  <<: *x\n  m: 2\n"},
		"commented out":  {"a:\n  b: 1\n\n  # c: 2\nd: 1\n\n", "a:\n  b: 1\n  # c: 2\nd: 2\n", "a:\n  b: 1\n\n  # c: 2\nd: 2\n\n"},
		"kept line ends": {"a: 1\n\nb: 1\n\n", "a: 1\nb: |+\n  x\n\n\n", "a: 1\n\nb: |+\n  x\n\n\n"},
		"block of text":  {"a: |\n  x\n\nb: 1\n", "a: |+\n  x\nb: 2\n", "a: |+\n  x\nb: 2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, end := range []string{"\n", "\r\n"} {
				old, err := ReadStream([]byte(strings.ReplaceAll(c.old, "\n", end)))
				if err != nil {
					t.Fatal(err)
				}
				changed, err := ReadStream([]byte(c.changed))
				if err != nil {
					t.Fatal(err)
				}
				got, err := old.Write([]Placed{{Item: changed.Items()[0]}}, false)
				if err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(strings.ReplaceAll(c.want, "\n", end), string(got)); diff != "" {
					t.Error(diff)
				}
			}
		})
	}
}
