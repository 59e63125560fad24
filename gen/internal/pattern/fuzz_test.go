package pattern

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzPrint reads a printed pattern back as RE2, which must find the same match.
// e2e/celrules tries the real engines, and lookaround, which RE2 lacks.
func FuzzPrint(f *testing.F) {
	for _, seed := range [][2]string{
		{`^(?i)k[^a-c]{2,}?$`, "Kdd"}, {`(a|b|)*\\`, `ab\`}, {`[\x{d000}-\x{e000}"]|\pL+`, "é"}, {`(?s).\$\{|[^\s\S]`, "\n${"}, {`(?U)a+(?:^)?[]^-]`, "aa]"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, re2, text string) {
		want, err := regexp.Compile(re2)
		if err != nil || !utf8.ValidString(text) {
			t.Skip()
		}
		for _, dialect := range []Dialect{Rust, Java} {
			printed, err := dialect.Print(re2)
			if err != nil {
				t.Fatal(err)
			}
			if strings.ContainsFunc(printed, func(r rune) bool { return r < ' ' || r > '~' || r == '"' }) || strings.Contains(printed, "${") || strings.HasSuffix(printed, `\`) {
				t.Fatalf("%q is printed as %q, which cannot stand in a raw string", re2, printed)
			}
			if strings.Contains(printed, "(?<") || strings.Contains(printed, "(?!") {
				continue
			}
			got, err := regexp.Compile(printed)
			if err != nil {
				t.Fatalf("%q is printed as %q: %v", re2, printed, err)
			}
			if got.MatchString(text) != want.MatchString(text) || got.FindString(text) != want.FindString(text) {
				t.Errorf("%q is printed as %q, which differs on %q", re2, printed, text)
			}
		}
	})
}
