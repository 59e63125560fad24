package describe

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/schemas/augment"
)

// Markdown is [Subject.Text] for an editor, without the list of fields. What a schema says stays text.
func (s Subject) Markdown() string {
	title := "**" + escape(s.kind.String()) + "**: " + s.scope()
	if path := s.field.Path(); path != "" {
		title = "**" + escape(path) + "**: " + escape(s.Summary())
	}
	blocks := []string{title}
	if s.kind.Deprecated && s.field.Path() == "" {
		blocks = append(blocks, prose(cmp.Or(s.kind.DeprecationWarning, "This version is deprecated.")))
	}
	rules, marks := s.lines()
	blocks = append(blocks, prose(description(s.field)), fenced(slices.Concat(rules, marks, augment.Marks{Reference: s.naming}.Lines())))
	return strings.Join(slices.DeleteFunc(blocks, func(block string) bool { return block == "" }), "\n\n")
}

// prose keeps the paragraphs and the line breaks of a text.
func prose(text string) string {
	lines := wrap(text, math.MaxInt)
	for i, line := range lines {
		if lines[i] = escape(line); i > 0 && lines[i] != "" && lines[i-1] != "" {
			lines[i-1] += "  "
		}
	}
	return strings.Join(lines, "\n")
}

var (
	// Not all punctuation is escaped, since some editors show the backslashes.
	inlineMarkup = lazy.Regexp("[\\\\`*\\[<&~|]|\\b_+|_+\\b")
	blockMarkup  = lazy.Regexp(`^([-+=#>:]|\d+[.)](?: |$))`)
)

// escape returns one line that Markdown shows as it is.
func escape(line string) string {
	line = strings.TrimSpace(strings.Map(printable, line))
	if strings.ContainsAny(line, "\\`*[<&~|_") {
		line = inlineMarkup().ReplaceAllStringFunc(line, func(marks string) string { return strings.Repeat(`\`+marks[:1], len(marks)) })
	}
	if blockMarkup().MatchString(line) {
		rest := strings.TrimLeft(line, "0123456789")
		return line[:len(line)-len(rest)] + `\` + rest
	}
	return line
}

// fenced returns a code block that no line can end, or nothing for no lines.
func fenced(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	body, fence := "", "```"
	for _, line := range lines {
		body += strings.Map(printable, line) + "\n"
	}
	for strings.Contains(body, fence) {
		fence += "`"
	}
	return fence + "text\n" + body + fence
}
