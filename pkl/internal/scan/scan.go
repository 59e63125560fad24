// Package scan finds the places where Pkl source reaches outside itself, and those where it sets a value ([Sites]).
//
// The former take a lexer and no more. The words that it looks for are reserved, and the
// operand of an import is always a constant, so it needs no grammar. Malformed
// source yields what could be found, and is left for pkl to report.
package scan

import (
	"strconv"
	"strings"

	"github.com/weft/weft/internal/lazy"
)

// A Kind says what a [Use] does.
type Kind int

// The kinds of use. The span of each is given beside it.
const (
	Import     Kind = iota // The string of an import, amends or extends.
	GlobClause             // The whole of import* "..." as name.
	GlobExpr               // The whole of import*("...").
	Read                   // The keyword and its opening parenthesis.
	Trace                  // The same.
)

// A Use is one import, read or trace.
type Use struct {
	Kind       Kind
	Start, End int
	// Keyword is read, read? or read*, for a read.
	Keyword string
	// Target is the operand. It is empty for a read of anything but a constant.
	Target string
	// Prefix is the text that a read's operand is known to begin with.
	Prefix string
	// Clause is set for an import that declares a name, and Alias to what follows its "as".
	Clause bool
	Alias  string
	// Line is that of a trace.
	Line int
}

// A Module is what a source text does.
type Module struct {
	Uses []Use
	// Locates means that it may ask for a module's URI.
	Locates bool
	// Parent is the module that it amends or extends, if any.
	Parent     string
	IsAbstract bool
}

type token struct {
	start, end int
	// text is a word or a mark as written. It is a quote for any string.
	text string
	// value is that of a string without interpolation.
	value    string
	constant bool
	// prefix is what a string has before its first interpolation.
	prefix string
}

// Source scans a module.
func Source(src string) Module {
	tokens := lex(src)
	at := func(i int) token {
		if i < len(tokens) {
			return tokens[i]
		}
		return token{}
	}
	var m Module
	var reflects, namesURI bool
	line, counted := 1, 0
	for i, t := range tokens {
		// In malformed source, a keyword can stand where the last use has its alias.
		if n := len(m.Uses); n > 0 && t.start < m.Uses[n-1].End {
			continue
		}
		called := at(i+1).text == "("
		operand := at(i + 1)
		if called {
			operand = at(i + 2)
		}
		switch t.text {
		case "trace":
			if called {
				line, counted = line+strings.Count(src[counted:t.start], "\n"), t.start
				m.Uses = append(m.Uses, Use{Kind: Trace, Start: t.start, End: at(i + 1).end, Line: line})
			}
		case "abstract":
			m.IsAbstract = m.IsAbstract || at(i+1).text == "module"
		case "relativePathTo":
			m.Locates = true
		case "uri", "displayUri":
			namesURI = namesURI || i > 0 && tokens[i-1].text == "."
		case "read", "read?", "read*":
			if called {
				use := Use{Kind: Read, Start: t.start, End: at(i + 1).end, Keyword: t.text, Prefix: operand.prefix}
				if at(i+3).text == ")" {
					use.Target = operand.value
				}
				m.Uses = append(m.Uses, use)
			}
		case "import", "import*", "amends", "extends":
			if !operand.constant {
				continue
			}
			if t.text[0] != 'i' {
				m.Parent = operand.value
			}
			reflects = reflects || operand.value == "pkl:reflect"
			use := Use{Start: operand.start, End: operand.end, Target: operand.value, Clause: !called && t.text[0] == 'i'}
			if use.Clause && at(i+2).text == "as" {
				use.Alias = at(i + 3).text
			}
			switch {
			case t.text != "import*":
			case called && at(i+3).text != ")":
				continue
			case called:
				use.Kind, use.Start, use.End = GlobExpr, t.start, at(i+3).end
			case use.Alias != "":
				use.Kind, use.Start, use.End = GlobClause, t.start, at(i+3).end
			default:
				use.Kind, use.Start = GlobClause, t.start
			}
			m.Uses = append(m.Uses, use)
		}
	}
	m.Locates = m.Locates || reflects && namesURI
	return m
}

