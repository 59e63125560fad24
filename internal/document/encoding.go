package document

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte order mark of UTF-8.
const BOM = "\ufeff"

// Text returns a file as UTF-8 without a byte order mark, as kubectl decodes one.
// What is then no UTF-8 is left for a parser to refuse.
func Text(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // It replaces what it cannot decode.
	return text
}

// Normalize returns the [Text] of a file with \n line ends, whose lines positions count.
func Normalize(data []byte) []byte {
	text := Text(data)
	// Neither format keeps a raw carriage return in a value.
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return text
}

// invalidUTF8 returns the offset of the first byte that is not UTF-8, or -1.
func invalidUTF8(text []byte) int {
	if utf8.Valid(text) {
		return -1
	}
	for offset := 0; ; {
		r, size := utf8.DecodeRune(text[offset:])
		if r == utf8.RuneError && size == 1 {
			return offset
		}
		offset += size
	}
}

// A cursor turns rising offsets into lines and columns, in linear time overall.
type cursor struct {
	text         []byte
	offset       int
	line, column int
}

func (c *cursor) seek(offset int) (line, column int) {
	passed := c.text[c.offset:offset]
	if i := bytes.LastIndexByte(passed, '\n'); i >= 0 {
		c.line += bytes.Count(passed, []byte("\n"))
		c.column, passed = 1, passed[i+1:]
	}
	c.column += utf8.RuneCount(passed)
	c.offset = offset
	return c.line, c.column
}
