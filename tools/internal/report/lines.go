package report

import (
	"bufio"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/validate"
)

// A lineFormat makes a line of each finding. Resource is empty if there is none.
type lineFormat func(resource string, f finding) string

func (line lineFormat) object(w *bufio.Writer, id Identity, _ validate.Status, findings []finding) {
	for _, f := range findings {
		fmt.Fprintln(w, line(id.String(), f))
	}
}

func (line lineFormat) problem(w *bufio.Writer, f finding) { fmt.Fprintln(w, line("", f)) }

func (lineFormat) finish(*bufio.Writer, Summary) error { return nil }

// ForProgram is the text format for what a program has printed under its own
// name. It leaves out places in that output, which are not lines of the program,
// and says instead where a refused string is written.
func ForProgram(file string, output []byte, tracer *Tracer) Format {
	docs := sync.OnceValue(func() []*document.Document {
		docs, _ := document.Read(file, output) // Its problems are among the findings.
		return docs
	})
	traced := 0
	return lineFormat(func(resource string, f finding) string {
		note := ""
		if f.Pos.File == file {
			if f.severity == Error && traced < maxTraced {
				traced++
				note = tracer.Note(valueAt(docs(), f))
			}
			f.Pos = diag.Position{File: file}
		}
		return textLine(resource, f) + note
	})
}

func textLine(resource string, f finding) string {
	label := ""
	if f.severity == Warning {
		label = string(Warning)
	}
	return printable(join(f.Pos.String(), label, resource, f.Field, f.Message))
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": ")
}

// printable escapes what would break a line or steer a terminal.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// A workflow command ends at a line break, and a property also at a colon or a comma.
var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func annotation(resource string, f finding) string {
	var properties []string
	add := func(name, value string) {
		if value != "" {
			properties = append(properties, name+"="+escapeProperty.Replace(value))
		}
	}
	// GitHub matches the path to the repository's own spelling of it.
	add("file", strings.TrimPrefix(filepath.ToSlash(f.Pos.File), "./"))
	if f.Pos.Line > 0 {
		add("line", strconv.Itoa(f.Pos.Line))
	}
	if f.Pos.Column > 0 {
		add("col", strconv.Itoa(f.Pos.Column))
	}
	add("title", resource)
	command := strings.TrimSuffix(string(f.severity)+" "+strings.Join(properties, ","), " ")
	return "::" + command + "::" + escapeData.Replace(join(f.Field, f.Message))
}
