package suite

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
)

// Formats lists the names that [Report.Print] knows.
var Formats = []string{"text", "junit"}

// A Report has the result of each test.
type Report struct {
	Results []Result
	// Warnings are about the project.
	Warnings diag.List
}

// Failed reports whether any test failed.
func (r *Report) Failed() bool { return slices.ContainsFunc(r.Results, Result.Failed) }

// Ran reports whether any test was not skipped.
func (r *Report) Ran() bool {
	return slices.ContainsFunc(r.Results, func(t Result) bool { return t.Skip == "" })
}

type counts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Skipped  int `xml:"skipped,attr"`
}

func (c *counts) add(t Result) {
	if c.Tests++; t.Failed() {
		c.Failures++
	} else if t.Skip != "" {
		c.Skipped++
	}
}

// Summary is such as "3 passed, 1 failed, 0 skipped".
func (r *Report) Summary() string {
	var c counts
	for _, t := range r.Results {
		c.add(t)
	}
	return fmt.Sprintf("%d passed, %d failed, %d skipped", c.Tests-c.Failures-c.Skipped, c.Failures, c.Skipped)
}

// Print writes the report in one of [Formats]. Only text has colours.
func (r *Report) Print(w io.Writer, format string, color bool) (err error) {
	data := r.text(color)
	if format == "junit" {
		data, err = r.junit()
	}
	if err == nil {
		_, err = w.Write(data)
	}
	if err != nil {
		return fmt.Errorf("cannot print the results: %w", err)
	}
	return nil
}

func (r *Report) text(color bool) []byte {
	var out bytes.Buffer
	for _, t := range r.Results {
		label, style, details := "ok  ", "32", t.Findings.Finished().Text(color)
		if t.Failed() {
			if label, style = "FAIL", "31"; t.Output != "" {
				details += "\nit printed:\n" + t.Output
			}
		} else if t.Skip != "" {
			label, style = "skip", "33"
		}
		if color {
			label = "\x1b[" + style + "m" + label + "\x1b[0m"
		}
		title := slices.DeleteFunc([]string{t.File, t.Name, t.Skip}, func(part string) bool { return part == "" })
		fmt.Fprintf(&out, "%s  %s\n", label, diag.Printable(strings.Join(title, ": ")))
		for line := range strings.Lines(details) {
			fmt.Fprintf(&out, "      %s\n", strings.TrimSuffix(line, "\n"))
		}
	}
	return out.Bytes()
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
	Warned  string        `xml:"system-err,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	counts
	Cases []junitCase `xml:"testcase"`
}

func (r *Report) junit() ([]byte, error) {
	var all struct {
		XMLName xml.Name `xml:"testsuites"`
		counts
		Suites []*junitSuite `xml:"testsuite"`
	}
	for _, t := range r.Results {
		found := t.Findings.Finished()
		c := junitCase{Name: cmp.Or(t.Name, t.File), Class: t.File, Time: fmt.Sprintf("%.3f", t.Duration.Seconds()), Output: t.Output, Warned: found.Warnings().Text(false)}
		if text := found.Errors().Text(false); t.Failed() {
			c.Failure = &junitMessage{Message: strings.SplitN(text, "\n", 2)[0], Text: text}
		} else if t.Skip != "" {
			c.Skipped = &junitMessage{Message: t.Skip}
		}
		if n := len(all.Suites); n == 0 || all.Suites[n-1].Name != t.File {
			all.Suites = append(all.Suites, &junitSuite{Name: t.File})
		}
		suite := all.Suites[len(all.Suites)-1]
		suite.Cases = append(suite.Cases, c)
		suite.add(t)
		all.add(t)
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	return slices.Concat([]byte(xml.Header), data, []byte("\n")), err
}
