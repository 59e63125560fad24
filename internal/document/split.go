package document

import (
	"bytes"
	"unicode/utf8"

	"github.com/weft/weft/internal/diag"
)

// A Part is the text between two document separators. Parts can be parsed in
// any order and at the same time, and a fault in one leaves the others readable.
type Part struct {
	file string
	line int
	text []byte
	// output is set for what a program has printed.
	output bool
}

// Split decodes data and cuts it at each --- and ... that begins a line. YAML
// allows neither inside a value. Parts that hold only comments are left out.
func Split(file string, data []byte) ([]Part, diag.List) { return SplitHaving(file, data, "") }

// SplitHaving is [Split] for only the parts in which mark occurs. It lets a
// search for one sort of document pass over most others without parsing them.
func SplitHaving(file string, data []byte, mark string) ([]Part, diag.List) {
	if len(data) > MaxBytes {
		return nil, diag.List{{Code: diag.Limit, Pos: diag.Position{File: file}, Message: ErrTooLarge.Error()}}
	}
	text := Normalize(data)
	if before, _, replaced := bytes.Cut(text, []byte("\ufffd")); replaced && !utf8.Valid(data) {
		pos := diag.Position{File: file, Line: 1 + bytes.Count(before, []byte("\n"))}
		return nil, diag.List{{Code: diag.Syntax, Pos: pos, Message: "a character is damaged; save the text as UTF-8"}}
	}
	if !bytes.Contains(text, []byte(mark)) {
		return nil, nil
	}

	var (
		parts          []Part
		offset, number int
		start          = -1 // Where the open part begins, if there is one.
		startLine      int
	)
	closePart := func(end int) {
		if start >= 0 && bytes.Contains(text[start:end], []byte(mark)) {
			parts = append(parts, Part{file: file, line: startLine, text: text[start:end]})
		}
		start = -1
	}
	for raw := range bytes.Lines(text) {
		number++
		// Files joined with cat keep their byte order marks.
		line := bytes.TrimPrefix(raw, []byte(BOM))
		content := line
		if IsMarker(line) {
			closePart(offset)
			content = line[3:]
		}
		offset += len(raw)
		// A directive says nothing that changes how Kubernetes reads a document.
		if start < 0 && !isBlank(content) && !bytes.HasPrefix(line, []byte("%YAML ")) {
			start, startLine = offset-len(line), number
		}
	}
	closePart(offset)
	return parts, nil
}

// IsMarker reports whether a line begins or ends a YAML document.
func IsMarker(line []byte) bool {
	if !bytes.HasPrefix(line, []byte("---")) && !bytes.HasPrefix(line, []byte("...")) {
		return false
	}
	return len(line) == 3 || line[3] == '\n' || line[3] == ' ' || line[3] == '\t'
}

func isBlank(line []byte) bool {
	line = bytes.TrimLeft(line, whitespace)
	return len(line) == 0 || line[0] == '#'
}

const whitespace = " \t\n"

// Size returns the length of the part in bytes.
func (p Part) Size() int {
	return len(p.text)
}

// Parse returns the part's documents: several for a List or for concatenated
// JSON. Its problems are those that no returned document answers for, so they
// do not include [Document.Duplicates].
func (p Part) Parse() ([]*Document, diag.List) {
	var (
		docs     []*Document
		problems diag.List
	)
	for _, t := range p.parse() {
		docs = append(docs, t.documents()...)
		problems = append(problems, t.problems...)
	}
	return docs, problems
}

// parse tries JSON first, because YAML refuses some of it: tabs, \/ and
// surrogate pairs. What only resembles JSON may still be YAML in flow style.
func (p Part) parse() []*tree {
	if offset := invalidUTF8(p.text); offset >= 0 {
		return []*tree{syntaxError(p.pos(p.cursor().seek(offset)), "the text is not valid UTF-8; save it as UTF-8")}
	}
	body := bytes.TrimLeft(p.text, whitespace)
	if body[0] != '{' && body[0] != '[' {
		return []*tree{p.parseYAML()}
	}
	asJSON := p.parseJSON()
	if !asJSON[0].malformed && (len(asJSON) != 2 || !asJSON[1].malformed) {
		return asJSON
	}
	asYAML := p.parseYAML()
	inside := bytes.TrimLeft(body, "{["+whitespace)
	if asYAML.malformed && (bytes.HasPrefix(inside, []byte(`"`)) || bytes.HasPrefix(inside, []byte("//"))) {
		return asJSON
	}
	return []*tree{asYAML}
}

func (p Part) cursor() *cursor {
	return &cursor{text: p.text, line: p.line, column: 1}
}

func (p Part) pos(line, column int) diag.Position {
	return diag.Position{File: p.file, Line: line, Column: column}
}
