package link

import (
	"strings"
	"unicode/utf8"
)

type tokenKind uint8

const (
	none    tokenKind = iota // Outside the file or the statement.
	name                     // Its text lacks the $ of an escaped name.
	keyword                  // Also True, False, None and Undefined.
	text                     // A string whose text is its value.
	escaped                  // A string with a backslash or an interpolation.
	number
	symbol
)

// A token is a word of KCL. Each interpolation follows its string, as tokens
// between the brackets ${ and }.
type token struct {
	text       string
	start, end int
	// pair is the other half of a bracket, and up the bracket around the token, or -1.
	pair, up int
	kind     tokenKind
	// first means that the token begins a line, and that no backslash continues the last.
	first bool
}

type set = map[string]bool

func setOf(words string) set {
	s := set{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

var (
	// Words such as type, map and rule are left out: taking one for a name can only keep more.
	keywords  = setOf("import as if elif else for in is not and or assert lambda True False None Undefined")
	constants = setOf("True False None Undefined")
	digraphs  = setOf("== != <= >= += -= *= /= %= |= &= ^= -> ** // << >>")
	closers   = map[string]string{"(": ")", "[": "]", "{": "}", "${": "}"}
)

func (t token) is(word string) bool    { return t.text == word && (t.kind == symbol || t.kind == keyword) }
func (t token) named(word string) bool { return t.kind == name && t.text == word }
func (t token) opens() bool            { return t.kind == symbol && closers[t.text] != "" }
func (t token) closes() bool           { return t.is(")") || t.is("]") || t.is("}") }

// operand reports whether an expression can end with t.
func (t token) operand() bool {
	return t.kind != none && t.kind != symbol && t.kind != keyword || t.closes() || t.kind == keyword && constants[t.text]
}

type lexer struct {
	src    string
	tokens []token
	open   int
	first  bool
	sure   bool
}

// lex returns the tokens of src, which has no byte order mark. If sure is unset,
// src is probably not KCL and the tokens are a guess.
func lex(src string) (tokens []token, sure bool) {
	l := lexer{src: src, open: -1, first: true, sure: utf8.ValidString(src)}
	l.scan(0, len(src), false)
	return l.tokens, l.sure && l.open < 0
}

func (l *lexer) emit(kind tokenKind, word string, start, end int) {
	at := len(l.tokens)
	t := token{kind: kind, text: word, start: start, end: end, pair: at, up: l.open, first: l.first}
	l.first = false
	switch {
	case t.opens():
		l.open = at
	case t.closes() && l.open >= 0 && closers[l.tokens[l.open].text] == word:
		opener := &l.tokens[l.open]
		opener.pair, t.pair, t.up, l.open = at, l.open, opener.up, opener.up
	case t.closes():
		l.sure = false
	}
	l.tokens = append(l.tokens, t)
}

func isWord(c byte) bool {
	return c == '_' || c >= utf8.RuneSelf || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
}

// scan reads src[i:end]. In an interpolation it stops after the closing brace,
// and returns where that is.
func (l *lexer) scan(i, end int, inner bool) int {
	src, outer := l.src[:end], l.open
	for i < end {
		c, rest := src[i], src[i:]
		switch {
		case c == ' ' || c == '\t' || strings.HasPrefix(rest, "\r\n"):
			i++
		case c == '\n':
			l.first = !inner
			i++
		case strings.HasPrefix(rest, "\\\n"), strings.HasPrefix(rest, "\\\r\n"):
			i += strings.IndexByte(rest, '\n') + 1
		case c == '#' && !inner: // In an interpolation it begins a format, such as #json.
			comment, _, _ := strings.Cut(rest, "\n")
			l.sure = l.sure && !strings.Contains(strings.TrimSuffix(comment, "\r"), "\r")
			i += len(comment)
		case c == '"' || c == '\'':
			i = l.quoted(i, i, end)
		case c|0x20 == 'r' && len(rest) > 1 && (rest[1] == '"' || rest[1] == '\''):
			i = l.quoted(i, i+1, end)
		case isWord(c) || c == '$':
			j := i + 1
			for j < end && isWord(src[j]) {
				j++
			}
			kind := name
			if '0' <= c && c <= '9' {
				kind = number
			} else if keywords[src[i:j]] {
				kind = keyword
			}
			l.emit(kind, strings.TrimPrefix(src[i:j], "$"), i, j)
			i = j
		default:
			j := i + 1
			if len(rest) > 1 && digraphs[rest[:2]] {
				j++
			}
			l.sure = l.sure && c > ' ' && c != '\\' && c != ';' && c != '`'
			l.emit(symbol, src[i:j], i, j)
			if i = j; inner && l.open < outer {
				return i
			}
		}
	}
	l.sure = l.sure && !inner
	return end
}

// quoted reads the string that starts at start and has its quote at open.
func (l *lexer) quoted(start, open, end int) int {
	src := l.src[:end]
	quote := src[open : open+1]
	if long := quote + quote + quote; strings.HasPrefix(src[open:], long) {
		quote = long
	}
	from := open + len(quote)
	to := from
	for ; to < end && (src[to] != quote[0] || !strings.HasPrefix(src[to:], quote)); to++ {
		if src[to] == '\\' { // Even in a raw string, it keeps a quote from ending it.
			if to++; strings.HasPrefix(src[to:], "\r\n") {
				to++
			}
		} else if src[to] == '\n' && len(quote) == 1 {
			break
		}
	}
	to = min(to, end)
	after := to
	if strings.HasPrefix(src[to:], quote) {
		after += len(quote)
	} else {
		l.sure = false
	}
	body, raw := src[from:to], start != open
	kind := text
	if strings.Contains(body, `\`) || !raw && strings.Contains(body, "${") {
		kind = escaped
	}
	l.emit(kind, body, start, after)
	for i := from; kind == escaped && !raw && i < to; {
		switch {
		case strings.HasPrefix(src[i:to], `\${`) && src[i-1] != '\\':
			i += len(`\${`)
		case strings.HasPrefix(src[i:to], "${"):
			l.emit(symbol, "${", i, i+2)
			i = l.scan(i+2, to, true)
		default:
			i++
		}
	}
	return after
}
