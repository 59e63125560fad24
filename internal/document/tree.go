package document

import (
	"fmt"
	"math"
	"strings"

	"github.com/weft/weft/internal/diag"
)

// A tree is one top-level value while it is built from YAML or JSON.
type tree struct {
	file                *string
	root                *Node
	values              int
	maxDepth, maxValues int
	exact               bool   // An integer that would lose digits is a problem.
	spare               []Node // Nodes are allocated in batches, as there are so many.
	duplicates          []duplicate
	repeated            map[diag.Position]bool
	problems            diag.List
	malformed           bool // The text has a syntax error.
	stopped             bool // A limit was passed, so the rest is not read.
}

// A duplicate is a field whose key was already given on an earlier line.
type duplicate struct {
	field *Node
	line  int32
}

func syntaxError(pos diag.Position, message string) *tree {
	return &tree{malformed: true, problems: diag.List{{Code: diag.Syntax, Pos: pos, Message: message}}}
}

func (t *tree) node(parent *Node, line, column int) *Node {
	if len(t.spare) == 0 {
		t.spare = make([]Node, min(16+t.values, 512))
	}
	n := &t.spare[0]
	t.spare = t.spare[1:]
	t.values++
	n.file, n.parent, n.line, n.column = t.file, parent, int32(line), int32(column)
	return n
}

// within reports whether n, which has depth ancestors, is inside the limits.
func (t *tree) within(n *Node, depth int) bool {
	switch {
	case depth > t.maxDepth:
		t.stop(n.Pos(), tooDeep(t.maxDepth))
	case t.values > t.maxValues:
		t.stop(n.Pos(), tooManyValues)
	}
	return !t.stopped
}

func tooDeep(limit int) string {
	return fmt.Sprintf("nested deeper than the limit of %d levels", limit)
}

var tooManyValues = fmt.Sprintf("the document has more than the limit of %d values; split it up", MaxValues)

func (t *tree) stop(pos diag.Position, message string) {
	if !t.stopped {
		t.problems = append(t.problems, diag.Diagnostic{Code: diag.Limit, Pos: pos, Message: message})
	}
	t.stopped = true
}

func (t *tree) fail(n *Node, format string, args ...any) {
	t.problems = append(t.problems, n.Problem(diag.Syntax, format, args...))
}

// add gives an object a field. A duplicate inside an anchor is noted there, and not again for each alias.
func (t *tree) add(object, field *Node) {
	if old := object.set(field); old != nil && (field.line == 0 || !t.repeated[field.Pos()]) {
		if t.repeated == nil {
			t.repeated = map[diag.Position]bool{}
		}
		t.duplicates, t.repeated[field.Pos()] = append(t.duplicates, duplicate{field, old.line}), true
	}
}

// setNumber takes an int64 or a float64, and the text that it was read from.
func (t *tree) setNumber(n *Node, number any, text string) {
	n.typ, n.scalar, n.text = Number, number, text
	if f, ok := n.Float(); ok && (math.IsInf(f, 0) || math.IsNaN(f)) {
		t.fail(n, "infinity and NaN are not numbers that JSON can hold; quote the value if it is text")
	} else if ok && t.exact && math.Abs(f) >= 1<<63 && !strings.ContainsAny(text, ".eE") {
		t.problems = append(t.problems, n.Problem(diag.Limit, "the number is too large for a 64-bit integer"))
	}
}

// documents returns what a finished tree holds, and nothing if it is broken.
func (t *tree) documents() []*Document {
	if len(t.problems) > 0 {
		t.reportDuplicates(nil)
		return nil
	}
	docs := t.expand(nil, t.root, nil)
	t.reportDuplicates(docs)
	return docs
}

// expand appends the document n or, if it is a list of resources, its items.
func (t *tree) expand(docs []*Document, n *Node, route Route) []*Document {
	if n.Type() == Null {
		return docs
	}
	n.parent = nil
	doc := Of(n)
	doc.Route = route
	items, ok := doc.items()
	if !ok {
		return append(docs, doc)
	}
	itemKind := strings.TrimSuffix(doc.Kind, "List")
	if n.typ == Object {
		route = route.Field("items")
	}
	for i, item := range items {
		// The server leaves the type off the items of a typed list.
		if itemKind != "" && item.typ == Object && item.Get("kind") == nil && item.Get("apiVersion") == nil {
			t.setText(item, "apiVersion", doc.APIVersion)
			t.setText(item, "kind", itemKind)
		}
		docs = t.expand(docs, item, route.Item(i))
	}
	return docs
}

// items returns the resources in a List, in a typed list, or in a bare array
// such as jq prints.
func (d *Document) items() ([]*Node, bool) {
	if d.Root.typ == Array {
		for _, item := range d.Root.children {
			if item.Get("apiVersion") == nil || item.Get("kind") == nil {
				return nil, false
			}
		}
		return d.Root.children, len(d.Root.children) > 0
	}
	items := d.Root.Get("items")
	if d.Kind == "List" {
		return items.Children(), items.Type() == Array || items.Type() == Null
	}
	// A list has no name, unlike a resource whose kind happens to end in List.
	metadata := d.Root.Get("metadata")
	named := metadata.Get("name").Text() != "" || metadata.Get("generateName").Text() != ""
	return items.Children(), strings.HasSuffix(d.Kind, "List") && items.Type() == Array && !named
}

func (t *tree) setText(object *Node, key, text string) {
	field := t.node(object, int(object.line), int(object.column))
	field.key, field.typ, field.text = key, String, text
	object.set(field)
}

// reportDuplicates gives each duplicate to the document that holds it, or else
// to the tree.
func (t *tree) reportDuplicates(docs []*Document) {
	if len(t.duplicates) == 0 {
		return
	}
	owners := make(map[*Node]*diag.List, len(docs))
	for _, doc := range docs {
		owners[doc.Root] = &doc.Duplicates
	}
	for _, d := range t.duplicates {
		root := d.field
		for root.parent != nil {
			root = root.parent
		}
		list, ok := owners[root]
		if !ok {
			list = &t.problems
		}
		where := "in this object"
		if d.line > 0 {
			where = fmt.Sprintf("on line %d", d.line)
		}
		if d.field.keyConverted {
			where += fmt.Sprintf("; YAML reads this one as %q unless it is quoted", d.field.key)
		}
		*list = append(*list, d.field.Problem(diag.DuplicateKey, "the key is already given %s", where))
	}
}
