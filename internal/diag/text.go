package diag

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/conceal"
)

// maxExcerpt is how many characters of a source line are shown, and maxExample how long an example may be.
const maxExcerpt, maxExample = 160, 2000

// Text returns the finding for people, without the parts that are empty:
//
//	main.k:12:9: warning: Cart shop/main: spec.replicas: must be at least 0
//	   12 |         replicas = -1
//	      |         ^
//	  called from lib/app.k:4
func (d Diagnostic) Text(color bool) string {
	paint := func(code, text string) string {
		if color && text != "" {
			return "\x1b[" + code + "m" + text + "\x1b[0m"
		}
		return text
	}
	label := ""
	if !d.Severity.Fails() {
		label = paint("33", map[Severity]string{Warning: "warning", Info: "note"}[d.Severity])
	}
	if d.Object != (Object{}) { // Users wrote all of these, the message of a rule too.
		d.Pos.File, d.Field, d.Message = Printable(d.Pos.File), Printable(d.Field), Printable(d.Message)
	}
	lines := []string{join(": ", paint("1", d.Pos.String()), label, Printable(d.Object.String()), d.Field, d.Message)}
	if strings.TrimSpace(d.Excerpt.Text) != "" {
		source, lead := d.Excerpt.cut(maxExcerpt)
		gutter := fmt.Sprintf("%5d", d.Pos.Line)
		lines = append(lines, gutter+" | "+source, strings.Repeat(" ", len(gutter))+" | "+lead+paint("1;31", "^"))
	}
	for _, r := range d.Related {
		lines = append(lines, strings.TrimRight("  "+r.String(), " "))
	}
	if len(d.Example) > maxExample {
		lines = append(lines, "  its example is long; --output json has it")
	} else if d.Example != "" {
		lines = append(lines, "  for example: "+Printable(d.Example))
	}
	if strings.Contains(d.Target, ",") {
		lines = append(lines, "  in the targets "+d.Target)
	} else if d.Target != "" {
		lines = append(lines, "  in the target "+d.Target)
	}
	return strings.Join(lines, "\n")
}

// Text returns the findings for people, each from a new line.
func (l List) Text(color bool) string {
	texts := make([]string, len(l))
	for i, d := range l {
		texts[i] = d.Text(color)
	}
	return strings.Join(texts, "\n")
}

// String returns the words and then the place.
func (r Related) String() string { return join(" ", r.Message, r.Pos.String()) }

func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), separator)
}

// cut returns about width characters around the mark, and the blanks that lead up to that.
func (e Excerpt) cut(width int) (source, lead string) {
	line := []rune(e.Text)
	at := min(max(e.Column-1, 0), len(line))
	if from := at - width/2; len(line) > width && from > 0 {
		line, at = append([]rune("..."), line[from:]...), at-from+len("...")
	}
	if source = string(line); len(line) > width {
		source = string(line[:width]) + "..."
	}
	return source, strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, string(line[:at]))
}

// Hidden returns a copy of the list without secrets. The zero set hides what is evident, such as the login in a URL.
func (l List) Hidden(secrets *conceal.Set) List {
	return l.Map(func(d *Diagnostic) {
		d.Message, d.Full = secrets.Hide(d.Message), secrets.Hide(d.Full)
		for i, r := range d.Related {
			d.Related[i].Message = secrets.Hide(r.Message)
		}
		if d.Excerpt.Text != "" {
			d.Excerpt.Text, d.Excerpt.Column = secrets.HideLine(d.Excerpt.Text, d.Excerpt.Column)
		}
	})
}

// Printable escapes what would break a line or steer a terminal.
func Printable(text string) string {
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

// Count returns a number with its noun, such as "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Hide returns an error, which may be nil, without secrets. Findings stay findings.
func Hide(err error, secrets *conceal.Set) error {
	switch err := err.(type) { //nolint:errorlint // A wrapper has text of its own.
	case List:
		return err.Hidden(secrets)
	case Diagnostic:
		return List{err}.Hidden(secrets)[0]
	}
	return secrets.Error(err)
}
