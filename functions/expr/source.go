package expr

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/cel-go/common"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// A Source is an expression and where it was written. Only Text is required.
type Source struct {
	Text  string
	Field string        // Such as pipeline.mutators[0].when.
	Pos   diag.Position // Of the YAML scalar.
	// Content is the file that Pos refers to. With it, an error has the line and
	// column of the fault within the scalar; without it, those of the scalar.
	Content []byte

	route document.Route
}

// DecodeNode implements [document.Decoder]. [Source.Place] must follow.
func (s *Source) DecodeNode(n *document.Node) error {
	s.route, s.Field = n.Route(), n.Path()
	return document.Decode(n, &s.Text, document.AnyScalar).Err()
}

// Place finds the scalar of a source that was decoded from the value of root, a node of a file.
func (s *Source) Place(file string, content []byte, root *yaml.Node) {
	n := yamllayout.Follow(root, s.route)
	s.Pos, s.Content = diag.Position{File: file, Line: n.Line, Column: n.Column}, content
}

func (s Source) errorf(offset int, format string, args ...any) error {
	return diag.List{{Pos: s.position(offset), Field: s.Field, Message: fmt.Sprintf(format, args...)}}
}

// offset counts the characters before one of CEL's locations.
func (s Source) offset(at common.Location) int {
	n, _ := common.NewTextSource(s.Text).LocationOffset(at)
	return max(int(n), 0)
}

// position finds a character of the expression in the file. Folding and
// indentation change only white space, so it counts the other characters.
func (s Source) position(offset int) diag.Position {
	lines := bytes.SplitAfterN(document.Normalize(s.Content), []byte("\n"), s.Pos.Line)
	if s.Pos.Line < 1 || s.Pos.Column < 1 || len(lines) < s.Pos.Line {
		return s.Pos
	}
	c := cursor{rest: []rune(string(lines[s.Pos.Line-1])), pos: diag.Position{File: s.Pos.File, Line: s.Pos.Line, Column: 1}}
	c.skip(s.Pos.Column - 1)
	quote := c.open()
	for i, want := range []rune(s.Text) {
		if unicode.IsSpace(want) {
			continue
		}
		at, got := c.next(quote)
		if got != want {
			return s.Pos // The text is not spelled out here, as when it is part of a larger scalar.
		}
		if i >= offset {
			return at
		}
	}
	return c.pos
}

// A cursor walks over the spelling of a YAML scalar.
type cursor struct {
	rest []rune
	pos  diag.Position
}

func (c *cursor) peek() rune {
	if len(c.rest) == 0 {
		return 0
	}
	return c.rest[0]
}

func (c *cursor) skip(n int) string {
	skipped := c.rest[:min(n, len(c.rest))]
	for _, r := range skipped {
		c.pos.Column++
		if r == '\n' {
			c.pos.Line, c.pos.Column = c.pos.Line+1, 1
		}
	}
	c.rest = c.rest[len(skipped):]
	return string(skipped)
}

func (c *cursor) skipWhile(f func(rune) bool) {
	for len(c.rest) > 0 && f(c.peek()) {
		c.skip(1)
	}
}

// open passes the tag, the anchor, and the block header or the quote, which it returns.
func (c *cursor) open() rune {
	for c.peek() == '!' || c.peek() == '&' {
		c.skipWhile(func(r rune) bool { return !unicode.IsSpace(r) })
		c.skipWhile(unicode.IsSpace)
	}
	switch r := c.peek(); r {
	case '|', '>':
		c.skipWhile(func(r rune) bool { return r != '\n' })
	case '"', '\'':
		c.skip(1)
		return r
	}
	return 0
}

// next returns the next character of the value that is not white space.
func (c *cursor) next(quote rune) (diag.Position, rune) {
	for {
		at, r := c.pos, c.peek()
		c.skip(1)
		switch {
		case quote == '\'' && r == '\'':
			c.skip(1)
		case quote == '"' && r == '\\':
			r = c.escape()
		}
		if !unicode.IsSpace(r) {
			return at, r
		}
	}
}

func (c *cursor) escape() rune {
	r := c.peek()
	c.skip(1)
	if i := strings.IndexRune("xuU", r); i >= 0 {
		code, _ := strconv.ParseInt(c.skip(2<<i), 16, 32) // The YAML parser has checked the digits.
		return rune(code)
	}
	if i := strings.IndexRune("0abe", r); i >= 0 {
		return rune("\x00\a\b\x1b"[i])
	}
	if strings.ContainsRune("tnvfrN_LP", r) {
		return ' '
	}
	return r
}
