package assist

import "strings"

// An outline says where the keys and the scalars of one document are, as far as its text shows that.
type outline struct {
	file      string
	firstLine int
	text      string
	cursor    int

	// at is the entry that has the cursor, in its word: its key or its value, which may be empty.
	at   *entry
	word token
	// hasAliases is set if only a parser can tell the values.
	hasAliases bool
}

// A token is a range of bytes of the text.
type token struct{ start, end int }

func (t token) isEmpty() bool { return t.start == t.end }

// A role is what an entry is to its holder.
type role uint8

const (
	// A loose word has neither a colon nor a dash. It is the start of a key, or a value on a line of its own.
	loose role = iota
	field
	item
)

// An entry is a part of an outline. The root has no holder.
type entry struct {
	holder     *entry
	entries    []*entry
	key, value token
	// indent is the column of the key or the dash, from zero. In a flow collection, it is that of the entry around.
	indent, depth int
	role          role
	// bracket opens the value, if that is a flow collection.
	bracket byte
}

func (e *entry) add(r role, indent int) *entry {
	child := &entry{holder: e, role: r, indent: indent, depth: e.depth + 1}
	e.entries = append(e.entries, child)
	return child
}

// hasValue reports whether the entry can hold no further lines.
func (e *entry) hasValue() bool { return !e.value.isEmpty() || e.bracket != 0 }

func (e *entry) holds(inner *entry) bool {
	return inner != nil && (inner == e || e.holds(inner.holder))
}

func (e *entry) root() *entry {
	for e.holder != nil {
		e = e.holder
	}
	return e
}

func (o *outline) source(t token) string { return o.text[t.start:t.end] }

func (o *outline) lineStart(i int) int { return strings.LastIndexByte(o.text[:i], '\n') + 1 }

func (o *outline) lineEnd(i int) int {
	if n := strings.IndexByte(o.text[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(o.text)
}

// peek returns a byte of the text, which seems to end with a line break.
func (o *outline) peek(i int) byte {
	if i < len(o.text) {
		return o.text[i]
	}
	return '\n'
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func isSpace(c byte) bool { return isBlank(c) || c == '\n' }

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func isOpening(c byte) bool { return c == '{' || c == '[' }

func isClosing(c byte) bool { return c == '}' || c == ']' }
