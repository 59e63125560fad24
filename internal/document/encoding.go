package document

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode/utf16"
	"unicode/utf8"
)

var bom = []byte("\ufeff")

// Normalize returns data as UTF-8 with \n line ends, which is the text whose lines
// positions count. On an error, it returns the text before the fault. It keeps a
// byte order mark of UTF-8, and leaves it to parsing to check bytes that claim to be so.
func Normalize(data []byte) (text []byte, err error) {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")):
		return nil, errors.New("the text is UTF-32; save it as UTF-8")
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		data, err = fromUTF16(data[2:], binary.LittleEndian)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		data, err = fromUTF16(data[2:], binary.BigEndian)
	case bytes.IndexByte(data[:min(len(data), 16)], 0) >= 0:
		return nil, errors.New("the content is binary, or UTF-16 without a byte order mark; save it as UTF-8")
	}
	// Neither format keeps a raw carriage return in a value.
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return data, err
}

// fromUTF16 refuses damaged text, where the usual decoders put U+FFFD in its place.
func fromUTF16(data []byte, order binary.ByteOrder) ([]byte, error) {
	text := make([]byte, 0, len(data)/2)
	for len(data) >= 2 {
		r := rune(order.Uint16(data))
		data = data[2:]
		if utf16.IsSurrogate(r) {
			if len(data) < 2 {
				return text, errors.New("the UTF-16 text ends in the middle of a character")
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return text, errors.New("the text is not valid UTF-16")
			}
			data = data[2:]
		}
		text = utf8.AppendRune(text, r)
	}
	if len(data) > 0 {
		return text, errors.New("the UTF-16 text ends in the middle of a character")
	}
	return text, nil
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
