package document

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxSimpleKey is the length past which YAML's library writes a key after a question mark.
const maxSimpleKey = 128

// A blockWriter prints what [encodeYAML] would, many times faster. It writes the nesting and
// ordinary text itself, and asks the library about any other scalar. Its methods report false
// for what only the library can lay out.
type blockWriter struct {
	out []byte
	// asked has what the library has said of each value.
	asked map[string][]byte
}

// members writes a list or an object that is not empty. The first line's indentation is there already.
func (b *blockWriter) members(n *Node, indent int) bool {
	if p := n.packed(); p != nil {
		b.lines(p, indent)
		return true
	}
	for i, child := range n.children {
		if i > 0 {
			b.indent(indent)
		}
		if n.typ == Array {
			b.out = append(b.out, "- "...)
		} else if len(child.key) > maxSimpleKey || strings.ContainsAny(child.key, "\n\r") || !b.text(child.key, indent, true) {
			return false
		}
		if !b.value(child, indent, n.typ == Object) {
			return false
		}
	}
	return true
}

func (b *blockWriter) value(n *Node, indent int, isField bool) bool {
	if b.makeRoom(); n != nil && (len(n.children) > 0 || n.packed() != nil) {
		if !isField || n.typ == Object {
			indent += 2
		}
		if isField {
			b.out = append(b.out, ":\n"...)
			b.indent(indent)
		}
		return b.members(n, indent)
	}
	if isField {
		b.out = append(b.out, ": "...)
	}
	if n.Type() != String {
		b.out = AppendJSON(b.out, n)
	} else if !b.text(n.text, indent+2, false) {
		return false
	}
	b.out = append(b.out, '\n')
	return true
}

// makeRoom doubles the buffer, which append would grow in small steps.
func (b *blockWriter) makeRoom() {
	if cap(b.out)-len(b.out) < len(b.out)/8 {
		b.out = slices.Grow(b.out, len(b.out))
	}
}

func (b *blockWriter) indent(n int) {
	const blanks = "                                "
	for ; n > 0; n -= len(blanks) {
		b.out = append(b.out, blanks[:min(n, len(blanks))]...)
	}
}

func (b *blockWriter) text(s string, indent int, isKey bool) bool {
	switch isBlock := strings.Contains(s, "\n"); {
	case !isOrdinary(s, isBlock):
	case isBlock && !strings.Contains(s, " \n") && !strings.HasSuffix(s, "\n\n") && !readsAsAnotherType(s):
		b.literal(s, indent)
		return true
	case isBlock || !isLetter(s[0]) && strings.IndexByte("/$(^{[", s[0]) < 0 || readsAsAnotherType(s):
	case s[0] == '{' || s[0] == '[' || strings.Contains(s, ": ") || strings.Contains(s, " #") || s[len(s)-1] == ':':
		b.out = append(append(append(b.out, '\''), strings.ReplaceAll(s, "'", "''")...), '\'')
		return true
	default:
		b.out = append(b.out, s...)
		return true
	}
	if known, ok := b.asked[s]; ok && !isKey {
		b.out = append(b.out, known...)
		return true
	}
	sample, before, after := NewArray(NewString(s)), "- ", "\n"
	if isKey {
		sample, before, after = NewObject(NewInt(0).As(s)), "", ": 0\n"
	}
	line, err := encodeYAML(sample)
	if err != nil || bytes.Count(line, []byte("\n")) > 1 {
		return false
	}
	line = line[len(before) : len(line)-len(after)]
	if b.out = append(b.out, line...); !isKey {
		if b.asked == nil {
			b.asked = map[string][]byte{}
		}
		b.asked[s] = line
	}
	return true
}

func (b *blockWriter) literal(s string, indent int) {
	s, endsLine := strings.CutSuffix(s, "\n")
	if b.out = append(b.out, '|'); !endsLine {
		b.out = append(b.out, '-')
	}
	for line := range strings.SplitSeq(s, "\n") {
		if b.out = append(b.out, '\n'); line != "" {
			b.indent(indent)
			b.out = append(b.out, line...)
		}
	}
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// isOrdinary reports whether text has nothing to escape, begins with no white space and ends with no blank.
func isOrdinary(s string, isBlock bool) bool {
	if s == "" || s[0] <= ' ' || s[len(s)-1] == ' ' {
		return false
	}
	for _, r := range s {
		switch {
		case r >= ' ' && r < 0x7f, isBlock && (r == '\n' || r == '\t'):
		case r < 0xa0, r == 0x2028, r == 0x2029, r == 0xfeff, r >= utf8.RuneError:
			return false
		}
	}
	return true
}
