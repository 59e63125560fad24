package convert

import (
	"bytes"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/weft/weft/internal/document"
)

// commentsByLine returns a file's comments under the line of the value that each is
// about: the one beside it, or else the next. Those after all values come apart. It gives up
// where the parser does.
func commentsByLine(text []byte) (byLine map[int][]string, last []string) {
	c := &commentReader{byLine: map[int][]string{}}
	if !bytes.Contains(text, []byte("#")) {
		return c.byLine, c.waiting
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var root yaml.Node
		if decoder.Decode(&root) != nil {
			return c.byLine, c.waiting
		}
		c.node(&root)
		c.add(root.FootComment)
	}
}

type commentReader struct {
	byLine  map[int][]string
	waiting []string
}

func (c *commentReader) add(comment string) {
	for line := range strings.Lines(comment) {
		if text, ok := strings.CutPrefix(strings.TrimSpace(line), "#"); ok {
			// No character may end the comment early in another language.
			c.waiting = append(c.waiting, strings.Map(func(r rune) rune {
				if unicode.IsPrint(r) {
					return r
				}
				return ' '
			}, strings.TrimPrefix(text, " ")))
		}
	}
}

func (c *commentReader) node(n *yaml.Node) {
	c.add(n.HeadComment)
	c.add(n.LineComment)
	// An empty document is a null with no text, and a block starts where its first member does.
	if len(c.waiting) > 0 && (n.Value != "" || n.Style != 0) {
		c.byLine[n.Line], c.waiting = append(c.byLine[n.Line], c.waiting...), nil
	}
	for i, child := range n.Content {
		c.node(child)
		if n.Kind != yaml.MappingNode {
			c.add(child.FootComment)
		} else if i%2 == 1 {
			c.add(child.FootComment)
			c.add(n.Content[i-1].FootComment)
		}
	}
}

// attach gives the comments of each line to the outermost value that starts there.
func attach(n *document.Node, byLine map[int][]string, comments map[*document.Node][]string) {
	if line := n.Pos().Line; byLine[line] != nil {
		comments[n] = byLine[line]
		delete(byLine, line)
	}
	for _, child := range n.Children() {
		attach(child, byLine, comments)
	}
}
