package assist

import (
	"strings"

	"github.com/weft/weft/internal/document"
)

// mostParsed is the size of a document that is parsed in about a millisecond.
const mostParsed = 8 << 10

// values returns the document as it is parsed, without a key that has only been begun. If it is
// broken, or is large and has no alias, the outline stands in, and then every scalar is a string.
func (o *outline) values() *document.Node {
	if o.hasAliases || len(o.text) <= mostParsed {
		text := o.text
		if o.at.role == loose {
			text = text[:o.word.start] + text[o.word.end:]
		}
		if values, _ := document.Parse(o.file, []byte(text)); len(values) == 1 {
			return values[0]
		}
	}
	return o.valueOf(o.at.root())
}

func (o *outline) valueOf(e *entry) *document.Node {
	if !e.value.isEmpty() {
		return document.NewString(o.unquoted(e.value))
	}
	var fields, items []*document.Node
	seen := map[string]bool{}
	isList := e.holder == nil || e.depth == 1 && o.source(e.key) == "items"
	for _, child := range e.entries {
		if child.role == item && isList && !child.holds(o.at) {
			items = append(items, nil) // Another resource does not matter.
		} else if child.role == item {
			items = append(items, o.valueOf(child))
		} else if key := o.unquoted(child.key); child.role == field && !seen[key] {
			fields, seen[key] = append(fields, o.valueOf(child).As(key)), true
		}
	}
	switch {
	case len(fields) > 0:
		return document.NewObject(fields...)
	case len(items) > 0:
		return document.NewArray(items...)
	case len(e.entries) == 1 && e.entries[0] != o.at:
		return document.NewString(o.unquoted(e.entries[0].key))
	default:
		return document.NewNull()
	}
}

// unquoted returns the text of a scalar.
func (o *outline) unquoted(t token) string {
	text := o.source(t)
	if text == "" || !isQuote(text[0]) {
		return text
	}
	if strings.Contains(text, `\`) && len(text) <= longestName {
		if values, _ := document.Parse(o.file, []byte(text)); len(values) == 1 {
			return values[0].Text()
		}
	}
	return strings.TrimSuffix(text[1:], text[:1])
}

// longestName is past the length of any name or key. The value of longer text does not matter.
const longestName = 320
