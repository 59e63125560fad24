package yamllayout

import (
	"slices"
	"strings"
)

// A line is one that is not blank, and the number of blank lines above it.
type line struct {
	text string
	gap  int
}

func (l line) comment() string {
	if text := strings.TrimSpace(l.text); strings.HasPrefix(text, "#") {
		return text
	}
	return ""
}

// linesOf ends with an empty line, whose gap is that at the end of the text.
func linesOf(text string) (lines []line) {
	gap := 0
	for l := range strings.Lines(text) {
		if l = strings.TrimRight(l, "\r\n"); l == "" {
			gap++
		} else {
			lines, gap = append(lines, line{l, gap}), 0
		}
	}
	return append(lines, line{gap: gap})
}

func commentsOf(lines []line) map[string][]int {
	found := map[string][]int{}
	for i, l := range lines {
		if c := l.comment(); c != "" {
			found[c] = append(found[c], i)
		}
	}
	return found
}

// Respace gives text, a document printed anew, the blank lines that old has around its comments and at its ends. A
// comment between unchanged lines also gets its indentation back. Comments are told by their words and their order.
func Respace(old, text string) string {
	was, is := linesOf(old), linesOf(text)
	before, after := commentsOf(was), commentsOf(is)
	for i, l := range is {
		c := l.comment()
		if c == "" || len(before[c]) != len(after[c]) {
			continue
		}
		nth, _ := slices.BinarySearch(after[c], i)
		j := before[c][nth]
		is[i].gap = max(l.gap, was[j].gap)
		// Where the lines on both sides are as they were, the document has kept its indentation.
		if i > 0 && j > 0 && is[i-1].text == was[j-1].text && is[i+1].text == was[j+1].text {
			is[i] = was[j]
		}
		if strings.TrimSpace(is[i+1].text) == strings.TrimSpace(was[j+1].text) {
			is[i+1].gap = was[j+1].gap
		}
	}
	// The printer writes no separator, and so nothing below one.
	if strings.HasPrefix(was[0].text, "---") && !strings.HasPrefix(is[0].text, "---") && was[1].gap > 0 {
		is[0].gap = was[1].gap
		is = slices.Insert(is, 0, line{text: "---"})
	}
	end := &is[len(is)-1]
	end.gap = max(end.gap, was[len(was)-1].gap)
	var out strings.Builder
	for _, l := range is {
		if out.WriteString(strings.Repeat("\n", l.gap)); l.text != "" {
			out.WriteString(l.text + "\n")
		}
	}
	return out.String()
}
