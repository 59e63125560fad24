// Package report prints the results of validation as they come: as text, as JSON,
// or as GitHub's annotations.
package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/validate"
)

// A Severity says whether a finding fails the run.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// An Identity is where a document is, and what it calls itself.
type Identity struct {
	Pos                           diag.Position
	APIVersion, Kind              string
	Namespace, Name, GenerateName string
}

// String returns the object as messages name it, such as "Cart shop/main".
func (id Identity) String() string {
	name := id.Name
	if name == "" && id.GenerateName != "" {
		name = id.GenerateName + "*"
	}
	if name != "" && id.Namespace != "" {
		name = id.Namespace + "/" + name
	}
	return strings.TrimSpace(id.Kind + " " + name)
}

type finding struct {
	diag.Diagnostic
	severity Severity
}

// A Format prints results. Errors in writing are left for the writer to keep.
type Format interface {
	object(w *bufio.Writer, id Identity, status validate.Status, findings []finding)
	// problem prints a finding that belongs to no object.
	problem(w *bufio.Writer, f finding)
	finish(w *bufio.Writer, s Summary) error
}

// Formats lists the names that [Named] knows.
var Formats = []string{"text", "json", "github"}

// Named returns a format for one report, or nil if there is none of that name.
func Named(name string) Format {
	switch name {
	case "text":
		return lineFormat(textLine)
	case "json":
		return new(jsonFormat)
	case "github":
		return lineFormat(annotation)
	default:
		return nil
	}
}

// A Summary counts documents by their status, and findings by their severity.
type Summary struct {
	Valid         int `json:"valid"`
	Invalid       int `json:"invalid"`
	Unchecked     int `json:"unchecked"`
	Skipped       int `json:"skipped"`
	Errors        int `json:"errors"`
	Warnings      int `json:"warnings"`
	KindsCompiled int `json:"kindsCompiled"`
}

// String returns the summary as one line.
func (s Summary) String() string {
	text := fmt.Sprintf("%s: %d valid, %d invalid", Count(s.Valid+s.Invalid+s.Unchecked, "object"), s.Valid, s.Invalid)
	if s.Unchecked > 0 {
		text += fmt.Sprintf(", %d unchecked", s.Unchecked)
	}
	if s.Skipped > 0 {
		text += "; " + Count(s.Skipped, "document") + " skipped"
	}
	return text + "; " + Count(s.Errors, "error") + ", " + Count(s.Warnings, "warning")
}

// Count returns a number with its noun, such as "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// A Report prints results and counts them. It is for one goroutine.
type Report struct {
	Summary Summary

	w      *bufio.Writer
	format Format
}

// New returns a report that writes to w. It is complete once it is closed.
func New(w io.Writer, format Format) *Report {
	return &Report{w: bufio.NewWriter(w), format: format}
}

// Object reports the status, errors and warnings of one document.
func (r *Report) Object(id Identity, result validate.Result) {
	switch result.Status {
	case validate.Valid:
		r.Summary.Valid++
	case validate.Invalid:
		r.Summary.Invalid++
	case validate.Unchecked:
		r.Summary.Unchecked++
	case validate.Skipped:
		r.Summary.Skipped++
	}
	findings := slices.Concat(r.count(Error, result.Errors), r.count(Warning, result.Warnings))
	slices.SortStableFunc(findings, func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	r.format.object(r.w, id, result.Status, findings)
}

// Problems reports findings that belong to no one object.
func (r *Report) Problems(severity Severity, problems ...diag.Diagnostic) {
	for _, f := range r.count(severity, problems) {
		r.format.problem(r.w, f)
	}
}

// Close ends the report, and returns the first error in writing it.
func (r *Report) Close() error {
	if err := cmp.Or(r.format.finish(r.w, r.Summary), r.w.Flush()); err != nil {
		return fmt.Errorf("cannot print the findings: %w", err)
	}
	return nil
}

func (r *Report) count(severity Severity, problems diag.List) []finding {
	if severity == Error {
		r.Summary.Errors += len(problems)
	} else {
		r.Summary.Warnings += len(problems)
	}
	findings := make([]finding, len(problems))
	for i, p := range problems {
		findings[i] = finding{Diagnostic: p, severity: severity}
	}
	return findings
}
