package engines_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/functions/engines"
)

func TestRelocate(t *testing.T) {
	const (
		source  = "a = 1\n\nb = c\n"
		block   = "spec:\n  source: |\n    a = 1\n\n    b = c\n"
		report  = "prog.k:3:5: no c\n    3 | b = c\n      |     ^"
		moved   = "f.yaml:5:9: no c\n    5 | b = c\n      |     ^"
		unmoved = "spec.source line 3, column 5: no c\n    3 | b = c\n      |     ^"
	)
	for name, c := range map[string]struct {
		source, file string
		line         int
		report, want string
	}{
		"Block":           {source, block, 0, report, moved},
		"Windows":         {source, "\uFEFF" + strings.ReplaceAll(block, "\n", "\r\n"), 0, report, moved},
		"Indicators":      {source, strings.Replace(block, "|", "|2- # why", 1), 0, report, moved},
		"BlankFirstLine":  {"\nb = c", "source: |\n\n  b = c", 0, "prog.pkl:2:1", "f.yaml:3:3"},
		"SecondOfTwo":     {source, block + block, 6, "prog.k:1", "f.yaml:8"},
		"EitherOfTwo":     {source, block + block, 0, report, "f.yaml: " + unmoved},
		"NoFile":          {source, "", 0, report, unmoved},
		"Folded":          {source, "source: >\n  a = 1\n\n\n  b = c\n", 0, report, "f.yaml: " + unmoved},
		"Escaped":         {source, `source: "a = 1\n\nb = c\n"`, 0, report, "f.yaml: " + unmoved},
		"Edited":          {source, strings.Replace(block, "1", "2", 1), 0, report, "f.yaml: " + unmoved},
		"OneQuotedLine":   {"b = c", "é: {source: 'b = c'}", 0, "prog.k:1:5", "f.yaml:1:18"},
		"PastTheEnd":      {source, block + "next: 1\n", 0, "prog.pkl:4:1: more", "f.yaml:5: more"},
		"NoLine":          {source, "", 0, "prog.pkl: too deep", "spec.source: too deep"},
		"OtherFiles":      {source, block, 0, "lib/prog.k:3: x\n    3 | y = z\n  at prog.k:1", "lib/prog.k:3: x\n    3 | y = z\n  at f.yaml:3"},
		"WiderNumber":     {source, "\n\n\n\n\n" + block, 0, "3 | b = c\n  |     ^", "10 | b = c\n   |     ^"},
		"FileOfThatName":  {"./prog.k", "source: ./prog.k", 0, report, report},
		"ShortenedSource": {source, block, 0, "    3 | ... = c", "    5 | ... = c"},
	} {
		in, cause := engines.Enclosure{Text: []byte(c.file), Line: c.line}, errors.New(c.report)
		if c.file != "" {
			in.File = "f.yaml"
		}
		got := engines.Program{Source: c.source}.Relocate(cause, "spec.source", in)
		if diff := cmp.Diff(c.want, got.Error()); diff != "" || !errors.Is(got, cause) {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
