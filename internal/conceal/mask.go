package conceal

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/lazy"
)

var (
	place = lazy.Regexp(`[\w./-]+\.(?:k|pkl|ya?ml|json):\d+(?::\d+)?`)
	caret = lazy.Regexp(`^( *\| )([ \t]*)(?:\x1b\[[0-9;]*m)*\^`)
	// misread matches what parsers of YAML and base64 quote of a value that they cannot read, such as a password that begins with a star.
	misread = lazy.Regexp("unknown anchor '([^'\n]+)|cannot (?:decode|unmarshal) !+\\w* `([^`\n]+)|invalid map key: ([^\n]*\\})|(?:Illegal base64 character |InvalidByte\\(\\d+, )(\\w+)")
	// login matches the user information of a URL, whose password may hold a bare slash, and a token in a query.
	// A URL that was taken for a path has lost a slash. One with no scheme needs a path, which tells it from user:me@example.org.
	login = lazy.Regexp(`(?:://|https?:/\b)([^/\s"'\x60]+|[^/\s"'\x60@:\[]*:\d*[^\d/\s"'\x60][^\s"'\x60]*?)@` +
		`|[?&](?i:[\w-]*(?:token|password|signature|secret|key)|sig)=([^&\s"'\x60]+)` +
		`|([\w.-]+:[^/:\s"'\x60][^/\s"'\x60]*)@[\w.-]+(?::\d+)?/`)
)

// logins returns the start and the end of each login in the URLs of text.
func logins(text string) (spans [][]int) {
	if !strings.Contains(text, ":") || !strings.Contains(text, "/") || !strings.ContainsAny(text, "@?") {
		return nil
	}
	for _, at := range login().FindAllStringSubmatchIndex(text, -1) {
		switch {
		case at[4] >= 0:
			spans = append(spans, at[4:6])
		case at[6] >= 0:
			if !strings.HasPrefix(text[at[6]:], "cluster:") { // A context may be called admin@home.
				spans = append(spans, at[6:8])
			}
		case strings.Contains(text[at[2]:at[3]], ":") || !strings.HasSuffix(text[:at[0]], "ssh"):
			spans = append(spans, at[2:4])
		}
	}
	return spans
}

// A mask is a text, and which of its bytes are secret.
type mask struct {
	text    string
	covered []bool
}

func newMask(text string) *mask { return &mask{text, make([]bool, len(text))} }

// cover takes in the whole of a character that it touches.
func (m *mask) cover(from, to int) {
	for from > 0 && !utf8.RuneStart(m.text[from]) && !m.covered[from] {
		from--
	}
	for i := from; i < len(m.text) && (i < to || !utf8.RuneStart(m.text[i]) && !m.covered[i]); i++ {
		m.covered[i] = true
	}
}

// coverEvident covers what needs no set to be known.
func (m *mask) coverEvident() {
	for _, at := range misread().FindAllStringSubmatchIndex(m.text, -1) {
		m.cover(max(at[2], at[4], at[6], at[8]), at[1])
	}
	for _, at := range logins(m.text) {
		m.cover(at[0], at[1])
	}
}

// spare uncovers what matches, unless it is inside a longer secret.
func (m *mask) spare(public *regexp.Regexp) {
	for _, at := range public.FindAllStringIndex(m.text, -1) {
		if before, after := at[0]-1, at[1]; (before < 0 || !m.covered[before]) && (after == len(m.text) || !m.covered[after]) {
			clear(m.covered[at[0]:at[1]])
		}
	}
}

// String keeps the lines apart.
func (m *mask) String() string {
	var out strings.Builder
	above, start := 0, 0
	for line := range strings.Lines(m.text) {
		end := start + len(strings.TrimSuffix(line, "\n"))
		shown := m.slice(start, end)
		if at := caret().FindStringSubmatchIndex(line); at != nil && start > 0 && len(shown) == end-start {
			// The caret's column is its offset, as all before it is ASCII.
			quoted := []rune(m.text[above : start-1])
			lead := string(quoted[:min(at[5], len(quoted))])
			if now := m.slice(above, min(above+len(lead), start-1)); now != lead {
				shown = line[:at[3]] + strings.Repeat(" ", max(0, utf8.RuneCountInString(now)-at[3])) + m.text[start+at[5]:end]
			}
		}
		out.WriteString(shown)
		out.WriteString(line[end-start:])
		above, start = start, start+len(line)
	}
	return out.String()
}

func (m *mask) slice(from, to int) string {
	var out strings.Builder
	for i := from; i < to; i++ {
		if !m.covered[i] {
			out.WriteByte(m.text[i])
		} else if i == from || !m.covered[i-1] {
			out.WriteString(Mark)
		}
	}
	return out.String()
}
