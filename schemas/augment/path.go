package augment

import (
	"errors"
	"strings"

	"github.com/weft/weft/internal/document"
)

// A step is one piece of a field path.
type step struct {
	sort stepSort
	name string // Of a toProperty.
}

type stepSort uint8

const (
	toProperty stepSort = iota
	toItems             // []
	toValues            // [*]
	toAnyDepth          // **
)

// parsePath reads a path such as spec.ports[].name or data[a.b]. A lone dot is the top.
func parsePath(path string) ([]step, error) {
	if path == "." {
		return nil, nil
	}
	var steps []step
	for rest := path; len(steps) == 0 || rest != ""; {
		if len(steps) == document.MaxDepth {
			return nil, errors.New("the path is nested too deeply")
		}
		if inner, ok := strings.CutPrefix(rest, "["); ok {
			key, after, closed := strings.Cut(inner, "]")
			switch {
			case !closed:
				return nil, errors.New("the path lacks a ]")
			case key == "":
				steps = append(steps, step{sort: toItems})
			case key == "*":
				steps = append(steps, step{sort: toValues})
			case strings.Trim(key, "0123456789") == "":
				return nil, errors.New("an augment applies to every item of a list: write [] without an index")
			default:
				steps = append(steps, step{name: key})
			}
			rest = after
			continue
		}
		tail, dotted := strings.CutPrefix(rest, ".")
		if !dotted && len(steps) > 0 {
			return nil, errors.New("the path lacks a dot after ]")
		}
		end := strings.IndexAny(tail+".", ".[")
		switch name := tail[:end]; name {
		case "":
			return nil, errors.New("the path has an empty field name")
		case "**":
			steps = append(steps, step{sort: toAnyDepth})
		default:
			steps = append(steps, step{name: name})
		}
		rest = tail[end:]
	}
	if steps[len(steps)-1].sort == toAnyDepth {
		return nil, errors.New("the path must name a field after **")
	}
	return steps, nil
}

// keyStep writes a key as a piece of a path.
func keyStep(key string) string {
	if strings.ContainsAny(key, ".[]/") {
		return "[" + key + "]"
	}
	return "." + key
}

// A node is a place in the tree that the paths of one target form.
type node struct {
	next map[step]*node
	// anyDepth means that ** led here, so the node also stands for all below it.
	anyDepth   bool
	statements []statement
}

func (n *node) add(steps []step, s statement) {
	for _, st := range steps {
		if n.next[st] == nil {
			if n.next == nil {
				n.next = map[step]*node{}
			}
			n.next[st] = &node{anyDepth: st.sort == toAnyDepth}
		}
		n = n.next[st]
	}
	n.statements = append(n.statements, s)
}

// A cursor is a node that a field's path has reached.
type cursor struct {
	node     *node
	shipped  bool
	inferred bool // An inference brought the node's tree in.
}

// advance returns the cursors one step below. Named reports whether a path
// spells the step out at exactly this place.
func advance(cursors []cursor, st step, inMap bool) (below []cursor, named bool) {
	for _, c := range cursors {
		if next := c.node.next[st]; next != nil {
			below = append(below, cursor{next, c.shipped, c.inferred})
			named = named || !c.node.anyDepth
		}
		if inMap && st.sort == toProperty {
			if next := c.node.next[step{sort: toValues}]; next != nil {
				below = append(below, cursor{next, c.shipped, c.inferred})
				named = true
			}
		}
		if c.node.anyDepth {
			below = append(below, c)
		}
	}
	return below, named
}
