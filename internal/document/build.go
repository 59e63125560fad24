package document

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// NewNull returns an explicit null, which differs from an absent value.
func NewNull() *Node { return &Node{} }

// NewBool returns true or false.
func NewBool(b bool) *Node { return &Node{typ: Bool, scalar: b} }

// NewInt returns a number that is printed without a point.
func NewInt(i int64) *Node { return &Node{typ: Number, scalar: i} }

// NewFloat returns a number that is printed with one.
func NewFloat(f float64) *Node { return &Node{typ: Number, scalar: f} }

// NewString returns UTF-8 text.
func NewString(s string) *Node { return &Node{typ: String, text: s} }

// NewArray returns a list that shares its items, and the slice of them, with the caller.
func NewArray(items ...*Node) *Node { return &Node{typ: Array, children: items} }

// NewObject is [NewArray] for fields, whose keys must differ. [Node.As] makes one.
func NewObject(fields ...*Node) *Node {
	n := &Node{typ: Object, children: fields}
	n.indexIfWide()
	return n
}

// As returns the value as a field with the given key.
func (n *Node) As(key string) *Node {
	var field Node
	if n != nil {
		field = *n
	}
	field.key, field.keyConverted = key, false
	return &field
}

// With returns a copy of an object in which the field at keys has a value, or is gone if that is nil.
func (n *Node) With(value *Node, keys ...string) *Node {
	if len(keys) == 0 {
		return value
	}
	if value == nil && n.Get(keys...) == nil {
		return n
	}
	old, fields := n.Get(keys[0]), slices.Clone(n.Fields())
	switch value, i := old.With(value, keys[1:]...), slices.Index(fields, old); {
	case i < 0:
		fields = append(fields, value.As(keys[0]))
	case value == nil:
		fields = slices.Delete(fields, i, i+1)
	default:
		fields[i] = value.As(keys[0])
	}
	if n.Type() != Object {
		return NewObject(fields...)
	}
	return n.Holding(fields)
}

// Put is [Node.With] for a route, whose items must exist.
func (n *Node) Put(route Route, value *Node) *Node {
	if len(route) == 0 {
		return value
	}
	step := route[0]
	inner := n.Follow(route[:1]).Put(route[1:], value)
	if step.Index < 0 {
		return n.With(inner, step.Key)
	}
	items := slices.Clone(n.Items())
	if items[step.Index] = inner; inner == nil {
		items = slices.Delete(items, step.Index, step.Index+1)
	}
	return n.Holding(items)
}

// Rebuild returns a copy of the tree in which change has had its way with a copy
// of the children of each object and list, the innermost first. Origins are kept.
func (n *Node) Rebuild(change func(parent *Node, children []*Node) []*Node) *Node {
	if n.Type() != Object && n.Type() != Array {
		return n
	}
	children := make([]*Node, len(n.Children()))
	for i, c := range n.Children() {
		children[i] = c.Rebuild(change)
	}
	return n.Holding(change(n, children))
}

// Holding returns a copy of an object or a list with other children, and the same origin.
func (n *Node) Holding(children []*Node) *Node {
	out := *n
	out.children, out.byKey, out.scalar = children, nil, nil
	out.indexIfWide()
	return &out
}

// In returns a copy of the value whose position is a whole file.
func (n *Node) In(file string) *Node {
	out := *n
	out.file, out.line, out.column = &file, 0, 0
	return &out
}

// Any reports whether test holds for n or for a value below it.
func (n *Node) Any(test func(*Node) bool) bool {
	return test(n) || slices.ContainsFunc(n.Children(), func(c *Node) bool { return c.Any(test) })
}

// Depth returns how many lists and objects the deepest value is in or, if it is an empty one, would put an item in.
func (n *Node) Depth() (depth int) {
	if n.Type() != Object && n.Type() != Array {
		return 0
	}
	for _, c := range n.Children() {
		depth = max(depth, c.Depth())
	}
	return depth + 1
}

// From is the inverse of [Node.Value]. Keys are sorted, and a value of any other type is null.
func From(v any) *Node {
	switch v := v.(type) {
	case bool:
		return NewBool(v)
	case int:
		return NewInt(int64(v))
	case int64:
		return NewInt(v)
	case float64:
		return NewFloat(v)
	case string:
		return NewString(v)
	case []any:
		return ArrayOf(v, From)
	case map[string]any:
		return ObjectOf(v, From)
	default:
		return NewNull()
	}
}

// ArrayOf converts each item of a slice.
func ArrayOf[T any](items []T, convert func(T) *Node) *Node {
	nodes := make([]*Node, len(items))
	for i, item := range items {
		nodes[i] = convert(item)
	}
	return NewArray(nodes...)
}

// ObjectOf converts each value of a map, and sorts the keys.
func ObjectOf[T any](m map[string]T, convert func(T) *Node) *Node {
	fields := make([]*Node, 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		fields = append(fields, convert(m[key]).As(key))
	}
	return NewObject(fields...)
}

// Canonical returns a copy with the keys and the numbers that [From] would give its [Node.Value], but with its origins.
func (n *Node) Canonical() *Node {
	return n.Rebuild(func(parent *Node, children []*Node) []*Node {
		for i, c := range children {
			if _, isFloat := c.Float(); isFloat {
				children[i] = new(*c)
				children[i].scalar = c.Value()
			}
		}
		if parent.typ == Object {
			slices.SortFunc(children, func(a, b *Node) int { return strings.Compare(a.key, b.key) })
		}
		return children
	})
}

// Edited returns a copy of a document's root in which each value is what edit makes of it, the outermost
// first. A new value has the origin of the one that it replaces, and its key unless it has its own. Nil leaves it out.
func (n *Node) Edited(edit func(*Node) *Node) *Node { return n.edited(nil, n, edit) }

func (n *Node) edited(parent, origin *Node, edit func(*Node) *Node) *Node {
	out := *origin
	out.key = cmp.Or(n.key, origin.key)
	out.parent, out.typ, out.text, out.scalar, out.children, out.byKey = parent, n.typ, n.text, n.body().scalar, nil, nil
	for _, child := range n.Children() {
		from, value := child, child
		if n.parent == origin.parent && n.file == origin.file {
			value = edit(child)
		} else {
			from = &Node{file: out.file, line: out.line, column: out.column}
		}
		if value == nil {
			continue
		}
		copied := value.edited(&out, from, edit)
		copied.index, out.children = int32(len(out.children)), append(out.children, copied)
	}
	out.indexIfWide()
	return &out
}
