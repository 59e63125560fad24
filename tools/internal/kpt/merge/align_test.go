package merge

import (
	"math/rand/v2"
	"testing"
)

func TestKeptLinesAreEqualAndInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	lines := func() (out []string) {
		for range r.IntN(12) {
			out = append(out, []string{"a", " b", "  c", ""}[r.IntN(4)])
		}
		return out
	}
	for range 5000 {
		a, b, last := lines(), lines(), -1
		at := kept(a, b)
		for i, j := range at {
			if j >= 0 && (j <= last || i < len(a) && a[i] != b[j]) || len(at) != len(a)+1 || at[len(a)] != len(b) {
				t.Fatalf("kept(%q, %q) = %v", a, b, at)
			}
			last = max(last, j)
		}
	}
}
