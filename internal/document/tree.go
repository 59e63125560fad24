package document

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/diag"
)

// A tree is one top-level value while it is built from YAML or JSON.
type tree struct {
	file       *string
	root       *Node
	values     int
	spare      []Node // Nodes are allocated in batches, as there are so many.
	duplicates []duplicate
	problems   diag.List
	malformed  bool // The text has a syntax error.
	stopped    bool // A limit was passed, so the rest is not read.
}

// A duplicate is a field whose key was already given on an earlier line.
type duplicate struct {
	field *Node
	line  int32
}

func newTree(file string) *tree {
	return &tree{file: &file}
}

func syntaxError(pos diag.Position, message string) *tree {
	return &tree{malformed: true, problems: diag.List{{Pos: pos, Message: message}}}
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
	case depth > MaxDepth:
		t.stop(n.Pos(), tooDeep)
	case t.values > MaxValues:
		t.stop(n.Pos(), tooManyValues)
	}
	return !t.stopped
}

var (
	tooDeep       = fmt.Sprintf("nested deeper than the limit of %d levels", MaxDepth)
	tooManyValues = fmt.Sprintf("the document has more than the limit of %d values; split it up", MaxValues)
)

func (t *tree) stop(pos diag.Position, message string) {
	if !t.stopped {
		t.problems = append(t.problems, diag.Diagnostic{Pos: pos, Message: message})
	}
	t.stopped = true
}

func (t *tree) fail(n *Node, format string, args ...any) {
	t.problems.Addf(n.Pos(), n.Path(), format, args...)
}

// documents returns what a finished tree holds, and nothing if it is broken.
func (t *tree) documents() []*Document {
	if len(t.problems) > 0 {
		t.reportDuplicates(nil)
		return nil
	}
	docs := t.expand(nil, t.root)
	t.reportDuplicates(docs)
	return docs
}

// expand appends the document n or, if it is a list of resources, its items.
func (t *tree) expand(docs []*Document, n *Node) []*Document {
	if n.Type() == Null {
		return docs
	}
	n.parent = nil
	doc := &Document{Root: n, APIVersion: n.Get("apiVersion").Text(), Kind: n.Get("kind").Text()}
	items, ok := doc.items()
	if !ok {
		return append(docs, doc)
	}
	itemKind := strings.TrimSuffix(doc.Kind, "List")
	for _, item := range items {
		// The server leaves the type off the items of a typed list.
		if itemKind != "" && item.typ == Object && item.Get("kind") == nil && item.Get("apiVersion") == nil {
			t.setText(item, "apiVersion", doc.APIVersion)
			t.setText(item, "kind", itemKind)
		}
		docs = t.expand(docs, item)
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
		hint := ""
		if d.field.keyConverted {
			hint = fmt.Sprintf("; YAML reads this one as %q unless it is quoted", d.field.key)
		}
		list.Addf(d.field.Pos(), d.field.Path(), "the key is already given on line %d%s", d.line, hint)
	}
}
