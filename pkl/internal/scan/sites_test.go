package scan

import (
	"strings"
	"testing"
)

func FuzzSites(f *testing.F) {
	for _, seed := range []string{
		`a { [k] { ...b.toMap() } for (x: Int in y) { r.renderValue(x) } }`, `a = "\\(b.f(`, "a { [", "a { ...", "class", "a: (", "a { [k] {",
		"a = " + strings.Repeat("(", 2*maxNesting), strings.Repeat("a {", 2*maxNesting),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, src string) {
		for _, s := range Sites(src) {
			if min(s.Start, s.End, s.Member, s.KeyEnd) < 0 || max(s.Start, s.End, s.Member, s.Object, s.KeyEnd+1) > len(src) {
				t.Fatalf("%+v is outside the source", s)
			}
		}
	})
}
