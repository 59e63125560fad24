package syntax

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// layoutFields say where and how a node is written, and not what it means.
var layoutFields = []string{"id", "filename", "line", "column", "end_line", "end_column", "comments", "raw_value"}

// Difference reports whether the trees of two files differ in more than layout and
// comments, and at which line of the first. The line is zero if it is unknown.
func Difference(a, b string) (line int, differs bool) {
	var trees [2]any
	for i, text := range []string{a, b} {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if decoder.Decode(&trees[i]) != nil {
			return 0, true
		}
	}
	return difference(trees[0], trees[1], 0)
}

func difference(a, b any, line int) (int, bool) {
	switch a := a.(type) {
	case map[string]any:
		if number, ok := a["line"].(json.Number); ok {
			n, _ := number.Int64() // Zero is unknown.
			line = int(n)
		}
		b, ok := b.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(a)) {
			if slices.Contains(layoutFields, key) {
				continue
			}
			if at, differs := difference(a[key], b[key], line); differs {
				return at, true
			}
		}
		return line, !ok || len(a) != len(b)
	case []any:
		b, _ := b.([]any)
		for i, item := range a {
			var other any
			if i < len(b) {
				other = b[i]
			}
			if at, differs := difference(item, other, line); differs {
				return at, true
			}
		}
		return line, len(a) != len(b)
	default:
		return line, a != b
	}
}
