package merge

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/weft/weft/internal/testenv"
)

// A model gives a value to each variable of each container of each pod. Zero means absent.
type model [3][2][3]int

func (m model) files(split bool) Files {
	files := texts{}
	for p, containers := range m {
		name := "pods.yaml"
		if split {
			name = fmt.Sprintf("pod%d.yaml", p)
		}
		if files[name] != "" {
			files[name] += "---\n"
		}
		files[name] += fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata:\n  name: p%d\nspec:\n  containers:\n", p)
		for c, values := range containers {
			files[name] += fmt.Sprintf("  - name: c%d\n    env:\n    - name: FIXED\n", c)
			for v, value := range values {
				if value > 0 {
					files[name] += fmt.Sprintf("    - name: V%d%d%d\n      value: v%d%d%d-%d # Note %d%d%d-%d.\n", p, c, v, p, c, v, value, p, c, v, value)
				}
			}
		}
	}
	return filesOf(files)
}

// sortedLines leaves out order, which is open where both sides insert at one place.
func sortedLines(files Files) map[string][]string {
	out := map[string][]string{}
	for name, data := range files {
		out[name] = slices.Sorted(strings.Lines(string(data)))
	}
	return out
}

func seedRapid(t *testing.T) {
	t.Helper()
	testenv.Default(t, "rapid.seed", "9")
}

func TestProperties(t *testing.T) {
	seedRapid(t)
	rapid.Check(t, func(t *rapid.T) {
		var origin, upstream, local, both model
		for i := range 18 {
			p, c, v := i/6, i/3%2, i%3
			old, now := rapid.IntRange(0, 2).Draw(t, "old"), rapid.IntRange(0, 3).Draw(t, "new")
			origin[p][c][v], upstream[p][c][v], local[p][c][v], both[p][c][v] = old, old, old, now
			if rapid.Bool().Draw(t, "upstream") {
				upstream[p][c][v] = now
			} else {
				local[p][c][v] = now
			}
		}
		splitU, splitL := rapid.Bool().Draw(t, "splitU"), rapid.Bool().Draw(t, "splitL")
		o, u, l := origin.files(false), upstream.files(splitU), local.files(splitL)
		merge := func(u, l Files) Files {
			got, conflicts, err := Package(t.Context(), o, u, l, Options{})
			if err != nil || len(conflicts) > 0 {
				t.Fatal(err, conflicts)
			}
			return got
		}
		if diff := cmp.Diff(textsOf(u), textsOf(merge(u, o))) + cmp.Diff(textsOf(l), textsOf(merge(o, l))); diff != "" {
			t.Fatalf("with one side unchanged, the result is not the other: %s", diff)
		}
		if diff := cmp.Diff(sortedLines(both.files(splitU || splitL)), sortedLines(merge(u, l))); diff != "" {
			t.Fatalf("disjoint edits did not both survive: %s", diff)
		}
	})
}
