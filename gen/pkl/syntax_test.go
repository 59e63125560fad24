package pkl

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft/weft/gen/internal/layout"
)

var (
	stringSyntax = regexp.MustCompile(`^"((?:[^"\\\r\n]|\\["\\n]|\\u\{[0-9a-f]+\})*)"$`)
	escapeSyntax = regexp.MustCompile(`\\u\{\w+\}|\\.`)
	nameSyntax   = regexp.MustCompile("^(?:[A-Za-z_]\\w*|`[^`\\r\\n]+`)$")
)

// unquote reads a string literal by Pkl's rules.
func unquote(t *testing.T, literal string) string {
	t.Helper()
	found := stringSyntax.FindStringSubmatch(literal)
	if found == nil {
		t.Fatalf("%s is not one plain string", literal)
	}
	return escapeSyntax.ReplaceAllStringFunc(found[1], func(escape string) string {
		if code, err := strconv.ParseInt(strings.Trim(escape[2:], "{}"), 16, 32); err == nil {
			return string(rune(code))
		}
		return strings.Replace(escape[1:], "n", "\n", 1)
	})
}

// FuzzQuote holds that text stays text as a string, and that two fields get two properties.
func FuzzQuote(f *testing.F) {
	for _, seed := range [][2]string{{"", "_"}, {"output", "output_"}, {"`", "_60"}, {`\(a)"`, "if"}, {"\n\x00\u2028😀", "a b"}, {"`\n", "`_0A"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		if !utf8.ValidString(a) || !utf8.ValidString(b) || a == b {
			t.Skip()
		}
		if got := unquote(t, quote(a)); got != a {
			t.Errorf("%q is written as %s, which is %q", a, quote(a), got)
		}
		root := &layout.Object{Unit: &layout.Unit{}}
		root.Unit.Root, root.Fields = root, []*layout.Field{{Owner: root, Name: a}, {Owner: root, Name: b}}
		first, second := identifier(propertyName(root.Fields[0])), identifier(propertyName(root.Fields[1]))
		if first == second || !nameSyntax.MatchString(first) || keywords[first] {
			t.Errorf("%q and %q are declared as %s and %s", a, b, first, second)
		}
	})
}