// maxNesting bounds strings within interpolations. Pkl's parser gives up sooner.
const maxNesting = 10000

type lexer struct {
	src    string
	pos    int
	tokens []token
}

func lex(src string) []token {
	l := &lexer{src: src, tokens: make([]token, 0, len(src)/32)}
	if strings.HasPrefix(src, "#!") {
		l.skipPast(0, "\n")
	}
	l.code(0)
	return l.tokens
}

func (l *lexer) skipPast(opening int, closing string) {
	if i := strings.Index(l.src[l.pos+opening:], closing); i >= 0 {
		l.pos += opening + i + len(closing)
	} else {
		l.pos = len(l.src)
	}
}

func isWord(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// code reads to the end of the source or, if nested, of an interpolation.
func (l *lexer) code(nesting int) {
	for open := 0; l.pos < len(l.src); {
		start, rest := l.pos, l.src[l.pos:]
		switch c := rest[0]; {
		case c <= ' ':
			l.pos++
			continue
		case strings.HasPrefix(rest, "//"):
			l.skipPast(2, "\n")
			continue
		case strings.HasPrefix(rest, "/*"):
			l.skipPast(2, "*/")
			continue
		case c == '"' || c == '#':
			l.text(nesting)
			continue
		case c == '`':
			l.skipPast(1, "`")
		case isWord(c):
			for l.pos < len(l.src) && isWord(l.src[l.pos]) {
				l.pos++
			}
			for _, keyword := range [...]string{"read?", "read*", "import*"} {
				if strings.HasPrefix(rest, keyword) {
					l.pos = start + len(keyword)
				}
			}
		default:
			l.pos++
			switch c {
			case '(':
				open++
			case ')':
				if open--; open < 0 && nesting > 0 {
					return
				}
			}
		}
		l.tokens = append(l.tokens, token{start: start, end: l.pos, text: l.src[start:l.pos]})
	}
}

var codePoint = lazy.Regexp(`^u\{([0-9a-fA-F]{1,8})\}`)

// text reads a string. The tokens of its interpolations come after its own.
func (l *lexer) text(nesting int) {
	start, index := l.pos, len(l.tokens)
	rest := strings.TrimLeft(l.src[start:], "#")
	pounds, quote := l.src[start:len(l.src)-len(rest)], `"`
	if l.pos += len(pounds); !strings.HasPrefix(rest, quote) {
		return
	}
	if strings.HasPrefix(rest, `"""`) {
		quote = `"""`
	}
	l.pos += len(quote)
	l.tokens = append(l.tokens, token{})
	closing, escape, constant := quote+pounds, `\`+pounds, len(quote) == 1
	var value []byte
	plain := len(l.src)
	for l.pos < len(l.src) && !strings.HasPrefix(l.src[l.pos:], closing) {
		escaped, ok := strings.CutPrefix(l.src[l.pos:], escape)
		if !ok || escaped == "" {
			value = append(value, l.src[l.pos])
			l.pos++
			continue
		}
		l.pos += len(escape) + 1
		if i := strings.IndexByte("ntr", escaped[0]); i >= 0 {
			value = append(value, "\n\t\r"[i])
		} else if escaped[0] == '(' && nesting < maxNesting {
			constant, plain = false, min(plain, len(value))
			l.code(nesting + 1)
		} else if found := codePoint().FindStringSubmatch(escaped); found != nil {
			r, _ := strconv.ParseInt(found[1], 16, 32) // Pkl reports one that is too large.
			value = append(value, string(rune(r))...)
			l.pos += len(found[0]) - 1
		} else {
			value = append(value, escaped[0])
		}
	}
	t := token{start: start, end: min(l.pos+len(closing), len(l.src)), text: `"`}
	if len(quote) == 1 {
		t.prefix = string(value[:min(plain, len(value))])
	}
	if constant && l.pos < len(l.src) {
		t.value, t.constant = t.prefix, true
	}
	l.tokens[index], l.pos = t, t.end
}

var quoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

// Quote returns s as a Pkl string on one line.
func Quote(s string) string { return `"` + quoter.Replace(s) + `"` }
