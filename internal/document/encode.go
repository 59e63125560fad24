package document

import (
	"strconv"
	"unicode/utf8"
)

// AppendJSON appends a value as compact JSON. A whole float keeps its point, so that it is read back as one.
func AppendJSON(buf []byte, n *Node) []byte {
	return appendJSON(buf, n, func(p *packed) []byte { return p.json })
}

func appendJSON(buf []byte, n *Node, text func(*packed) []byte) []byte {
	switch n.Type() {
	case Bool:
		return strconv.AppendBool(buf, n.Bool())
	case Number:
		if f, ok := n.Float(); ok {
			return append(buf, formatFloat(f)...)
		}
		i, _ := n.Int()
		return strconv.AppendInt(buf, i, 10)
	case String:
		return appendString(buf, n.text)
	case Array:
		buf = append(buf, '[')
		for i, item := range n.children {
			if i > 0 {
				buf = append(buf, ',')
			}
			buf = appendJSON(buf, item, text)
		}
		return append(buf, ']')
	case Object:
		if p := n.packed(); p != nil {
			return append(buf, text(p)...)
		}
		buf = append(buf, '{')
		for i, field := range n.children {
			if i > 0 {
				buf = append(buf, ',')
			}
			buf = appendJSON(append(appendString(buf, field.key), ':'), field, text)
		}
		return append(buf, '}')
	default:
		return append(buf, "null"...)
	}
}

// String returns the value as compact JSON, which is the same for two only if they and the order of their keys are.
func (n *Node) String() string { return string(AppendJSON(nil, n)) }

func appendString(buf []byte, s string) []byte {
	const hex = "0123456789abcdef"
	buf = append(buf, '"')
	for s != "" {
		plain := 0
		for plain < len(s) && s[plain] >= ' ' && s[plain] < 0x7f && s[plain] != '"' && s[plain] != '\\' {
			plain++
		}
		if buf, s = append(buf, s[:plain]...), s[plain:]; s == "" {
			break
		}
		r, size := utf8.DecodeRuneInString(s)
		switch s = s[size:]; {
		case r == '"' || r == '\\':
			buf = append(buf, '\\', byte(r))
		case r == '\n':
			buf = append(buf, `\n`...)
		// A YAML parser, which some runtimes use for JSON, refuses or folds these.
		case r < ' ' || r >= 0x7f && r < 0xa0 || r == 0x2028 || r == 0x2029 || r == 0xfeff || r == 0xfffe || r == 0xffff:
			buf = append(buf, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
		default:
			buf = utf8.AppendRune(buf, r)
		}
	}
	return append(buf, '"')
}
