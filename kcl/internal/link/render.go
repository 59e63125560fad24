package link

import "strings"

// render returns the source with only these lines, each where it was.
func (t *syntaxTree) render(lines []span) string {
	var b strings.Builder
	done := 0
	for _, line := range lines {
		start, end := t.extent(line)
		// A comment on the line stays, as errors quote the whole of it.
		rest, _, _ := strings.Cut(t.src[end:], "\n")
		end += len(rest)
		b.WriteString(strings.Repeat("\n", strings.Count(t.src[done:start], "\n")))
		b.WriteString(t.src[start:end])
		done = end
	}
	return b.String() + "\n"
}

// renderTight returns these lines and nothing between them. Hollow attributes get the type nothing.
func (t *syntaxTree) renderTight(lines []span, nothing string) string {
	var b strings.Builder
	for _, line := range lines {
		start, end := t.extent(line)
		b.WriteString(t.src[start:end])
		if line.reads(line.to-2, "?", ":") {
			b.WriteString(nothing)
		}
		b.WriteByte('\n')
	}
	return b.String()
}

// extent returns the offsets of a line, with its indentation.
func (t *syntaxTree) extent(line span) (start, end int) {
	return line.at(line.from).start - len(t.indent(line)), line.end()
}

// end returns the offset after the last token.
func (s span) end() (end int) {
	for i := s.from; i < s.to; i++ {
		end = max(end, s.at(i).end) // A string ends after its interpolations.
	}
	return end
}
