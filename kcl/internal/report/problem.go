package report

import (
	"fmt"
	"strings"

	"github.com/weft/weft/kcl/internal/link"
)

// maxExcerpt is how many characters of a source line are shown.
const maxExcerpt = 160

// A problem is what is printed for one error.
type problem struct {
	place          place
	field, message string
	// part is the field at the place, if it is one.
	part  *link.Part
	notes []string
}

func (p problem) format(color bool) string {
	where, caret := p.place.String()+":", "^"
	if color {
		where, caret = "\x1b[1m"+where+"\x1b[0m", "\x1b[1;31m^\x1b[0m"
	}
	if p.field != "" {
		where += " " + p.field + ":"
	}
	lines := []string{where + " " + p.message}
	if text, _ := p.place.source.line(p.place.line); strings.TrimSpace(text) != "" {
		text, indent := excerpt([]rune(text), p.place.column-1)
		gutter := fmt.Sprintf("%5d", p.place.line)
		lines = append(lines, gutter+" | "+text, strings.Repeat(" ", len(gutter))+" | "+indent+caret)
	}
	for _, note := range p.notes {
		lines = append(lines, "  "+note)
	}
	return strings.Join(lines, "\n")
}

// excerpt returns the part of a line around a character, and the blanks that lead up to that.
func excerpt(line []rune, at int) (text, indent string) {
	at = min(max(at, 0), len(line))
	if from := at - maxExcerpt/2; len(line) > maxExcerpt && from > 0 {
		line, at = append([]rune("..."), line[from:]...), at-from+len("...")
	}
	if text = string(line); len(line) > maxExcerpt {
		text = string(line[:maxExcerpt]) + "..."
	}
	return text, strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, string(line[:at]))
}
