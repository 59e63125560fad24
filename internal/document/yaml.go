package document

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/weft/weft/internal/diag"
)

func (p Part) parseYAML() *tree {
	b := yamlBuilder{tree: p.newTree(), lineOffset: p.line - 1 - paddingLines}
	if mayExceedValues(p.text) {
		b.stop(p.pos(p.line, 0), tooManyValues)
		return b.tree
	}
	root, err := decodeYAML(p.text)
	if err != nil {
		return p.yamlError(err)
	}
	if root == nil {
		return b.tree
	}
	aliases := NewExpander(p.file, len(p.text))
	aliases.output = p.output
	if err := aliases.Expand(root); err != nil {
		b.problems = diag.Of(err).Map(func(d *diag.Diagnostic) { d.Pos.Line += b.lineOffset })
		return b.tree
	}
	b.spare = make([]Node, min(countValues(root), MaxValues))
	b.root = b.at(nil, root)
	b.fill(b.root, root, 0)
	return b.tree
}

// mayExceedValues counts the marks that can introduce a value, since the parser
// cannot be stopped once it has begun to fill memory.
func mayExceedValues(text []byte) bool {
	if len(text) <= MaxValues {
		return false
	}
	count := 0
	for _, mark := range []string{",", "[", "{", ": ", ":\n", ":\t", "- ", "-\n", "-\t", "? ", "?\n", "?\t"} {
		count += bytes.Count(text, []byte(mark))
	}
	return count > MaxValues
}

// FromYAML returns the value of a node that an [Expander] has been over, and all that is wrong with it.
// A scalar is read as kubectl reads it, unless isText says that it is a string.
func FromYAML(file string, y *yaml.Node, isText func(scalar *yaml.Node, isKey bool) bool) (*Node, diag.List) {
	b := yamlBuilder{tree: &tree{file: &file, maxDepth: MaxOutputDepth, maxValues: math.MaxInt, exact: true}, isText: isText}
	b.spare = make([]Node, countValues(y))
	root := b.at(nil, y)
	b.fill(root, y, 0)
	b.reportDuplicates(nil)
	return root, b.problems
}

func countValues(y *yaml.Node) int {
	count := 1
	for i, c := range y.Content {
		if y.Kind != yaml.MappingNode || i%2 == 1 {
			count += countValues(c)
		}
	}
	return count
}

// A yamlBuilder builds a tree from the parser's nodes.
type yamlBuilder struct {
	*tree
	lineOffset int
	isText     func(scalar *yaml.Node, isKey bool) bool
}

func (b *yamlBuilder) at(parent *Node, y *yaml.Node) *Node {
	return b.node(parent, y.Line+b.lineOffset, y.Column)
}

func (b *yamlBuilder) fill(n *Node, y *yaml.Node, depth int) {
	if !b.within(n, depth) {
		return
	}
	switch y.Kind {
	case yaml.MappingNode:
		n.typ, n.children = Object, make([]*Node, 0, len(y.Content)/2)
		for i := 0; i+1 < len(y.Content) && !b.stopped; i += 2 {
			if field := b.at(n, y.Content[i]); b.name(field, y.Content[i]) {
				b.add(n, field)
				b.fill(field, y.Content[i+1], depth+1)
			}
		}
	case yaml.SequenceNode:
		n.typ, n.children = Array, make([]*Node, 0, len(y.Content))
		for i := 0; i < len(y.Content) && !b.stopped; i++ {
			item := b.at(n, y.Content[i])
			n.push(item)
			b.fill(item, y.Content[i], depth+1)
		}
	default:
		b.scalar(n, y)
	}
}

func (b *yamlBuilder) scalar(n *Node, y *yaml.Node) {
	if b.isText != nil && b.isText(y, false) {
		n.typ, n.text = String, y.Value
		return
	}
	switch value, text, isText, err := resolve(y); {
	case err != nil:
		n.typ, n.text = String, y.Value
		b.fail(n, "%v", err)
	case isText:
		// An edit can give a node another value and leave its tag, which is then printed.
		if n.typ, n.text = String, text; b.isText != nil && y.Style == 0 && slices.Contains([]string{"!!bool", "!!int", "!!float"}, y.Tag) {
			b.fail(n, "the value does not fit its tag %s", y.Tag)
		}
	case value == true, value == false:
		n.typ, n.scalar, n.text = Bool, value, y.Value
	case value != nil:
		b.setNumber(n, value, y.Value)
	}
}

// name gives a field its key, and reports whether JSON can hold that key.
func (b *yamlBuilder) name(field *Node, key *yaml.Node) bool {
	name, err := resolveKey(key)
	if key.Kind == yaml.ScalarNode && b.isText != nil && b.isText(key, true) {
		name, err = key.Value, nil
	}
	if err != nil {
		b.problems = append(b.problems, diag.Diagnostic{Code: diag.Syntax, Pos: field.Pos(), Field: field.parent.Path(), Message: err.Error()})
		return false
	}
	if field.key, field.keyConverted = name, name != key.Value; key.Style == 0 {
		field.width = uint16(min(utf8.RuneCountInString(key.Value), math.MaxUint16))
	}
	return true
}
