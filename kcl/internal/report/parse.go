package report

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/lazy"
)

const evaluationError = "EvaluationError"

// A diagnostic is one error as the runtime prints it:
//
//	error[E2G22]: TypeError
//	 --> /app/main.k:3:1
//	  |
//	3 | b: int = "s"
//	  | ^ expected int, got str(s)
//	  |
//	note: backtrace:
//		0: kcl_main
//			at /app/main.k:3
type diagnostic struct {
	kind    string
	warning bool
	// There is at least one label. Frames have no message, and the innermost is first.
	labels, frames []label
	notes          []diag.Related
}

type label struct {
	path         string
	line, column int
	message      string
}

func (d diagnostic) last() label { return d.labels[len(d.labels)-1] }

const header = `(?:(error|warning)\[\w+\]: (\w+)|(` + evaluationError + `))\n`

var (
	headerLine = lazy.Regexp(`^` + header)
	labelStart = lazy.Regexp(`^ *--> (.+?):(\d+)(?::(\d+))?\n *\|\n *\d+ \|.*\n *\| *\^* ?`)
	// A message may have any text, so only what can follow it tells where it ends.
	labelEnd   = lazy.Regexp(`\n *\|\n(\n*$|\n+ *--> |\n+` + header + `|\n*(?:note|suggestion): )`)
	frameLines = lazy.Regexp(`^\t\d+: .*\n\t\tat (.*):(\d+)(?::\d+)?\n`)
	noteLine   = lazy.Regexp(`^(?:note|suggestion): (.*)\n`)
)

// parse returns nil unless it understands the whole report.
func parse(raw string) []diagnostic {
	var all []diagnostic
	rest := strings.TrimSpace(raw) + "\n"
	take := func(pattern *regexp.Regexp) []string {
		m := pattern.FindStringSubmatch(rest)
		if m != nil {
			rest = rest[len(m[0]):]
		}
		return m
	}
	for ; rest != ""; rest = strings.TrimLeft(rest, "\n") {
		if m := take(headerLine()); m != nil {
			if !labelStart().MatchString(rest) {
				return nil
			}
			all = append(all, diagnostic{kind: m[2] + m[3], warning: m[1] == "warning"})
		} else if all == nil {
			return nil
		}
		d := &all[len(all)-1]
		if m := take(labelStart()); m != nil {
			end := labelEnd().FindStringSubmatchIndex(rest)
			if end == nil {
				return nil
			}
			d.labels = append(d.labels, label{m[1], number(m[2]), number(m[3]), strings.TrimSpace(rest[:end[0]])})
			rest = rest[end[2]:]
		} else if m := take(frameLines()); m != nil {
			d.frames = append(d.frames, label{path: m[1], line: number(m[2])})
		} else if m := take(noteLine()); m == nil {
			return nil
		} else if m[1] != "backtrace:" {
			d.notes = append(d.notes, diag.Related{Message: m[1]})
		}
	}
	return all
}

// number returns zero for a part that is absent.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
