package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
)

// maxCallers is how many of the user's further frames are listed.
const maxCallers = 6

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
	for _, f := range append([]Frame{{Place: r.Value}}, frames...) {
		if f.Place.Own && !slices.ContainsFunc(own, func(g Frame) bool { return g.Place.SameLine(f.Place) }) {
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

// Refused returns the value that a type has refused, as pkl shows it, and the user's line that has it.
func (r *Report) Refused() (value string, at Place) {
	_, own := r.split()
	if found := constraint().FindStringSubmatch(r.Message); found != nil && len(own) > 0 {
		return found[2], own[0].Place
	}
	if found := wrongType().FindStringSubmatch(r.Message); found != nil && len(own) > 0 {
		return found[4] + found[5], own[0].Place
	}
	return "", Place{}
}

// Converter returns the URI of the module that was converting an object when that failed,
// if the user's first line is only the one that handed the object over.
func (r *Report) Converter() (uri string, ok bool) {
	own := slices.IndexFunc(r.Frames, func(f Frame) bool { return f.Place.Own })
	for i := own; i > 0; i-- {
		if r.Frames[i-1].property() == "toManifest" {
			return r.Frames[i].URI, true
		}
	}
	return "", false
}

// Diagnostic returns the fault at the user's line, with pkl's hints and the user's other frames.
func (r *Report) Diagnostic() diag.Diagnostic {
	declared, own := r.split()
	at, subject := Place{Position: diag.Position{File: r.Program}}, r.Subject
	switch {
	case len(own) > 0:
		at = own[0].Place
		// What the user's own expression raises is not about the field that it is in.
		if subject == "" && (declared != nil || !r.Frames[0].Place.Own && r.Frames[0].Place.File != "" || r.isMismatch()) {
			subject = own[0].path()
		}
		own = own[1:]
	case declared != nil:
		at, declared = declared.Place, nil
	}

	d := diag.Diagnostic{Pos: at.Position, Field: subject, Excerpt: diag.Excerpt{Text: at.Source, Column: at.Column}}
	d.Message = strings.ReplaceAll(r.wording(), "\n", "\n  ")
	d.Fix = r.fix()
	note := func(message string, at diag.Position) {
		d.Related = append(d.Related, diag.Related{Message: message, Pos: at})
	}
	for _, hint := range r.Hints {
		for _, line := range hintLines(hint) {
			note(line, diag.Position{})
		}
	}
	if r.SetAt.Line > 0 {
		note("set at", r.SetAt)
	}
	if declared != nil && !declared.Place.SameLine(at) {
		note("declared at", declared.Place.Position)
	}
	// With no line of the user's and no path, a library's line is all that there is to go by.
	if i := slices.IndexFunc(r.Frames, func(f Frame) bool { return f.Place.File != "" }); i >= 0 && at.Line == 0 && subject == "" {
		note("raised at", r.Frames[i].Place.Position)
	}
	for i, f := range own {
		if i == maxCallers {
			note(fmt.Sprintf("and %d more", len(own)-i), diag.Position{})
			break
		}
		note("called from", f.Place.Position)
	}
	return d
}
