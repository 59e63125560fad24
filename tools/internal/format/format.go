// Package format lays out users' own KCL and Pkl files with the languages' formatters.
//
// [Plan] finds the files (find.go) and works out their new text, and only [Change.Write] writes.
// Packages kcl and pkl check that their formatter has lost nothing. No program is run.
package format

import (
	"context"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/kcl"
	"github.com/weft/weft/pkl"
)

// A Change is the new text of a file.
type Change struct {
	Path     string
	old, new string
}

// Write replaces the file, unless it has been edited since it was read.
func (c Change) Write() error {
	if now, err := os.ReadFile(c.Path); err != nil || string(now) != c.old {
		return fmt.Errorf("cannot write %s: it has changed since it was read", c.Path)
	}
	return output.Replace(c.Path, []byte(c.new))
}

// A Result has the files that differ, KCL's first, and the problems of those that cannot be formatted.
type Result struct {
	Changes  []Change
	Problems diag.List
}

// Plan formats in memory the sources at some paths. A language without files needs no tools.
func Plan(ctx context.Context, paths ...string) (*Result, error) {
	files, err := find(paths)
	if err != nil {
		return nil, err
	}
	r, sources := &Result{}, map[*engines.Language][]source{}
	for _, file := range files {
		switch data, err := os.ReadFile(file); {
		case err != nil:
			r.Problems.Addf(diag.Position{File: file}, "", "cannot read it: %v", disk.Cause(err))
		case !utf8.Valid(data):
			r.Problems.Addf(diag.Position{File: file}, "", "it must be saved as UTF-8")
		case !generatedMark().Match(document.Text(data)):
			sources[languageOf(file)] = append(sources[languageOf(file)], source{path: file, saved: string(data)})
		}
	}
	r.formatKCL(ctx, sources[engines.KCL])
	r.formatPkl(ctx, sources[engines.Pkl])
	return r, ctx.Err()
}

func (r *Result) formatKCL(ctx context.Context, sources []source) {
	e := kcl.New(engine.Config{})
	defer e.Close()
	for _, s := range sources {
		text, err := e.Format(ctx, s.text())
		r.add(s, text, diag.Of(err))
	}
}

func (r *Result) formatPkl(ctx context.Context, sources []source) {
	if len(sources) == 0 {
		return
	}
	texts := make([]string, len(sources))
	for i, s := range sources {
		texts[i] = s.text()
	}
	results, err := pkl.Format(ctx, texts)
	r.Problems = append(r.Problems, diag.Of(err)...)
	for i, result := range results {
		var problems diag.List
		if result.Problem != nil {
			problems = diag.List{*result.Problem}
		}
		r.add(sources[i], result.Text, problems)
	}
}

func (r *Result) add(s source, formatted string, problems diag.List) {
	if len(problems) > 0 {
		program := conceal.Program{Pkl: languageOf(s.path) == engines.Pkl, Sources: map[string]string{s.path: s.text()}}
		problems = problems.Map(func(d *diag.Diagnostic) { d.Pos.File = s.path })
		r.Problems = append(r.Problems, problems.Hidden(program.Secrets().Set)...)
	} else if text := s.encoded(formatted); text != s.saved {
		r.Changes = append(r.Changes, Change{Path: s.path, old: s.saved, new: text})
	}
}

type source struct{ path, saved string }

// text is what a formatter gets. In a string, both languages read CRLF as LF.
func (s source) text() string {
	return strings.ReplaceAll(strings.TrimPrefix(s.saved, document.BOM), "\r\n", "\n")
}

// encoded gives a text the file's byte order mark, and the end of its first line.
func (s source) encoded(text string) string {
	if first, _, _ := strings.Cut(s.saved, "\n"); strings.HasSuffix(first, "\r") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if strings.HasPrefix(s.saved, document.BOM) {
		return document.BOM + text
	}
	return text
}
