package kcl

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"kcl-lang.io/lib/go/api"

	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/kcl/internal/link"
)

var (
	colorCode  = lazy.Regexp("\x1b\\[[0-9;]*m")
	blankLines = lazy.Regexp(`\n{3,}`)
)

// compile compiles the unlinked program as it is written. The report of a run may quote lines that prepare changed.
func (r *run) compile(call caller) error {
	var texts []string
	for _, entry := range r.source.Entries {
		texts = append(texts, cmp.Or(entry.Text, "\n"))
	}
	args := r.execArgs(texts)
	args.CompileOnly = true
	return call("ExecProgram", args, &api.ExecProgramResult{})
}

// restoreColumns undoes the insertions in the report of a failed run. That
// quotes the file on disk, but with the columns of the prepared source:
//
//	 --> main.k:8:13
//	  |
//	8 | App {replicas = 0}
//	  |             ^ Instance check failed
func restoreColumns(report string, entry link.Source, insertions []insertion) string {
	const caretLine = 3
	place := regexp.MustCompile(regexp.QuoteMeta(entry.Path) + `:(\d+):(\d+)$`)
	source := strings.Split(entry.Text, "\n")
	lines := strings.Split(report, "\n")
	for i, text := range lines {
		m := place.FindStringSubmatch(text)
		if m == nil || i+caretLine >= len(lines) {
			continue
		}
		shown, _ := strconv.Atoi(m[2]) // The pattern admits only digits.
		for _, in := range insertions {
			if strconv.Itoa(in.line) != m[1] || shown <= in.column+1 {
				continue
			}
			column := max(shown-len(in.text), in.column+1)
			// A column past the end of the line was cut back to it, and says nothing.
			if shown >= utf8.RuneCountInString(strings.TrimSuffix(source[in.line-1], "\r")) {
				column = in.column + 1
			}
			lines[i] = strings.TrimSuffix(text, m[2]) + strconv.Itoa(column)
			lines[i+caretLine] = strings.Replace(lines[i+caretLine], strings.Repeat(" ", shown-column)+"^", "^", 1)
		}
	}
	return strings.Join(lines, "\n")
}

// restore returns a report with the user's files and columns, and without colours.
func (r *run) restore(failed *fault) string {
	report := r.form.Restore(failed.report)
	if failed.ran != nil {
		for i, entry := range r.source.Entries {
			report = restoreColumns(report, entry, failed.ran.insertions[i])
		}
	}
	if r.cell != "" {
		report = strings.ReplaceAll(report, r.cell, "")
	}
	return colorCode().ReplaceAllString(report, "")
}
