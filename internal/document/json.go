package document

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// parseJSON returns a tree for each of the part's concatenated values, and at least one.
func (p Part) parseJSON() []*tree {
	var trees []*tree
	at := p.cursor()
	for start := 0; start < len(p.text); {
		b := newJSONBuilder(p.newTree(), p.text[start:])
		b.at, b.start = at, start
		b.root = b.next(nil)
		err := b.fill(b.root, 0)
		if b.stopped {
			return append(trees, b.tree)
		}
		if err != nil {
			offset, message := describeJSONError(err, p.text, start)
			trees = append(trees, syntaxError(p.pos(at.seek(max(offset, at.offset))), message))
			start = nextJSONDocument(p.text, max(at.offset-1, start))
			continue
		}
		trees = append(trees, b.tree)
		start = len(p.text) - len(bytes.TrimLeft(p.text[start+int(b.decoder.InputOffset()):], whitespace+BOM))
	}
	return trees
}

func describeJSONError(err error, text []byte, start int) (offset int, message string) {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return max(start, len(bytes.TrimRight(text, whitespace))), "invalid JSON: the text ends in the middle of a value"
	}
	if offset = start + int(syntax.ByteOffset); bytes.HasPrefix(text[offset:], []byte("//")) {
		return offset, "invalid JSON: comments are not allowed"
	}
	return offset, "invalid JSON: " + syntax.Err.Error()
}

// nextJSONDocument finds where to go on after an error: at a brace that begins
// a line and that nothing before it was waiting for.
func nextJSONDocument(text []byte, offset int) int {
	for {
		i := bytes.Index(text[offset:], []byte("\n{"))
		if i < 0 {
			return len(text)
		}
		offset += i + 1
		before := bytes.TrimRight(text[:offset], whitespace)
		if len(before) > 0 && !strings.ContainsRune(",:[", rune(before[len(before)-1])) {
			return offset
		}
	}
}

// A jsonBuilder builds a tree from the decoder's tokens.
type jsonBuilder struct {
	*tree
	decoder *jsontext.Decoder
	// at, if set, places each value. The decoder's text begins at its offset start.
	at    *cursor
	start int
}

func newJSONBuilder(t *tree, text []byte) *jsonBuilder {
	// The tree reports repeated keys. Half a surrogate pair becomes U+FFFD, as on the server.
	return &jsonBuilder{tree: t, decoder: jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
}

// next returns an empty node at the next token.
func (b *jsonBuilder) next(parent *Node) *Node {
	if b.at == nil {
		return b.node(parent, 0, 0)
	}
	rest := bytes.TrimLeft(b.at.text[b.start+int(b.decoder.InputOffset()):], whitespace+",")
	line, column := b.at.seek(len(b.at.text) - len(rest))
	return b.node(parent, line, column)
}

func (b *jsonBuilder) fill(n *Node, depth int) error {
	if !b.within(n, depth) {
		return b.problems
	}
	token, err := b.decoder.ReadToken()
	switch token.Kind() {
	case '{', '[':
		return b.members(n, token.Kind() == '{', depth)
	case '"':
		n.typ, n.text = String, token.String()
	case 't', 'f':
		n.typ, n.scalar = Bool, token.Bool()
	case '0':
		b.number(n, token.String())
	}
	return err
}

func (b *jsonBuilder) members(n *Node, isObject bool, depth int) error {
	if n.typ = Array; isObject {
		n.typ = Object
	}
	for kind := b.decoder.PeekKind(); kind != '}' && kind != ']'; kind = b.decoder.PeekKind() {
		child := b.next(n)
		if isObject {
			key, err := b.decoder.ReadToken()
			if err != nil {
				return err
			}
			child.key = key.String()
			b.add(n, child)
		} else {
			n.push(child)
		}
		if err := b.fill(child, depth+1); err != nil {
			return err
		}
	}
	_, err := b.decoder.ReadToken()
	return err
}

func (b *jsonBuilder) number(n *Node, text string) {
	if !strings.ContainsAny(text, ".eE") {
		if i, err := strconv.ParseInt(text, 10, 64); err == nil {
			b.setNumber(n, i, text)
			return
		}
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		b.setNumber(n, f, text)
	} else {
		b.fail(n, "the number is too large")
	}
}
