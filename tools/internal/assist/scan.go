package assist

import "github.com/weft/weft/internal/document"

// A scanner goes by indentation, and passes over any line that it cannot place.
type scanner struct {
	*outline
	i int
	// last is the entry that a deeper line would belong to.
	last *entry
}

func (o *outline) scan() {
	s := scanner{outline: o, last: &entry{indent: -1}}
	if document.IsMarker([]byte(o.text[:o.lineEnd(0)])) {
		if s.i = len("---"); !isOpening(s.peek(s.pastBlanks(s.i))) {
			s.i = s.lineEnd(0) + 1
		}
	}
	for ; s.i <= len(s.text); s.i = s.lineEnd(s.i) + 1 {
		s.line()
	}
}

func (s *scanner) line() {
	start := s.i
	for s.i = s.pastBlanks(s.i); s.peek(s.i) == '-' && isSpace(s.peek(s.i+1)); {
		holder := s.holder(s.i-start, item)
		if holder == nil {
			return
		}
		s.last = holder.add(item, s.i-start)
		s.i++
		if next := s.pastBlanks(s.i); !s.isKey(s.pastProperties(next), s.last.indent) && (s.peek(next) != '-' || !isSpace(s.peek(next+1))) {
			s.value(s.last, false)
			return
		}
		s.i = s.pastBlanks(s.i)
	}
	if s.isLineEnd(s.i) {
		if s.isFree(start, s.i) {
			if holder := s.holder(s.cursor-start, loose); holder != nil {
				s.looseWord(holder, token{s.cursor, s.cursor})
			}
		}
		return
	}
	indent := s.i - start
	holder := s.holder(indent, field)
	switch s.i = s.pastProperties(s.i); {
	case holder == nil || s.isLineEnd(s.i):
	case s.isKey(s.i, indent):
		s.last = holder.add(field, indent)
		s.last.key = s.scalar(s.i, indent, endsKey)
		s.note(s.last, s.last.key)
		s.i = s.pastBlanks(s.last.key.end) + 1
		s.value(s.last, false)
	case isOpening(s.peek(s.i)) && holder.holder == nil && len(holder.entries) == 0:
		// JSON values can follow one another.
		for ; isOpening(s.peek(s.i)); s.i = s.pastBlanks(s.i) {
			s.flow(&entry{indent: -1})
		}
	case isOpening(s.peek(s.i)) && len(holder.entries) == 0:
		s.flow(holder)
	default:
		if holder = s.holder(indent, loose); holder != nil {
			word := s.scalar(s.i, indent, endsLine)
			s.looseWord(holder, word)
			s.i = word.end
		}
	}
}

// holder returns the entry that a line belongs to, or nil if that line goes on with a scalar or is too deep.
func (s *scanner) holder(indent int, r role) *entry {
	e := s.last
	// A dash may stand right below its key.
	for e.indent > indent || e.indent == indent && (r != item || e.role == item) {
		e = e.holder
	}
	// A key that is indented too far is taken for a neighbour.
	if e.hasValue() && r == field {
		e = e.holder
	}
	if e == nil || e.hasValue() || e.depth >= document.MaxDepth {
		return nil
	}
	return e
}

func (s *scanner) looseWord(holder *entry, word token) {
	e := holder.add(loose, holder.indent)
	e.key = word
	s.note(e, word)
}

// value scans what follows a colon or a dash.
func (s *scanner) value(e *entry, inFlow bool) {
	from := s.i
	s.i = s.pastProperties(s.pastBlanks(from))
	if inFlow && s.isLineEnd(s.i) && !s.isFree(from, s.i) {
		s.gap(e.indent)
	}
	switch c := s.peek(s.i); {
	case isOpening(c):
		s.flow(e)
	case s.isLineEnd(s.i) || inFlow && (c == ',' || isClosing(c)):
		if s.isFree(from, s.i) && s.pastBlanks(s.cursor) == s.i {
			s.note(e, token{s.cursor, s.cursor})
		}
	case !inFlow && (c == '|' || c == '>'):
		e.value = token{s.i, s.blockEnd(s.i, e.indent)}
		s.i = e.value.end
	default:
		ends := endsLine
		if inFlow {
			ends = endsInFlow
		}
		e.value = s.scalar(s.i, e.indent, ends)
		s.note(e, e.value)
		s.i, s.hasAliases = e.value.end, s.hasAliases || c == '*'
	}
}

