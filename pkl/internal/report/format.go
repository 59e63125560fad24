package report

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// maxCallers is how many of the user's further frames are listed.
	maxCallers = 6
	// maxSource is how many characters of a line are quoted.
	maxSource = 160
)

// split returns the frames that the user wrote. The declaration of a property
// is set apart, since it is the value that has to change.
func (r *Report) split() (declared *Frame, own []Frame) {
	frames := r.Frames
	_, isMissing := r.missing()
	first := frames[0]
	before := string([]rune(first.Place.Source)[:max(0, first.Place.Column-1)])
	isValueNext := len(frames) > 1 && frames[1].property() == first.property() && !strings.HasSuffix(before, " as ")
	if first.Place.Own && (isMissing || r.isMismatch() && isValueNext && frames[1].Place.Own) {
		declared, frames = &first, frames[1:]
	}
	for _, f := range frames {
		if f.Place.Own && !slices.ContainsFunc(own, func(g Frame) bool { return g.Place.Name == f.Place.Name && g.Place.Line == f.Place.Line }) {
			own = append(own, f)
		}
	}
	return declared, own
}

// Placed reports whether the stack leads to a line of the user's.
func (r *Report) Placed() bool {
	_, own := r.split()
	return len(own) > 0
}

// Converter returns the URI of the library that was converting an object when that failed,
// if the user's first line is only the one that handed the object over.
func (r *Report) Converter() (uri string, ok bool) {
	own := slices.IndexFunc(r.Frames, func(f Frame) bool { return f.Place.Own })
	for i := own - 1; i > 0; i-- {
		if r.Frames[i-1].property() == "toManifest" {
			return r.Frames[i].URI, true
		}
	}
	return "", false
}

// Format returns the place and the fault, then the line, pkl's hints and the user's other frames.
func (r *Report) Format(color bool) string {
	paint := func(s string) string {
		if color {
			return "\x1b[31m" + s + "\x1b[0m"
		}
		return s
	}
	declared, own := r.split()
	at, subject := Place{Name: r.Program}, r.Subject
	switch {
	case len(own) > 0:
		at = own[0].Place
		// What the user's own expression raises is not about the field that it is in.
		if subject == "" && (declared != nil || !r.Frames[0].Place.Own && r.Frames[0].Place.Name != "" || r.isMismatch()) {
			subject = own[0].path()
		}
		own = own[1:]
	case declared != nil:
		at, declared = declared.Place, nil
	}
	if subject != "" {
		subject += ": "
	}
	message, rest, _ := strings.Cut(r.wording(), "\n")
	lines := []string{paint(at.String()+":") + " " + subject + message}
	if rest != "" {
		lines = append(lines, "  "+strings.ReplaceAll(rest, "\n", "\n  "))
	}
	if at.Source != "" {
		source, lead := excerpt(at)
		gutter := fmt.Sprintf("%5d", at.Line)
		lines = append(lines, gutter+" | "+source, strings.Repeat(" ", len(gutter))+" | "+lead+paint("^"))
	}
	for _, hint := range r.Hints {
		for _, line := range hintLines(hint) {
			lines = append(lines, strings.TrimRight("  "+line, " "))
		}
	}
	if declared != nil && (declared.Place.Name != at.Name || declared.Place.Line != at.Line) {
		lines = append(lines, "  declared at "+declared.Place.String())
	}
	// With no line of the user's and no path, a library's line is all that there is to go by.
	if i := slices.IndexFunc(r.Frames, func(f Frame) bool { return f.Place.Name != "" }); i >= 0 && at.Line == 0 && subject == "" {
		lines = append(lines, "  raised at "+r.Frames[i].Place.String())
	}
	for i, f := range own {
		if i == maxCallers {
			lines = append(lines, fmt.Sprintf("  and %d more", len(own)-i))
			break
		}
		lines = append(lines, "  called from "+f.Place.String())
	}
	return strings.Join(lines, "\n")
}

// excerpt returns the part of a line around its column, and the blanks that lead to that.
func excerpt(at Place) (source, lead string) {
	line, column := []rune(at.Source), at.Column-1
	if start := column - maxSource/2; len(line) > maxSource && start > 0 {
		line, column = append([]rune("..."), line[start:]...), column-start+len("...")
	}
	if len(line) > maxSource {
		line = append(line[:maxSource], []rune("...")...)
	}
	return string(line), strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, string(line[:column]))
}
