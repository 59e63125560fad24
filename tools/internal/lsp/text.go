package lsp

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/tools/internal/editor"
)

// A text converts between Weft's positions, which count characters from 1 after any byte order mark, and
// the protocol's, which count units of UTF-16 from 0. Either is taken back to the end of its line or of the text.
type text struct {
	whole string
	// starts has the offset of each line.
	starts []int
}

// A span is some bytes of one line.
type span struct{ line, from, to int }

func textOf(whole string) *text {
	t := &text{whole, []int{0}}
	for i := range len(whole) {
		if whole[i] == '\n' || whole[i] == '\r' && !strings.HasPrefix(whole[i+1:], "\n") {
			t.starts = append(t.starts, i+1)
		}
	}
	return t
}

// line returns one without its end.
func (t *text) line(i int) string {
	if i+1 < len(t.starts) {
		return strings.TrimRight(t.whole[t.starts[i]:t.starts[i+1]], "\r\n")
	}
	return t.whole[t.starts[i]:]
}

// advance returns the bytes that some units of a line take.
func advance(line string, units int, size func(rune) int) int {
	for i, r := range line {
		if units <= 0 {
			return i
		}
		units -= size(r)
	}
	return len(line)
}

func one(rune) int { return 1 }

// spanAt returns some characters from a position on.
func (t *text) spanAt(pos diag.Position, width int) span {
	i := min(max(pos.Line, 1), len(t.starts)) - 1
	line := t.line(i)
	from := len(line) - len(strings.TrimPrefix(line, document.BOM))
	from += advance(line[from:], pos.Column-1, one)
	return span{i, from, from + advance(line[from:], width, one)}
}

func (t *text) rangeOf(s span) protocol.Range {
	at := func(offset int) protocol.Position {
		return protocol.Position{Line: uint32(s.line), Character: uint32(len(utf16.Encode([]rune(t.line(s.line)[:offset]))))} //nolint:gosec // A file is under 4 GiB.
	}
	return protocol.Range{Start: at(s.from), End: at(s.to)}
}

// locate returns the line of a position of the protocol's, and its offset there.
func (t *text) locate(at protocol.Position) (line, offset int) {
	if line = int(at.Line); line >= len(t.starts) {
		return len(t.starts) - 1, len(t.line(len(t.starts) - 1))
	}
	return line, advance(t.line(line), int(at.Character), utf16.RuneLen)
}

func (t *text) position(at protocol.Position) diag.Position {
	line, offset := t.locate(at)
	return diag.Position{Line: line + 1, Column: utf8.RuneCountInString(strings.TrimPrefix(t.line(line)[:offset], document.BOM)) + 1}
}

func (t *text) replaced(r protocol.Range, by string) string {
	offset := func(at protocol.Position) int {
		line, offset := t.locate(at)
		return t.starts[line] + offset
	}
	from := offset(r.Start)
	return t.whole[:from] + by + t.whole[max(from, offset(r.End)):]
}

// word matches a key or a name at the start of a text, in any of the three languages.
var word = lazy.Regexp("^(?:\"(?:[^\"\\\\]|\\\\.)*\"|'[^']*'|`[^`]*`|[\\pL\\pN_$][\\pL\\pN_$./-]*)")

// subject returns what a finding is about: the key or the name at its position, or else the rest of the line.
func (t *text) subject(pos diag.Position) span {
	if pos.Within != "" {
		pos = t.field(pos.Within)
	}
	s := t.spanAt(pos, 0)
	line := strings.TrimRight(t.line(s.line), " \t")
	if s.from >= len(line) { // What is missing at the end of a line is marked at its last character.
		_, size := utf8.DecodeLastRuneInString(line)
		return span{s.line, len(line) - size, len(line)}
	}
	s.from, s.to = len(line)-len(strings.TrimLeft(line[s.from:], " \t")), len(line)
	if name := word().FindString(line[s.from:]); name != "" && pos.Column > 0 {
		s.to = s.from + len(name)
	}
	return s
}

// field returns where the first document that has a field has it.
func (t *text) field(path string) diag.Position {
	docs, _ := document.Read("", []byte(t.whole)) // Its faults have marks of their own.
	for _, doc := range docs {
		if n, rest := doc.Root.Locate(path); rest == "" {
			return n.Pos()
		}
	}
	return diag.Position{}
}

// texts reads each file once that some positions are in.
type texts struct {
	editor *editor.Editor
	known  map[string]*text
}

func (s *server) texts() texts { return texts{s.editor, map[string]*text{}} }

// of returns nil for what is no file.
func (t texts) of(file string) *text {
	if _, ok := t.known[file]; !ok {
		t.known[file] = nil
		if unsaved, isOpen := t.editor.Text(file); isOpen {
			t.known[file] = textOf(unsaved)
		} else if disk.IsFile(file) {
			data, _ := document.ReadFile(file) // Then each place is at its start.
			t.known[file] = textOf(string(document.Text(data)))
		}
	}
	return t.known[file]
}

// location reports whether a position is in a file.
func (t texts) location(pos diag.Position) (protocol.Location, bool) {
	in := t.of(pos.File)
	if in == nil {
		return protocol.Location{}, false
	}
	return protocol.Location{URI: uri.File(t.editor.Name(pos.File)), Range: in.rangeOf(in.subject(pos))}, true
}
