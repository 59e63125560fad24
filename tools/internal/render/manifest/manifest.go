// Package manifest picks the Kubernetes manifests out of what a program
// yields, by the same rules for every language.
package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/schemas/objects"
)

// A Result is what [Collect] found. All is in the program's order.
type Result struct {
	// Manifests are as the program gave them, and Objects are the documents of those.
	Manifests []*document.Node
	Objects   []*document.Document
	// Warnings name each value that was left out.
	Errors, Warnings diag.List
}

// Collect returns the manifests in the documents that a program yielded. A manifest
// is an object with an apiVersion and a kind, found at any depth of lists and
// maps. One that is met again, unchanged, is returned once, unless it has
// only a generateName and a list repeats it. If the only document has a list called
// items, only that list is taken from it.
//
// Any other value is left out with a warning, except for nulls and empty
// lists. It is an error where it seems meant as a manifest: in
// a stream, in items, in a list beside manifests, or when it has metadata and
// only one of apiVersion and kind. So is a program that has only such values.
//
// The objects and the positions of the findings are added to computed.
func Collect(computed *document.Computed, docs []*document.Node) Result {
	c := &collector{computed: computed, isStream: len(docs) > 1, seen: map[*document.Node]int{}, listed: map[*document.Node]int{}, first: map[diag.Object]*document.Node{}, byText: map[string]*document.Node{}}
	for i, doc := range docs {
		if route := (document.Route{}).Item(i); c.isStream {
			c.element(route, doc)
		} else {
			c.document(route, doc)
		}
	}
	if len(c.Errors) == 0 && len(c.Manifests) == 0 && len(c.Warnings) > 0 && !c.sawEmptyList {
		c.Errors = append(slices.Clone(c.Warnings), diag.Diagnostic{Code: diag.NoManifest, Pos: diag.Position{File: computed.Name}, Message: "the program yields no manifest"})
	}
	c.Warnings = c.Warnings.AsWarnings()
	return c.Result
}

type collector struct {
	Result

	computed *document.Computed
	isStream bool
	// seen counts the copies of each manifest that are taken, and listed those in the list in hand. Both go by its first copy.
	seen, listed map[*document.Node]int
	// first has the first manifest of each name, and byText those whose name has come again, by their JSON.
	first  map[diag.Object]*document.Node
	byText map[string]*document.Node
	// sawEmptyList shows that the program may mean to yield nothing.
	sawEmptyList bool
}

func (c *collector) add(to *diag.List, route document.Route, message string) {
	path := ""
	if c.isStream {
		path = "document " + strconv.Itoa(route[0].Index+1)
	}
	for _, step := range route[1:] {
		switch {
		case step.Index >= 0:
			path += fmt.Sprintf("[%d]", step.Index)
		case !identifier.MatchString(step.Key):
			path += fmt.Sprintf("[%q]", step.Key)
		default:
			path = strings.TrimPrefix(path+"."+step.Key, ".")
		}
	}
	*to = append(*to, diag.Diagnostic{Code: diag.NotManifest, Pos: c.computed.Mark(route), Field: path, Message: message})
}

var identifier = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

func (c *collector) document(route document.Route, doc *document.Node) {
	if doc.Type() != document.Object || isManifest(doc) || isIncomplete(doc) {
		c.value(route, doc)
		return
	}
	items := doc.Get(engine.Items)
	hasItems := items.Type() == document.Array
	if hasItems {
		c.elements(route.Field(engine.Items), items)
	}
	for _, v := range doc.Fields() {
		switch {
		case !hasItems:
			c.named(route.Field(v.Key()), v)
		case v != items && !c.covers(v):
			c.add(&c.Warnings, route.Field(v.Key()), "left out, as it is not among the items")
		}
	}
}

// named takes the manifests from a variable or a field, which may be another name for what is elsewhere.
func (c *collector) named(route document.Route, v *document.Node) {
	outer := c.listed
	c.listed = map[*document.Node]int{}
	c.value(route, v)
	c.listed = outer
}

// value takes the manifests from a value that need not hold any.
func (c *collector) value(route document.Route, v *document.Node) {
	switch {
	case v.Type() == document.Null:
	case isManifest(v):
		key := c.firstCopy(v)
		if c.listed[key]++; c.seen[key] == 0 || c.listed[key] > c.seen[key] && getsOwnName(v) {
			c.seen[key]++
			c.Manifests, c.Objects = append(c.Manifests, v), append(c.Objects, c.computed.Add(v, route)...)
		}
	case isIncomplete(v):
		c.add(&c.Errors, route, "not a manifest: "+fault(v))
	case v.Type() == document.Array && (len(v.Items()) == 0 || holdsManifest(v)):
		c.elements(route, v)
	case holdsManifest(v):
		for _, field := range v.Fields() {
			c.named(route.Field(field.Key()), field)
		}
	default:
		c.add(&c.Warnings, route, "left out, as it is not a manifest: "+fault(v))
	}
}

func (c *collector) elements(route document.Route, list *document.Node) {
	if !slices.ContainsFunc(list.Items(), func(v *document.Node) bool { return v.Type() != document.Null }) {
		c.sawEmptyList = true
	}
	for i, item := range list.Items() {
		c.element(route.Item(i), item)
	}
}

// element takes the manifests from a value that stands where one belongs.
func (c *collector) element(route document.Route, v *document.Node) {
	switch {
	case v.Type() == document.Array:
		c.elements(route, v)
	case v.Type() == document.Null, holdsManifest(v):
		c.value(route, v)
	default:
		c.add(&c.Errors, route, "not a manifest: "+fault(v))
	}
}

// covers reports whether all the data of v is among the collected manifests.
func (c *collector) covers(v *document.Node) bool {
	if isManifest(v) {
		return c.seen[c.firstCopy(v)] > 0
	}
	return v.Type() == document.Null || v.Type() >= document.Array && !slices.ContainsFunc(v.Children(), func(child *document.Node) bool { return !c.covers(child) })
}

// firstCopy returns the first manifest that was met with the same JSON.
func (c *collector) firstCopy(manifest *document.Node) *document.Node {
	name := objects.Named(manifest)
	first, isRepeat := c.first[name]
	if !isRepeat {
		c.first[name] = manifest
		return manifest
	}
	if first != nil {
		c.byText[first.String()], c.first[name] = first, nil
	}
	text := manifest.String()
	c.byText[text] = cmp.Or(c.byText[text], manifest)
	return c.byText[text]
}
