// Package manifest picks the Kubernetes manifests out of what a program
// yields, by the same rules for every language.
package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
)

// A Result is what [Collect] found.
type Result struct {
	// Manifests are in the program's order.
	Manifests []engine.Value
	// Warnings name each value that was left out.
	Warnings diag.List
}

// Collect returns the manifests in the documents that file yielded. A manifest
// is an object with an apiVersion and a kind, found at any depth of lists and
// maps. One that is met again, unchanged, is returned once, unless it has
// only a generateName and a list repeats it. If the only document has a list called
// items, only that list is taken from it.
//
// Any other value is left out with a warning, except for nulls and empty
// lists. It is an error, a [diag.List], where it seems meant as a manifest: in
// a stream, in items, in a list beside manifests, or when it has metadata and
// only one of apiVersion and kind. So is a program that has only such values.
func Collect(file string, docs []engine.Value) (*Result, error) {
	c := &collector{pos: diag.Position{File: file}, seen: map[string]int{}, listed: map[string]int{}}
	for i, doc := range docs {
		if len(docs) == 1 {
			c.document("", doc)
		} else {
			c.element("document "+strconv.Itoa(i+1), doc)
		}
	}
	if len(c.errors) == 0 && len(c.Manifests) == 0 && len(c.Warnings) > 0 && !c.sawEmptyList {
		c.errors = c.Warnings
		c.errors.Addf(c.pos, "", "the program yields no manifest")
	}
	if len(c.errors) > 0 {
		return nil, c.errors // In the program's order, which says more than a sorted one.
	}
	return &c.Result, nil
}

type collector struct {
	Result
	pos    diag.Position
	errors diag.List
	// seen counts the copies of each manifest that are taken, and listed those in the list in hand.
	seen, listed map[string]int
	// sawEmptyList shows that the program may mean to yield nothing.
	sawEmptyList bool
}

func (c *collector) document(path string, doc engine.Value) {
	variables, isMap := doc.(engine.Map)
	if !isMap || isManifest(doc) || isIncomplete(doc) {
		c.value(path, doc)
		return
	}
	items, hasItems := variables.Get("items").(engine.List)
	if hasItems {
		c.elements(child(path, "items"), items)
	}
	for _, v := range variables {
		switch {
		case !hasItems:
			c.named(child(path, v.Key), v.Value)
		case v.Key != "items" && !c.covers(v.Value):
			c.Warnings.Addf(c.pos, child(path, v.Key), "left out, as it is not among the items")
		}
	}
}

// named takes the manifests from a variable or a field, which may be another name for what is elsewhere.
func (c *collector) named(path string, v engine.Value) {
	outer := c.listed
	c.listed = map[string]int{}
	c.value(path, v)
	c.listed = outer
}

// value takes the manifests from a value that need not hold any.
func (c *collector) value(path string, v engine.Value) {
	list, isList := v.(engine.List)
	object, isMap := v.(engine.Map)
	switch {
	case isNull(v):
	case isManifest(v):
		key := fingerprint(v)
		if c.listed[key]++; c.seen[key] == 0 || c.listed[key] > c.seen[key] && getsOwnName(object) {
			c.seen[key]++
			c.Manifests = append(c.Manifests, v)
		}
	case isIncomplete(v):
		c.errors.Addf(c.pos, path, "not a manifest: %s", fault(v))
	case isList && (len(list) == 0 || holdsManifest(v)):
		c.elements(path, list)
	case isMap && holdsManifest(v):
		for _, e := range object {
			c.named(child(path, e.Key), e.Value)
		}
	default:
		c.Warnings.Addf(c.pos, path, "left out, as it is not a manifest: %s", fault(v))
	}
}

func (c *collector) elements(path string, list engine.List) {
	if !slices.ContainsFunc(list, func(v engine.Value) bool { return !isNull(v) }) {
		c.sawEmptyList = true
	}
	for i, item := range list {
		c.element(fmt.Sprintf("%s[%d]", path, i), item)
	}
}

// element takes the manifests from a value that stands where one belongs.
func (c *collector) element(path string, v engine.Value) {
	list, isList := v.(engine.List)
	switch {
	case isList:
		c.elements(path, list)
	case isNull(v), holdsManifest(v):
		c.value(path, v)
	default:
		c.errors.Addf(c.pos, path, "not a manifest: %s", fault(v))
	}
}

// covers reports whether all the data of v is among the collected manifests.
func (c *collector) covers(v engine.Value) bool {
	switch v := v.(type) {
	case engine.Null:
		return true
	case engine.List:
		return !slices.ContainsFunc(v, func(item engine.Value) bool { return !c.covers(item) })
	case engine.Map:
		if isManifest(v) {
			return c.seen[fingerprint(v)] > 0
		}
		return !slices.ContainsFunc(v, func(e engine.Entry) bool { return !c.covers(e.Value) })
	default:
		return false
	}
}

// fingerprint is the same for two values only if they are equal.
func fingerprint(v engine.Value) string { return string(appendValue(nil, v)) }

func appendValue(b []byte, v engine.Value) []byte {
	switch v := v.(type) {
	case engine.String:
		return strconv.AppendQuote(b, string(v))
	case engine.List:
		b = append(b, '[')
		for _, item := range v {
			b = appendValue(b, item)
		}
		return append(b, ']')
	case engine.Map:
		b = append(b, '{')
		for _, e := range v {
			b = appendValue(strconv.AppendQuote(b, e.Key), e.Value)
		}
		return append(b, '}')
	default:
		return fmt.Appendf(b, "%T(%[1]v)", v)
	}
}

var identifier = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

func child(path, key string) string {
	switch {
	case !identifier.MatchString(key):
		return fmt.Sprintf("%s[%q]", path, key)
	case path == "":
		return key
	default:
		return path + "." + key
	}
}
