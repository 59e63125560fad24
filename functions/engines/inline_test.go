package engines_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/functions/engines"
)

func TestRelocate(t *testing.T) {
	const (
		source  = "a = 1\n\nb = c\n"
		block   = "spec:\n  source: |\n    a = 1\n\n    b = c\n"
		moved   = "f.yaml:5:9: no c\n    5 | b = c\n      |     ^"
		unmoved = "spec.source line 3, column 5: no c\n    3 | b = c\n      |     ^"
	)
	at := func(file string, line, column int, message string) diag.Diagnostic {
		return diag.Diagnostic{Pos: diag.Position{File: file, Line: line, Column: column}, Message: message}
	}
	report, elsewhere := at("prog.k", 3, 5, "no c"), at("lib/prog.k", 3, 0, "x")
	report.Excerpt, elsewhere.Related = diag.Excerpt{Text: "b = c", Column: 5}, []diag.Related{{Message: "at", Pos: diag.Position{File: "prog.k", Line: 1}}}
	for name, c := range map[string]struct {
		source, file string
		line         int
		report       diag.Diagnostic
		want         string
	}{
		"Block":          {source, block, 0, report, moved},
		"Windows":        {source, "\uFEFF" + strings.ReplaceAll(block, "\n", "\r\n"), 0, report, moved},
		"Indicators":     {source, strings.Replace(block, "|", "|2- # why", 1), 0, report, moved},
		"BlankFirstLine": {"\nb = c", "source: |\n\n  b = c", 0, at("prog.pkl", 2, 1, ""), "f.yaml:3:3"},
		"SecondOfTwo":    {source, block + block, 6, at("prog.k", 1, 0, ""), "f.yaml:8"},
		"EitherOfTwo":    {source, block + block, 0, report, "f.yaml: " + unmoved},
		"NoFile":         {source, "", 0, report, unmoved},
		"Folded":         {source, "source: >\n  a = 1\n\n\n  b = c\n", 0, report, "f.yaml: " + unmoved},
		"Escaped":        {source, `source: "a = 1\n\nb = c\n"`, 0, report, "f.yaml: " + unmoved},
		"Edited":         {source, strings.Replace(block, "1", "2", 1), 0, report, "f.yaml: " + unmoved},
		"OneQuotedLine":  {"b = c", "é: {source: 'b = c'}", 0, at("prog.k", 1, 5, ""), "f.yaml:1:18"},
		"PastTheEnd":     {source, block + "next: 1\n", 0, at("prog.pkl", 4, 1, "more"), "f.yaml:5: more"},
		"NoLine":         {source, "", 0, at("prog.pkl", 0, 0, "too deep"), "spec.source: too deep"},
		"OtherFiles":     {source, block, 0, elsewhere, "lib/prog.k:3: x\n  at f.yaml:3"},
		"WiderNumber":    {source, "\n\n\n\n\n" + block, 0, report, "f.yaml:10:9: no c\n   10 | b = c\n      |     ^"},
		"FileOfThatName": {"./prog.k", "source: ./prog.k", 0, report, report.Error()},
		"PlaceInMessage": {source, block, 0, at("prog.k", 1, 0, `got "prog.k:3"`), `f.yaml:3: got "prog.k:3"`},
	} {
		in, cause := engines.Enclosure{Text: []byte(c.file), Line: c.line}, engine.Failed(c.report)
		if c.file != "" {
			in.File = "f.yaml"
		}
		got := engines.Program{Language: engines.LanguageOf(c.report.Pos.File), Source: c.source}.RelocateError(cause, "spec.source", in)
		if diff := cmp.Diff(c.want, got.Error()); diff != "" || !errors.Is(got, cause) {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
