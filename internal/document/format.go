package document

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// FormatYAML returns docs as a YAML stream, laid out as kubectl does, that
// readers of YAML 1.1 and of YAML 1.2 both take for the same values.
func FormatYAML(docs ...*Node) ([]byte, error) {
	var (
		out []byte
		b   blockWriter
	)
	for i, doc := range docs {
		if i > 0 {
			out = append(out, "---\n"...)
		}
		if b.out = out; len(doc.Fields()) > 0 && b.members(doc, 0) {
			out = b.out
			continue
		}
		text, err := encodeYAML(doc)
		if err != nil {
			return nil, fmt.Errorf("cannot print document %d: %w", i+1, err)
		}
		out = append(out, text...)
	}
	return out, nil
}

// encodeYAML has the library print one document.
func encodeYAML(doc *Node) ([]byte, error) {
	var out bytes.Buffer
	enc := yaml.NewEncoder(&out)
	enc.SetIndent(2)
	enc.CompactSeqIndent()
	err := errors.Join(enc.Encode(ToYAML(doc)), enc.Close())
	return out.Bytes(), err
}

// ToYAML returns a value as nodes of the YAML library, with the quotes that [FormatYAML] gives it.
func ToYAML(n *Node) *yaml.Node {
	switch n.Type() {
	case String:
		return stringNode(n.text)
	case Array:
		y := &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Content: make([]*yaml.Node, len(n.children))}
		for i, item := range n.children {
			y.Content[i] = ToYAML(item)
		}
		return y
	case Object:
		y := &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Content: make([]*yaml.Node, 0, 2*len(n.children))}
		for _, field := range n.Fields() {
			y.Content = append(y.Content, stringNode(field.key), ToYAML(field))
		}
		return y
	default:
		y := &yaml.Node{Kind: yaml.ScalarNode, Value: string(AppendJSON(nil, n))}
		y.Tag = y.ShortTag()
		return y
	}
}

// formatFloat always writes a point, without which YAML 1.1 reads 1e+21 as a
// string and every reader takes 2.0 for an integer.
func formatFloat(f float64) string {
	format := byte('f')
	if size := max(f, -f); size != 0 && (size < 1e-6 || size >= 1e21) {
		format = 'e'
	}
	digits, exponent, found := strings.Cut(strconv.FormatFloat(f, format, -1, 64), "e")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if found {
		return digits + "e" + exponent
	}
	return digits
}

// stringNode leaves to the library what YAML's syntax demands, and adds the
// quotes that only some readers need.
func stringNode(s string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s}
	if readsAsAnotherType(s) || needsEscapes(s) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func needsEscapes(s string) bool {
	// These break a line in YAML 1.1 and do not in 1.2.
	if strings.ContainsAny(s, "\u0085\u2028\u2029") {
		return true
	}
	// The library gets a block's indentation wrong when the text begins with white space.
	return strings.Contains(s, "\n") && strings.IndexByte(" \t\n", s[0]) >= 0
}

// These cover both YAML versions and what common readers add to them.
var (
	numberLike = regexp.MustCompile(`^(?i)[-+]?(0x[0-9a-f,]*|0[ob][-+]?[0-9,]*|[0-9.,:]+(e[-+]?[0-9]+)?|\.inf|\.nan)$`)
	dateLike   = regexp.MustCompile(`^[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}($|[Tt \t])`)
)

func readsAsAnotherType(s string) bool {
	if s != "" && strings.IndexByte("+-.0123456789", s[0]) >= 0 {
		return numberLike.MatchString(strings.ReplaceAll(s, "_", "")) || dateLike.MatchString(s)
	}
	if len(s) > len("false") {
		return false
	}
	switch strings.ToLower(s) {
	case "", "~", "null", "true", "false", "y", "n", "yes", "no", "on", "off", "=", "<<":
		return true
	default:
		return false
	}
}
