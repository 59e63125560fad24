package review

import (
	"strings"

	"github.com/weft/weft/internal/diag"
)

const (
	// maxMarkdown leaves room below the 65,536 characters of a comment on GitHub. Findings may take half.
	maxMarkdown = 60_000
	// maxLine and maxBlock keep one value, or one object, from crowding out the rest.
	maxLine  = 400
	maxBlock = 150
	// maxOpen is how many lines of changes are shown without a click.
	maxOpen = 60
)

// markdown has all that users wrote in fenced blocks, where it stays text.
func (r *Report) markdown() string {
	out := "### Weft: " + r.Summary() + "\n"
	var found, changes [][]string
	for _, d := range r.findings() {
		text := d.Error()
		if d.Severity.Fails() {
			text = "error: " + text
		}
		found = append(found, strings.Split(text, "\n"))
	}
	out += fenced("text", found, "finding", maxMarkdown/2)

	size := 0
	for _, b := range r.blocks() {
		title := b.title()
		lines := []string{"@@ " + title.text + ": " + string(b.action) + " @@"}
		for _, l := range b.lines {
			lines = append(lines, string(l.sign)+" "+l.text)
		}
		changes, size = append(changes, lines), size+len(lines)
	}
	text := fenced("diff", changes, "change", maxMarkdown-len(out))
	if size > maxOpen {
		text = "\n<details><summary>Changes</summary>\n" + text + "\n</details>\n"
	}
	return out + text
}

// fenced returns a code block with as many groups of lines as fit a size, and says how many did not.
func fenced(language string, groups [][]string, noun string, size int) string {
	if len(groups) == 0 {
		return ""
	}
	var body strings.Builder
	fence, omitted := "```", 0
	for _, lines := range groups {
		if len(lines) > maxBlock+1 {
			lines = append(lines[:maxBlock], "  ... and "+diag.Count(len(lines)-maxBlock, "more line"))
		}
		for i, l := range lines {
			if runes := []rune(l); len(runes) > maxLine {
				l = string(runes[:maxLine]) + "..."
			}
			lines[i] = strings.TrimRight(l, " ")
		}
		text := strings.Join(lines, "\n") + "\n"
		if body.Len()+len(text) > size {
			omitted++
			continue
		}
		for strings.Contains(text, fence) {
			fence += "`"
		}
		body.WriteString(text)
	}
	out := "\n" + fence + language + "\n" + body.String() + fence + "\n"
	if omitted > 0 {
		out += "\nNot shown, for lack of room: " + diag.Count(omitted, noun) + ". `weft diff` prints them all.\n"
	}
	return out
}