// note records a word that has the cursor.
func (s *scanner) note(e *entry, t token) {
	if s.at == nil && t.start <= s.cursor && s.cursor <= t.end {
		s.at, s.word = e, t
	}
}

// isFree reports whether the cursor is in some white space, and not right before a comment.
func (s *scanner) isFree(start, end int) bool {
	return start <= s.cursor && s.cursor <= end && s.peek(s.cursor) != '#'
}

// An ending says what ends a plain scalar, beside a comment and the end of the line.
type ending uint8

const (
	endsLine ending = iota
	endsKey
	endsInFlow
)

// scalar returns the scalar that begins at an offset. Of a plain one, that is its first line.
func (s *scanner) scalar(start, indent int, ends ending) token {
	if isQuote(s.peek(start)) {
		return s.quoted(start, indent)
	}
	end := start
	for i := start; !s.isLineEnd(i); i++ {
		c, next := s.text[i], s.peek(i+1)
		if ends != endsLine && c == ':' && isSpace(next) || ends == endsInFlow && (isFlowMark(c) || c == ':' && isFlowMark(next)) {
			break
		}
		if !isBlank(c) {
			end = i + 1
		}
	}
	return token{start, end}
}

// quoted takes a scalar that is never closed to end at the cursor, or else with its first line.
func (s *scanner) quoted(start, indent int) token {
	quote := s.text[start]
	for i := start + 1; i < len(s.text); i++ {
		c := s.text[i]
		if c == '\n' && !s.goesOn(i+1, indent) {
			break
		}
		if c == '\\' && quote == '"' && s.peek(i+1) != '\n' || quote == '\'' && c == quote && s.peek(i+1) == quote {
			i++
		} else if c == quote {
			return token{start, i + 1}
		}
	}
	if end := s.lineEnd(start); s.cursor <= start || s.cursor > end {
		return token{start, end}
	}
	return token{start, s.cursor}
}

// blockEnd returns the end of the last line of a block scalar that has any text.
func (s *scanner) blockEnd(header, indent int) int {
	end := s.lineEnd(header)
	for i := end + 1; i < len(s.text) && s.goesOn(i, indent); i = s.lineEnd(i) + 1 {
		if s.peek(s.pastBlanks(i)) != '\n' {
			end = s.lineEnd(i)
		}
	}
	return end
}

// goesOn reports whether the line at an offset is blank, or deeper than indent.
func (s *scanner) goesOn(start, indent int) bool {
	i := s.pastBlanks(start)
	return s.peek(i) == '\n' || i-start > indent
}

func (s *scanner) isKey(start, indent int) bool {
	colon := s.pastBlanks(s.scalar(start, indent, endsKey).end)
	return !isOpening(s.peek(start)) && s.peek(colon) == ':' && isSpace(s.peek(colon+1))
}

func (s *scanner) isLineEnd(i int) bool {
	c := s.peek(i)
	return c == '\n' || c == '#' && (i == 0 || isSpace(s.text[i-1]))
}

func (s *scanner) pastBlanks(i int) int {
	for isBlank(s.peek(i)) {
		i++
	}
	return i
}

// pastProperties skips anchors and tags.
func (s *scanner) pastProperties(i int) int {
	for s.peek(i) == '&' || s.peek(i) == '!' {
		for !isSpace(s.peek(i)) {
			i++
		}
		i = s.pastBlanks(i)
	}
	return i
}
