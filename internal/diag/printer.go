package diag

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/conceal"
)

// A format prints verdicts. Errors in writing are left for the writer to keep.
type format interface {
	verdict(w *bufio.Writer, v Verdict)
	finish(w *bufio.Writer, s Summary) error
}

// Formats lists the names that [NewPrinter] knows.
var Formats = []string{"text", "json", "github", "sarif"}

// A Printer prints verdicts as they come. It is for one goroutine.
type Printer struct {
	w      *bufio.Writer
	format format
}

// NewPrinter returns a printer for one of [Formats], or nil for any other name.
func NewPrinter(w io.Writer, name string) *Printer {
	formats := map[string]format{"text": lineFormat(textLine), "json": new(jsonFormat), "github": lineFormat(annotation), "sarif": new(sarifFormat)}
	if formats[name] == nil {
		return nil
	}
	return &Printer{w: bufio.NewWriter(w), format: formats[name]}
}

// Print prints a verdict, without the secrets that are evident.
func (p *Printer) Print(v Verdict) {
	v.Findings = v.Findings.Finished()
	p.format.verdict(p.w, v)
}

// Finished returns a copy of the list in which each finding has a code and a severity, and no secret that is evident.
func (l List) Finished() List {
	return l.Coded(InvalidInput).Hidden(new(conceal.Set)).Map(func(d *Diagnostic) { d.Severity = cmp.Or(d.Severity, Error) })
}

// Close ends the output, and returns the first error in writing it.
func (p *Printer) Close(s Summary) error {
	if err := cmp.Or(p.format.finish(p.w, s), p.w.Flush()); err != nil {
		return fmt.Errorf("cannot print the findings: %w", err)
	}
	return nil
}

// A lineFormat prints each finding by itself.
type lineFormat func(Diagnostic) string

func (line lineFormat) verdict(w *bufio.Writer, v Verdict) {
	for _, d := range v.Findings {
		fmt.Fprintln(w, line(d))
	}
}

func (lineFormat) finish(*bufio.Writer, Summary) error { return nil }

// textLine keeps what users have written from beginning a line.
func textLine(d Diagnostic) string {
	d.Pos.File, d.Field, d.Message = Printable(d.Pos.File), Printable(d.Field), Printable(d.Message)
	return d.Error()
}

// A workflow command ends at a line break, and a property also at a colon or a comma.
var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func annotation(d Diagnostic) string {
	var properties []string
	add := func(name, value string) {
		if value != "" {
			properties = append(properties, name+"="+escapeProperty.Replace(value))
		}
	}
	add("file", repositoryPath(d.Pos.File))
	if d.Pos.Line > 0 {
		add("line", strconv.Itoa(d.Pos.Line))
	}
	if d.Pos.Column > 0 {
		add("col", strconv.Itoa(d.Pos.Column))
	}
	add("title", d.Object.String())
	text := Diagnostic{Field: d.Field, Message: d.Message, Related: d.Related, Target: d.Target}.Error()
	return "::" + join(" ", string(d.Severity), strings.Join(properties, ",")) + "::" + escapeData.Replace(text)
}

// repositoryPath spells a path as a repository does, which is how GitHub matches it.
func repositoryPath(file string) string { return strings.TrimPrefix(filepath.ToSlash(file), "./") }
