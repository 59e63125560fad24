package document

import (
	"cmp"
	"sort"

	"github.com/weft/weft/internal/diag"
)

// Computed makes documents of values that are on no line of a file, such as a program's.
// Their positions have its name, and an ordinal by which [Computed.Place] leads back to the value.
type Computed struct {
	Name string

	tree tree
	docs []*Document
}

// Add returns the documents of a copy of value: several for a List. Route is how its owner reaches it.
func (c *Computed) Add(value *Node, route Route) []*Document {
	first := len(c.docs)
	c.docs = c.tree.expand(c.docs, c.copy(nil, value), route)
	return c.docs[first:len(c.docs):len(c.docs)]
}

func (c *Computed) copy(parent, from *Node) *Node {
	c.tree.file = &c.Name
	n := c.tree.node(parent, 0, c.tree.values+1)
	if from == nil {
		return n
	}
	n.typ, n.text, n.scalar = from.typ, from.text, from.scalar
	if p := from.packed(); p != nil {
		c.copyPacked(n, p)
		return n
	}
	n.children = make([]*Node, len(from.children))
	for i, child := range from.children {
		n.children[i] = c.copy(n, child)
		if n.children[i].index = int32(i); n.typ == Object {
			n.children[i].key = child.key
		}
	}
	n.indexIfWide()
	return n
}

// Mark returns a position for a value that is no document.
func (c *Computed) Mark(route Route) diag.Position { return c.Add(NewObject(), route)[0].Root.Pos() }

// A Found is a value of a document.
type Found struct {
	Document *Document
	Node     *Node
}

// A Trail says where a value was set. Pos is zero if that is not known.
type Trail struct {
	Pos     diag.Position
	Related []diag.Related
}

// Place returns the findings with each position of these documents replaced by that of its value's trail.
// Trace is called once, with each such value once, and not at all if there is none.
func (c *Computed) Place(found diag.List, trace func([]Found) []Trail) diag.List {
	var values []Found
	index := map[diag.Position]int{}
	note := func(pos diag.Position) {
		if _, seen := index[pos]; !seen {
			if v := c.Find(pos); v.Node != nil {
				index[pos], values = len(values), append(values, v)
			}
		}
	}
	for _, d := range found {
		note(d.Pos)
		for _, r := range d.Related {
			note(r.Pos)
		}
	}
	if len(values) == 0 {
		return found
	}
	trails := trace(values)
	return found.Map(func(d *diag.Diagnostic) {
		for j, r := range d.Related {
			if i, ok := index[r.Pos]; ok {
				d.Related[j].Pos = cmp.Or(trails[i].Pos, r.Pos)
			}
		}
		if i, ok := index[d.Pos]; ok {
			d.Pos, d.Related = cmp.Or(trails[i].Pos, d.Pos), append(d.Related, trails[i].Related...)
		}
	})
}

// Find returns the value at a position, or nothing if that is in none of these documents.
func (c *Computed) Find(pos diag.Position) Found {
	// Ordinals rise in the order of the text, so the last to begin at or before pos holds it.
	i := sort.Search(len(c.docs), func(i int) bool { return int(c.docs[i].Root.column) > pos.Ordinal })
	if pos.File != c.Name || i == 0 {
		return Found{}
	}
	n := c.docs[i-1].Root
	for n.Pos() != pos {
		children := n.Children()
		j := sort.Search(len(children), func(j int) bool { return int(children[j].column) > pos.Ordinal })
		if j == 0 {
			return Found{}
		}
		n = children[j-1]
	}
	return Found{c.docs[i-1], n}
}

// Rooted returns a copy of a value from which the paths of all inside it begin, and whose positions say nothing.
func Rooted(value *Node) *Node { return new(Computed).copy(nil, value) }
