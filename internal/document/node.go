package document

import "github.com/weft/weft/internal/diag"

// A Type is the JSON type of a node.
type Type uint8

// The types of nodes.
const (
	Null Type = iota
	Bool
	Number
	String
	Array
	Object
)

// String returns the type as messages name it, such as "a list".
func (t Type) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "a list", "an object"}[t]
}

// A Node is a JSON value, with its origin if it was read. Nodes never change, so
// goroutines and trees can share them. One that is put in another tree keeps its
// origin: its position, parent and path still say where it was read.
//
// A nil *Node stands for an absent value and reads as null, so that calls of
// [Node.Get] can be chained. Only the methods that give a place need a real node.
type Node struct {
	parent   *Node
	file     *string
	children []*Node
	byKey    map[string]int // Indexes the children of wide objects only.
	key      string
	text     string // A string's value, or another scalar as it is spelt.
	scalar   any    // A bool, an int64 or a float64, or a *packed in an object.

	line, column int32
	index        int32
	width        uint16 // Of a key that is written bare.
	typ          Type
	keyConverted bool
}

// wide is the number of fields past which a map finds a key sooner than a scan.
const wide = 24

// Type returns the node's JSON type.
func (n *Node) Type() Type {
	if n == nil {
		return Null
	}
	return n.typ
}

// Pos returns where the node is written: at its key, if it is a field.
func (n *Node) Pos() diag.Position {
	switch {
	case n.file == nil:
		return diag.Position{}
	case n.line == 0:
		return diag.Position{File: *n.file, Ordinal: int(n.column)}
	default:
		return diag.Position{File: *n.file, Line: int(n.line), Column: int(n.column)}
	}
}

// Key returns the name of a field, and "" for any other node.
func (n *Node) Key() string {
	return n.key
}

// Parent returns the object or list that holds n, and nil for a document's root.
func (n *Node) Parent() *Node {
	return n.parent
}

// KeyConverted reports whether YAML gave the key another spelling than it has
// in the source, as when an unquoted y becomes "true".
func (n *Node) KeyConverted() bool {
	return n.keyConverted
}

// Text returns the value of a string, and "" for any other node.
func (n *Node) Text() string {
	if n.Type() != String {
		return ""
	}
	return n.text
}

// Spelling returns a scalar as it is written, such as 1.10 or yes, and "" for null and any other node.
func (n *Node) Spelling() string {
	switch t := n.Type(); {
	case t == Null || t >= Array:
		return ""
	case t == String || n.text != "":
		return n.text
	default:
		return string(AppendJSON(nil, n))
	}
}

// Bool reports whether the node is true.
func (n *Node) Bool() bool { return n != nil && n.scalar == true }

// Int returns a number that is written without a point.
func (n *Node) Int() (i int64, ok bool) {
	if n != nil {
		i, ok = n.scalar.(int64)
	}
	return i, ok
}

// Float returns any other number.
func (n *Node) Float() (f float64, ok bool) {
	if n != nil {
		f, ok = n.scalar.(float64)
	}
	return f, ok
}

// Children returns an object's fields or a list's items, in source order.
func (n *Node) Children() []*Node {
	if n == nil {
		return nil
	}
	return n.body().children
}

// Fields returns the children of an object, and nil for any other node.
func (n *Node) Fields() []*Node {
	if n.Type() != Object {
		return nil
	}
	return n.body().children
}

// Items returns the children of a list, and nil for any other node.
func (n *Node) Items() []*Node {
	if n.Type() != Array {
		return nil
	}
	return n.children
}

// Get follows keys through objects, and returns nil where there is no such field.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if n.Type() != Object {
			return nil
		}
		n = n.body()
		i := n.find(key)
		if i < 0 {
			return nil
		}
		n = n.children[i]
	}
	return n
}

// Value returns a fresh copy of the node as Kubernetes holds JSON: nil, bool,
// int64, float64, string, []any or map[string]any. A whole number is an int64
// if it fits one, however it is spelt, since that is how it reaches the server.
func (n *Node) Value() any {
	switch n.Type() {
	case Null:
		return nil
	case String:
		return n.text
	case Array:
		items := make([]any, len(n.children))
		for i, c := range n.children {
			items[i] = c.Value()
		}
		return items
	case Object:
		fields := make(map[string]any, len(n.Fields()))
		for _, c := range n.Fields() {
			fields[c.key] = c.Value()
		}
		return fields
	}
	if f, ok := n.scalar.(float64); ok {
		return wholeIfPossible(f)
	}
	return n.scalar
}

func (n *Node) find(key string) int {
	if n.byKey != nil {
		if i, ok := n.byKey[key]; ok {
			return i
		}
		return -1
	}
	for i, c := range n.children {
		if c.key == key {
			return i
		}
	}
	return -1
}

// set adds a field to an object, and returns the field that it replaces, if any.
func (n *Node) set(field *Node) *Node {
	field.parent = n
	if i := n.find(field.key); i >= 0 {
		old := n.children[i]
		n.children[i] = field
		return old
	}
	n.children = append(n.children, field)
	if n.byKey != nil {
		n.byKey[field.key] = len(n.children) - 1
	} else {
		n.indexIfWide()
	}
	return nil
}

func (n *Node) indexIfWide() {
	if n.typ == Object && len(n.children) > wide {
		n.byKey = make(map[string]int, cap(n.children))
		for i, c := range n.children {
			n.byKey[c.key] = i
		}
	}
}

// push adds an item to a list.
func (n *Node) push(item *Node) {
	item.index = int32(len(n.children))
	n.children = append(n.children, item)
}
