// Package yamllayout prints YAML nodes, and keeps how a document is written while its values change.
//
// [Spell] notes the text of the scalars of a document that was read, and [Encode] prints nodes with that text.
// Nothing else may print a user's nodes: the library's encoder changes some values and many styles.
//
// Readers expand aliases and the parser forgets blank lines, so a [Table] holds both beside the nodes. [Table.Note] fills
// it from the text, [Table.Carry] and [Table.Merged] pass it on to new nodes, and [Table.Print] writes it out again.
// [Respace] does the same for blank lines that belong to no node.
// Callers read the result back, and do without the layout if it changed a value.
//
// nodes.go finds and edits fields. What a node means is for package document to say, through values.go.
package yamllayout

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// A Layout is what the text says of a node, and the reader leaves out as it expands aliases.
type Layout struct {
	// gap is the number of blank lines above a key or an item, and above its comment.
	gap int
	// anchor names the node, and alias is the anchor that stood for it.
	anchor, alias string
	// merge is the << that gave a key.
	merge mergeKey
}

// A mergeKey is a << field, which the reader drops with its comments.
type mergeKey struct {
	// bases are the anchors that it names, between spaces.
	bases         string
	above, beside string
}

// A Table holds the layouts of nodes. Most nodes have none.
type Table map[*yaml.Node]Layout

// Note records the layout of the nodes below n, which was read from text, and returns the document around n.
func (t Table) Note(n *yaml.Node, text string) *yaml.Node {
	var raw yaml.Node
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if n == nil || yaml.Unmarshal([]byte(text), &raw) != nil || len(raw.Content) == 0 {
		return &yaml.Node{Kind: yaml.DocumentNode}
	}
	gaps, lines := map[*yaml.Node]int{}, strings.Split(text, "\n")
	eachStart(raw.Content[0], raw.Content[0], func(start, _ *yaml.Node) { _, gaps[start] = gapAbove(lines, start) })
	var walk func(raw, n *yaml.Node)
	walk = func(raw, n *yaml.Node) {
		l := Layout{gap: gaps[raw], anchor: raw.Anchor}
		if raw.Kind == yaml.AliasNode {
			l.alias = raw.Value
		}
		t.Set(n, l)
		if raw.Kind != yaml.MappingNode {
			for i := range min(len(raw.Content), len(n.Content)) {
				walk(raw.Content[i], n.Content[i])
			}
			return
		}
		own, inherited := map[string][]*yaml.Node{}, Layout{}
		for field := range slices.Chunk(raw.Content, 2) {
			if field[0].Tag == yaml.MergeTag {
				merge := mergeKey{basesOf(field[1]), field[0].HeadComment, field[0].LineComment + field[1].LineComment}
				inherited = Layout{gap: gaps[field[0]], merge: merge}
			} else {
				own[field[0].Value] = field
			}
		}
		for field := range slices.Chunk(n.Content, 2) {
			if written := own[field[0].Value]; written != nil {
				walk(written[0], field[0])
				walk(written[1], field[1])
			} else {
				t.Set(field[0], inherited)
				inherited.gap = 0
			}
		}
	}
	walk(raw.Content[0], n)
	return &raw
}

// basesOf returns the anchors that the value of a << names, or "" if it spells out an object.
func basesOf(value *yaml.Node) string {
	sources := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		sources = value.Content
	}
	names := make([]string, len(sources))
	for i, source := range sources {
		if names[i] = source.Value; source.Kind != yaml.AliasNode {
			return ""
		}
	}
	return strings.Join(names, " ")
}

// eachStart visits each key or item of a block that is the first on its line, with its twin in a tree of the same shape.
// It skips those after a block of text that keeps the blank lines below it.
func eachStart(n, twin *yaml.Node, visit func(start, twin *yaml.Node)) {
	line, last := n.Line, twin
	var walk func(n, twin *yaml.Node)
	walk = func(n, twin *yaml.Node) {
		if n.Style&yaml.FlowStyle != 0 || len(n.Content) != len(twin.Content) {
			return
		}
		for i, c := range n.Content {
			if (n.Kind == yaml.SequenceNode || i%2 == 0) && c.Line > line {
				if line = c.Line; !keepsBlankLines(last) {
					visit(c, twin.Content[i])
				}
			}
			last = twin.Content[i]
			walk(c, twin.Content[i])
		}
	}
	walk(n, twin)
}

// gapAbove returns the index of the line at which a node begins, its comment included, and the number of blank lines above.
func gapAbove(lines []string, n *yaml.Node) (top, gap int) {
	// The parser counts more kinds of line ends.
	top = min(n.Line, len(lines)) - 1
	for top > 0 {
		rest := strings.TrimLeft(lines[top-1], " ")
		if !strings.HasPrefix(rest, "#") || len(lines[top-1])-len(rest) >= n.Column {
			break
		}
		top--
	}
	for gap < top && strings.TrimSpace(lines[top-gap-1]) == "" {
		gap++
	}
	return top, gap
}

// Set gives n a layout, unless that is empty.
func (t Table) Set(n *yaml.Node, l Layout) {
	if l != (Layout{}) {
		t[n] = l
	}
}

// CopyOf returns a shallow copy of n with its layout.
func (t Table) CopyOf(n *yaml.Node) *yaml.Node {
	out := new(*n)
	t.Set(out, t[n])
	return out
}

// Merged merges the layouts of an origin, an upstream and a local node.
// It takes the local side where both differ, as a layout has no meaning to dispute.
func (t Table) Merged(o, u, l *yaml.Node) Layout {
	a, b, c := t[o], t[u], t[l]
	return Layout{pick(a.gap, b.gap, c.gap), pick(a.anchor, b.anchor, c.anchor), pick(a.alias, b.alias, c.alias), pick(a.merge, b.merge, c.merge)}
}

func pick[T comparable](origin, upstream, local T) T {
	if local == origin {
		return upstream
	}
	return local
}
