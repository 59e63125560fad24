package document

import (
	"errors"
	"io"
	"math"
)

// MaxOutputDepth is [MaxDepth] for what a program prints.
const MaxOutputDepth = 1000

// ParseJSON returns the values that a program has printed, one after another. They have no
// positions, and a List stays whole. An integer that would lose digits is an error.
func ParseJSON(text []byte) ([]*Node, error) {
	b := newJSONBuilder(Part{output: true}.newTree(), text)
	var values []*Node
	for b.decoder.PeekKind() != 0 {
		values = append(values, b.node(nil, 0, 0))
		if err := b.fill(values[len(values)-1], 0); err != nil {
			return nil, err
		}
	}
	if _, err := b.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, err
	}
	if b.reportDuplicates(nil); len(b.problems) > 0 {
		return nil, b.problems
	}
	return values, nil
}

// Parse is [ParseJSON] for text that may also be a YAML stream, which is read as kubectl would.
// Name is that of the text in errors and in positions.
func Parse(name string, text []byte) ([]*Node, error) {
	parts, problems := Split(name, text)
	var values []*Node
	for _, part := range parts {
		part.output = true
		for _, t := range part.parse() {
			t.reportDuplicates(nil)
			values, problems = append(values, t.root), append(problems, t.problems...)
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return values, nil
}

func (p Part) newTree() *tree {
	if p.output {
		return &tree{file: &p.file, maxDepth: MaxOutputDepth, maxValues: math.MaxInt, exact: true}
	}
	return &tree{file: &p.file, maxDepth: MaxDepth, maxValues: MaxValues}
}
