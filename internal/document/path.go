package document

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Step leads to the item of a list at Index or, if that is less than zero, to the field of an object at Key.
type Step struct {
	Key   string
	Index int
}

// A Route leads from a value to one inside it.
type Route []Step

// Field returns the route, and then a field.
func (r Route) Field(key string) Route { return append(slices.Clip(r), Step{Key: key, Index: -1}) }

// Item returns the route, and then an item.
func (r Route) Item(index int) Route { return append(slices.Clip(r), Step{Index: index}) }

// String returns a path such as spec.ports[0].name or metadata.labels[example.org/team].
func (r Route) String() string {
	var b strings.Builder
	b.Grow(10 * len(r))
	for _, s := range r {
		switch {
		case s.Index >= 0:
			b.WriteString("[" + strconv.Itoa(s.Index) + "]")
		case s.Key == "" || strings.ContainsFunc(s.Key, func(r rune) bool { return !unicode.IsPrint(r) }):
			b.WriteString("[" + strconv.Quote(s.Key) + "]")
		case strings.ContainsAny(s.Key, ".[] "):
			b.WriteString("[" + s.Key + "]")
		default:
			b.WriteByte('.')
			b.WriteString(s.Key)
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}

// Route returns the way from the root of the node's document to it.
func (n *Node) Route() Route { return n.appendRoute(nil) }

func (n *Node) appendRoute(r Route) Route {
	for ; n.parent != nil; n = n.parent {
		if n.parent.typ == Array {
			r = append(r, Step{Index: int(n.index)})
		} else {
			r = append(r, Step{Key: n.key, Index: -1})
		}
	}
	slices.Reverse(r)
	return r
}

// Path returns the node's route as text.
func (n *Node) Path() string { return n.appendRoute(make(Route, 0, 16)).String() }

// Follow returns the value at the end of a route, or nil.
func (n *Node) Follow(r Route) *Node {
	for _, s := range r {
		switch items := n.Items(); {
		case s.Index < 0:
			n = n.Get(s.Key)
		case s.Index < len(items):
			n = items[s.Index]
		default:
			return nil
		}
	}
	return n
}

// Locate follows a path below n as far as it leads. It returns the last node
// reached and the rest of the path, which is empty if the field exists.
//
// The path is written as the API server writes them: a key follows a dot or
// stands in brackets, and nothing is escaped. Where a key holds dots or
// brackets itself, the document decides how the path is read.
func (n *Node) Locate(path string) (found *Node, rest string) {
	if path != "" && path[0] != '.' && path[0] != '[' {
		path = "." + path
	}
	return n.locate(path)
}

func (n *Node) locate(path string) (found *Node, rest string) {
	found, rest = n, path
	for end := 1; end <= len(path) && rest != ""; end++ {
		if end < len(path) && path[end] != '.' && path[end] != '[' {
			continue
		}
		if child := n.step(path[:end]); child != nil {
			if f, r := child.locate(path[end:]); len(r) < len(rest) {
				found, rest = f, r
			}
		}
	}
	return found, rest
}

// step returns the child that ".key" or "[key]" names, or nil.
func (n *Node) step(s string) *Node {
	key := s[1:]
	if s[0] == '[' {
		var closed bool
		if key, closed = strings.CutSuffix(key, "]"); !closed {
			return nil
		}
	}
	if n.typ == Array {
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(n.children) {
			return n.children[i]
		}
		return nil
	}
	if child := n.Get(key); child != nil {
		return child
	}
	if unquoted, err := strconv.Unquote(key); err == nil {
		return n.Get(unquoted)
	}
	return nil
}

// Steps yields each child with the step that leads to it.
func (n *Node) Steps() iter.Seq2[Step, *Node] {
	return func(yield func(Step, *Node) bool) {
		for i, c := range n.Children() {
			step := Step{Index: i}
			if n.typ == Object {
				step = Step{Key: c.key, Index: -1}
			}
			if !yield(step, c) {
				return
			}
		}
	}
}
