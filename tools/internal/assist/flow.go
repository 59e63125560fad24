package assist

import "github.com/weft/weft/internal/document"

func isFlowMark(c byte) bool { return c == ',' || isOpening(c) || isClosing(c) }

// flow scans a collection in brackets. One that is never closed ends before a line that is not indented enough.
func (s *scanner) flow(e *entry) {
	e.bracket = s.text[s.i]
	for s.i++; e.depth < document.MaxDepth; {
		// An entry can be typed where white space begins a line, or follows a bracket or a comma.
		hasRoom := isOpening(s.text[s.i-1]) || s.text[s.i-1] == ','
		from := s.i
		hasCursor := s.gap(e.indent)
		c := s.peek(s.i)
		if hasCursor && (hasRoom || s.lineStart(s.cursor) > from) && (s.cursor < s.i || c == '\n' || c == ',' || isClosing(c)) {
			if here := (token{s.cursor, s.cursor}); e.bracket == '[' {
				s.note(e.add(item, e.indent), here)
			} else {
				s.looseWord(e, here)
			}
		}
		switch from = s.i; {
		case c == '\n':
			return
		case isClosing(c):
			s.i++
			return
		case c == ',':
		case e.bracket == '[':
			s.value(e.add(item, e.indent), true)
		default:
			s.flowField(e)
		}
		s.i = max(s.i, from+1)
	}
}

func (s *scanner) flowField(holder *entry) {
	key := s.scalar(s.i, holder.indent, endsInFlow)
	s.i = key.end
	colon := s.pastBlanks(key.end)
	if s.peek(colon) != ':' {
		s.looseWord(holder, key)
		return
	}
	e := holder.add(field, holder.indent)
	e.key, s.i = key, colon+1
	s.note(e, key)
	s.value(e, true)
}

// gap skips white space and comments, and reports whether the cursor is in the former.
// It stops at the end of a line if the next is no longer in the collection.
func (s *scanner) gap(indent int) (hasCursor bool) {
	for {
		from := s.i
		s.i = s.pastBlanks(from)
		if hasCursor = hasCursor || s.isFree(from, s.i); !s.isLineEnd(s.i) {
			return hasCursor
		}
		if s.i = s.lineEnd(s.i); s.i == len(s.text) {
			return hasCursor
		}
		if next := s.pastBlanks(s.i + 1); !s.goesOn(s.i+1, indent) && !isClosing(s.peek(next)) && !s.isLineEnd(next) {
			return hasCursor
		}
		s.i++
	}
}
