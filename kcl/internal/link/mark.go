package link

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The marks of a key are keys beside it, named by these suffixes.
const (
	BareMark   = "__weft_bare"
	QuotedMark = "__weft_quoted"
)

// An insertion takes the place of so many bytes.
type insertion struct {
	offset   int
	text     string
	replaced int
}

// apply returns src[start:end] with the insertions that are within it, and not in what another replaces. Those at one offset keep their order.
func apply(src string, start, end int, insertions []insertion) string {
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	var b strings.Builder
	next := start
	for _, in := range insertions {
		if next <= in.offset && in.offset <= end {
			b.WriteString(src[start:in.offset] + in.text)
			start = in.offset + in.replaced
			next = start + min(in.replaced, 1)
		}
	}
	return b.String() + src[start:end]
}

// Mark returns a source in which each key whose name is bare somewhere in the program
// has a mark that says how it is written here. A mark has the value of its key, so it
// passes the same types and filters, and is copied wherever the key is.
func (k *Keys) Mark(src string) string {
	tree := parse(src)
	var insertions []insertion
	declarations := map[*statement][]token{}
	for _, s := range tree.sites() {
		switch t := tree.statements[0].tokens[s.token]; {
		case len(k.bare[t.text]) == 0, k.setsField(s):
		case s.entry != nil:
			insertions = append(insertions, markEntry(s)...)
		default:
			declarations[s.schema] = append(declarations[s.schema], t)
		}
	}
	for schema, names := range declarations {
		insertions = append(insertions, tree.markAttributes(schema, names))
	}
	return apply(src, 0, len(src), insertions)
}

func (t token) marked() string {
	if t.kind == name {
		return t.text + BareMark
	}
	return t.text + QuotedMark
}

// markEntry follows a.b._c = VALUE with a.b._c__weft_bare = a.b._c. An assignment gets a second target.
func markEntry(s site) []insertion {
	entry := s.entry.tokens
	var path strings.Builder
	for i := entry.from; i < s.token; i += 2 {
		path.WriteString("$" + entry.at(i).text + ".") // The $ allows a keyword.
	}
	t := entry.at(s.token)
	if s.isAssigned() {
		return []insertion{{offset: s.entry.Start, text: path.String() + t.marked() + " = "}}
	}
	mark := fmt.Sprintf(", %s%s = %[1]s%[3]s", path.String(), t.marked(), t.text)
	if s.entry.inline {
		return []insertion{{offset: s.entry.Start, text: "**{"}, {offset: entry.end(), text: mark + "}"}}
	}
	return []insertion{{offset: entry.end(), text: mark}}
}

// markAttributes declares both marks of each name, as a literal may set either, and sets the schema's own.
func (t *syntaxTree) markAttributes(schema *statement, names []token) insertion {
	body := schema.body()
	var lines strings.Builder
	done := set{}
	for _, attribute := range names {
		for _, mark := range []string{attribute.text + BareMark, attribute.text + QuotedMark} {
			if done[mark] {
				continue
			}
			done[mark] = true
			lines.WriteString("\n" + t.indent(body[0]) + mark + "?: any")
			if mark == attribute.marked() {
				lines.WriteString(" = " + attribute.text)
			}
		}
	}
	return insertion{offset: body[len(body)-1].end(), text: lines.String()}
}
