package helm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

// comments holds what the comments of values.yaml say.
type comments struct {
	lines []string
	// named holds descriptions that name their value's path.
	named map[string]string
	// disabled holds the keys of each object that are commented out.
	disabled map[*document.Node][]string
}

var (
	namedComment = lazily(`^\s*#+\s*(?:@param\s+(\S+)\s+(?:\[[^\]]*\]\s*)?|([\w.-]+) -- )(.*)`)
	disabledKey  = lazily(`^(\s*)#+ ?( *)([a-z_][\w.-]*):(?:\s+(.*))?$`)
	lineComment  = lazily(`^[^"'#]*(?:"[^"]*"|'[^']*')?\s+#+ *(?:-- )?(.*)`)
)

func readComments(data []byte, root *document.Node) comments {
	c := comments{
		lines: strings.Split(string(data), "\n"),
		named: map[string]string{}, disabled: map[*document.Node][]string{},
	}
	// An alias repeats its anchor's lines, so a line can hold several fields.
	fields := map[int][]*document.Node{}
	var index func(*document.Node)
	index = func(n *document.Node) {
		if n.Type() != document.Object {
			return
		}
		for _, child := range n.Children() {
			fields[child.Pos().Line] = append(fields[child.Pos().Line], child)
			index(child)
		}
	}
	index(root)
	last := root.Children()[:min(1, len(root.Children()))]
	for i, line := range c.lines {
		if here := fields[i+1]; here != nil {
			last = here
		}
		if m := namedComment().FindStringSubmatch(line); m != nil {
			c.named[m[1]+m[2]] = m[3]
		} else if m := disabledKey().FindStringSubmatch(line); m != nil && !strings.HasPrefix(m[4], "http") {
			for _, field := range last {
				c.disable(field, m[3], len(m[1])+len(m[2]))
			}
		}
	}
	return c
}

// disable gives a key to the object around field whose keys have that indent.
func (c comments) disable(field *document.Node, key string, indent int) {
	for ; field.Parent() != nil; field = field.Parent() {
		if line := c.line(field.Pos().Line); len(line)-len(strings.TrimLeft(line, " ")) == indent {
			c.disabled[field.Parent()] = append(c.disabled[field.Parent()], key)
			return
		}
	}
}

func (c comments) line(number int) string {
	if number < 1 || number > len(c.lines) {
		return ""
	}
	return c.lines[number-1]
}

// about returns the comment above a field or, if it has none, the one after it.
func (c comments) about(field *document.Node) string {
	if field == nil {
		return ""
	}
	number := field.Pos().Line
	own := c.line(number)
	indent := own[:len(own)-len(strings.TrimLeft(own, " "))]
	var lines []string
	for n := number - 1; strings.HasPrefix(c.line(n), indent+"#"); n-- {
		text := strings.TrimPrefix(strings.TrimLeft(c.line(n), " #"), " ")
		if rest, starts := strings.CutPrefix(text, "-- "); starts {
			lines = append(lines, rest) // helm-docs takes nothing above its mark.
			break
		}
		if !strings.HasPrefix(text, "@") {
			lines = append(lines, text)
		}
	}
	if m := lineComment().FindStringSubmatch(own); len(lines) == 0 && m != nil && !strings.HasPrefix(m[1], "@") {
		return m[1]
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}

// maxShownDefault is the length of the longest default that documentation shows.
const maxShownDefault = 200

// describe returns a field's documentation. The default goes here and not into
// the model, as it is Helm that applies it.
func (l *loader) describe(declared *schemas.Schema, at place) string {
	var text string
	if declared != nil {
		text = cmp.Or(declared.Description, declared.Resolved().Description)
	}
	text = cmp.Or(text, l.comments.named[at.path], l.comments.about(at.value))
	if at.value == nil || at.value.Type() == document.Null || at.value.Type() == document.Object {
		return text
	}
	var shown strings.Builder
	encoder := json.NewEncoder(&shown)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(at.value.Value()); err != nil || shown.Len() > maxShownDefault {
		return text
	}
	return strings.TrimSpace(text + "\n\nThe chart's default is `" + strings.TrimSpace(shown.String()) + "`.")
}
