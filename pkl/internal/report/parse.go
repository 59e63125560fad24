// Package report turns pkl's account of an error into one that begins at the user's own line.
//
// Pkl gives a message and a stack, as text. [Parse] takes that apart, the caller says
// where each frame is and whether the user wrote it, and [Report.Diagnostic] keeps the few
// lines that matter. Text of an unknown form is not parsed, so it can be passed on whole.
package report

import (
	"strconv"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/lazy"
)

const header = "–– Pkl Error ––\n"

// A Report is one error.
type Report struct {
	Message string
	// Frames begin with the innermost.
	Frames []Frame
	// Hints are the lines that pkl puts among the frames.
	Hints []string
	// Program names the entry module, which stands in if no frame is the user's.
	Program string
	// Subject, if set, is the path of the value at fault, for a stack that does not give it.
	Subject string
	// Value, if set, is where the user wrote the subject, or an object around it.
	Value Place
	// SetAt, if set, is where a refused value comes from.
	SetAt diag.Position
}

// A Frame is an entry of the stack.
type Frame struct {
	// Member is such as main#items[#1].spec.
	Member, URI string
	// Offset counts UTF-16 units from the first of the line that is not blank.
	Line, Offset int
	Place        Place
}

// A Place is where a frame is in the source as it was written. The caller fills it in.
type Place struct {
	// The file is empty for a module of pkl or of the engine. The column counts characters of Source.
	diag.Position
	Source string
	// Own means that the user wrote the module.
	Own bool
	// Secret means that the expression there leads to a secret.
	Secret bool
}

// SameLine reports whether two places are on one line.
func (p Place) SameLine(other Place) bool { return p.File == other.File && p.Line == other.Line }

var (
	frameLine   = lazy.Regexp(`^at (.*) \(([a-z][\w+.-]*:\S+)\)$`)
	excerptLine = lazy.Regexp(`^(\d{1,9}) \| `)
	caretLine   = lazy.Regexp(`^( *)\^*$`)
	// repetition is the box that pkl draws around frames that recur.
	repetition = lazy.Regexp(`(?m)^(┌─ \d+ repetitions of:|└─)$|^(│ )+`)
)

// Parse returns nil for text that is not a report with at least one frame.
func Parse(text string) *Report {
	text, ok := strings.CutPrefix(text, header)
	if !ok {
		return nil
	}
	if i := strings.Index(text, "\n┌─ "); i >= 0 {
		text = text[:i] + repetition().ReplaceAllString(text[i:], "")
	}
	r := &Report{}
	var loose []string
	flush := func() {
		if len(r.Frames) == 0 {
			r.Message = strings.TrimSpace(strings.Join(loose, "\n"))
		} else if hint := strings.TrimSpace(strings.Join(loose, "\n")); hint != "" {
			r.Hints = append(r.Hints, hint)
		}
		loose = nil
	}
	for line := range strings.SplitSeq(text, "\n") {
		found, n := frameLine().FindStringSubmatch(line), len(loose)
		if found == nil || n < 2 {
			loose = append(loose, line)
			continue
		}
		number, carets := excerptLine().FindStringSubmatch(loose[n-2]), caretLine().FindStringSubmatch(loose[n-1])
		if number == nil || carets == nil {
			loose = append(loose, line)
			continue
		}
		loose = loose[:n-2]
		flush()
		frame := Frame{Member: found[1], URI: found[2], Offset: max(0, len(carets[1])-len(number[0]))}
		frame.Line, _ = strconv.Atoi(number[1]) // It matched as digits.
		r.Frames = append(r.Frames, frame)
	}
	if len(r.Frames) == 0 {
		return nil
	}
	flush()
	return r
}
