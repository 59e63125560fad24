package document

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"sync"
)

// A packed object is held as text, and has nodes only once something looks inside. To print it,
// or to number its values, needs none. It stands in the scalar of its node.
type packed struct {
	json, yaml []byte
	// values counts the object and all inside it.
	values int
	open   func() *Node
	digest [sha256.Size]byte
}

// body returns the node that has the children of n.
func (n *Node) body() *Node {
	if p := n.packed(); p != nil {
		return p.open()
	}
	return n
}

func (n *Node) packed() *packed {
	if n.typ != Object || n.scalar == nil {
		return nil
	}
	p, _ := n.scalar.(*packed)
	return p
}

// HasNull reports whether a value is or holds a null. It opens nothing that is packed.
func (n *Node) HasNull() bool {
	if n.Type() == Null {
		return true
	}
	for _, c := range n.children {
		if c.HasNull() {
			return true
		}
	}
	return false
}

// Pack returns an object as text that is quick to keep, to read and to print, and the object
// in that form. It is not ok for an empty one, one with a null, or one that only the library can lay out.
func Pack(n *Node) (data []byte, same *Node, ok bool) {
	var b blockWriter
	if len(n.Fields()) == 0 || n.HasNull() || !b.members(n, 0) {
		return nil, nil, false
	}
	values, json := 0, AppendJSON(make([]byte, 0, len(b.out)), n)
	n.Any(func(*Node) bool { values++; return false })
	for _, number := range []int{values, len(json), len(b.out)} {
		data = binary.AppendUvarint(data, uint64(number)) //nolint:gosec // They are counts.
	}
	digest := sha256.Sum256(json)
	data = bytes.Join([][]byte{data, digest[:], json, b.out}, nil)
	same, _ = Unpack(data)
	same.packed().open = n.body
	return data, same, true
}

// Unpack returns the object at the start of what [Pack] gave, whose bytes it keeps, and the rest.
func Unpack(data []byte) (n *Node, rest []byte) {
	var sizes [3]int
	for i := range sizes {
		number, length := binary.Uvarint(data)
		sizes[i], data = int(number), data[length:] //nolint:gosec // It was an int.
	}
	digest, data := [sha256.Size]byte(data), data[sha256.Size:]
	json, yaml := data[:sizes[1]], data[sizes[1]:][:sizes[2]]
	open := sync.OnceValue(func() *Node {
		values, _ := ParseJSON(json) // It was printed here.
		return values[0]
	})
	return &Node{typ: Object, scalar: &packed{json: json, yaml: yaml, values: sizes[0], open: open, digest: digest}}, data[len(json)+len(yaml):]
}

// copyPacked makes n, which has just been numbered, a copy of a packed object, and keeps the next numbers for its values.
func (c *Computed) copyPacked(n *Node, from *packed) {
	own, name, first := *from, c.Name, c.tree.values-1
	own.open = sync.OnceValue(func() *Node {
		root := (&Computed{Name: name, tree: tree{values: first}}).copy(nil, from.open())
		for _, child := range root.children {
			child.parent = n
		}
		return root
	})
	n.scalar, c.tree.values = &own, first+from.values
}

// lines writes a packed object. The first line's indentation is there already.
func (b *blockWriter) lines(p *packed, indent int) {
	first := true
	for line := range bytes.Lines(p.yaml) {
		if !first && len(line) > 1 {
			b.indent(indent)
		}
		b.makeRoom()
		b.out, first = append(b.out, line...), false
	}
}

// Digest is the same for two values only if they and the order of their keys are. It opens nothing
// that is packed, so it may differ for the packed and the open form of a part.
func Digest(n *Node) [sha256.Size]byte {
	if n != nil && n.packed() != nil {
		return n.packed().digest
	}
	return sha256.Sum256(appendJSON(nil, n, func(p *packed) []byte { return append([]byte{0}, p.digest[:]...) }))
}
