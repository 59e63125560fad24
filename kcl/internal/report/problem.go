package report

import (
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/kcl/internal/link"
)

// A problem is what is printed for one error.
type problem struct {
	place          place
	field, message string
	// part is the field at the place, if it is one.
	part  *link.Part
	notes []diag.Related
	fix   diag.Fix
}

func (p problem) diagnostic(code diag.Code) diag.Diagnostic {
	text, _ := p.place.source.line(p.place.line)
	return diag.Diagnostic{Code: code, Pos: p.place.position(), Field: p.field, Message: p.message, Excerpt: diag.Excerpt{Text: text, Column: p.place.column}, Related: p.notes, Fix: p.fix}
}
