package kcl

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

// escapes finds what KCL reads otherwise than Go does, and passes over the other escapes.
var escapes = regexp.MustCompile(`(?s)\\\$\{\w+\}|\\.|\$\{`)

// unquote reads a string literal by KCL's rules.
func unquote(t *testing.T, literal string) string {
	t.Helper()
	if raw, ok := strings.CutPrefix(literal, `r"`); ok {
		raw = strings.TrimSuffix(raw, `"`)
		if strings.ContainsAny(raw, "\"\r\n") || strings.HasSuffix(raw, `\`) {
			t.Fatalf("%s is not one raw string", literal)
		}
		return raw
	}
	text, err := strconv.Unquote(escapes.ReplaceAllStringFunc(literal, func(found string) string {
		if found == "${" {
			t.Fatalf("%s interpolates", literal)
		}
		if strings.HasPrefix(found, `\${`) {
			return found[1:]
		}
		return found
	}))
	if err != nil {
		t.Fatalf("%s: %v", literal, err)
	}
	return text
}

func TestNamesThatKCLCannotDeclare(t *testing.T) {
	for _, name := range []string{"", `${"`, "${\n"} {
		if declared, ok := attributeName(name); ok {
			t.Errorf("%q is declared as %s", name, declared)
		}
	}
}

// FuzzQuote holds that text stays text as a string, an attribute's name and a line of a docstring.
func FuzzQuote(f *testing.F) {
	for _, seed := range []string{"", "if", "_a", "${a} ${", `\${a}`, `a"b\`, `""""`, `\"""`, "\t\n\x00\u2028😀\U000e0001"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip()
		}
		literals := []string{quote(text), stringLiteral(text)}
		if name, ok := attributeName(text); ok && strings.HasSuffix(name, `"`) {
			literals = append(literals, name)
		} else if ok && (strings.TrimPrefix(name, "$") != text || keywords[name]) {
			t.Errorf("%q is declared as %s", text, name)
		}
		for _, literal := range literals {
			if got := unquote(t, literal); got != text {
				t.Errorf("%q is written as %s, which is %q", text, literal, got)
			}
		}
		// Even in a raw string, a backslash hides the next character from the search for its end.
		if line := docText(text); strings.Contains(escapes.ReplaceAllString(line, " "), `"""`) {
			t.Errorf("%s ends its docstring", line)
		}
	})
}
