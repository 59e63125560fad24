package report

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/kcl/internal/link"
)

const (
	source = "a = A {\n    b = [{n = 1}, {n = 0}]\n}\nschema A:\n    b: [B]\n    n: int\n"
	failed = "EvaluationError\n --> /a.k:5:1\n  |\n5 |     b: [B]\n  |  Check failed on the condition: n: too small\n  |\n" +
		"note: backtrace:\n\t0: kcl_main\n\t\tat /a.k:2\n"
	refused = "error[E2G22]: TypeError\n --> /a.k:2:11\n  |\n2 | x\n  | ^ expected str\n  |\n"
)

func program(text, again string) *Program {
	return &Program{
		Sources: map[string]*Source{"/a.k": {Name: "a.k", Text: text}},
		Rerun:   func(*Source, string) (string, bool) { return again, true },
		Caller:  func() (*Source, int, string) { return nil, 0, again },
		SetAt:   func(*Source, *link.Part, bool) (diag.Position, string) { return diag.Position{}, again },
	}
}

func TestUnknownReportsAreLeft(t *testing.T) {
	for name, raw := range map[string]string{
		"Empty":       "",
		"Prose":       "the disk is full",
		"NoPlace":     "EvaluationError\nsomething\n",
		"OtherFile":   strings.ReplaceAll(refused, "/a.k", "/b.k"),
		"MoreAfter":   failed + "and another thing\n",
		"SecondIsOdd": refused + "\nerror[E1]: Odd\nno place\n",
	} {
		if text, ok := program(source, "").Rewrite(raw); ok {
			t.Errorf("%s gives %q", name, text)
		}
	}
}

func TestLongLinesAreCut(t *testing.T) {
	text, _ := program("\n"+strings.Repeat("é", 999)+"X"+strings.Repeat("é", 999), "").Rewrite(strings.Replace(refused, ":11", ":1000", 1))
	lines := strings.Split(text.Error(), "\n")
	if line := []rune(lines[1]); len(line) > 180 || line[len(lines[2])-1] != 'X' {
		t.Errorf("got:\n%s", text)
	}
}

// FuzzRewrite checks that whatever is rewritten begins with a place in the file.
func FuzzRewrite(f *testing.F) {
	f.Add(source, failed)
	f.Add(source, refused)
	f.Fuzz(func(t *testing.T, text, raw string) {
		if got, ok := program(text, raw).Rewrite(raw); ok && !strings.HasPrefix(got.Error(), "a.k:") {
			t.Errorf("got %q", got)
		}
	})
}
