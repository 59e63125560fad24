package literal

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/e2e/internal/shape"
)

// A PklBody is the members of a module that amends a kind.
type PklBody struct {
	Text string
	// Members is what Text says, with the root's fields under the names that
	// the module has for them.
	Members object.Map
}

// Pkl returns the ways to write obj as a module that amends its kind. There is
// a second if obj has an open object or an embedded resource with only declared
// fields, which may be written as its class or as a Dynamic.
func Pkl(root *shape.Node, obj object.Map) []PklBody {
	bodies := []PklBody{pklWriter{}.module(root, obj)}
	if other := (pklWriter{preferDynamic: true}).module(root, obj); other.Text != bodies[0].Text {
		bodies = append(bodies, other)
	}
	return bodies
}

type pklWriter struct{ preferDynamic bool }

func (w pklWriter) module(root *shape.Node, obj object.Map) PklBody {
	fields := Fields(obj)
	members, undeclared := object.Map{}, object.Map{}
	var lines, entries []string
	for _, key := range object.Keys(fields) {
		if root.Fields[key] == nil && (root.Open || root.Value != nil) {
			undeclared[key] = w.renamed(root.Value, fields[key])
			entries = append(entries, w.member(pklEntry(key), root.Value, fields[key]))
			continue
		}
		name := pklName(root, key)
		members[name] = w.renamed(root.Fields[key], fields[key])
		lines = append(lines, w.member(pklProperty(name), root.Fields[key], fields[key]))
	}
	if len(entries) > 0 {
		members["undeclared"] = undeclared
		lines = append(lines, "undeclared "+block("{", entries, "}"))
	}
	return PklBody{Text: strings.Join(lines, "\n"), Members: members}
}

// renamed returns v with its fields under the names that [pklWriter.amend] writes.
func (w pklWriter) renamed(n *shape.Node, v object.Value) object.Value {
	if _, amends := w.amend(n, v); !amends {
		return v
	}
	if list, ok := v.(object.List); ok {
		items := make(object.List, len(list))
		for i, item := range list {
			items[i] = w.renamed(n.Item, item)
		}
		return items
	}
	fields, _ := v.(object.Map)
	m := object.Map{}
	for key, field := range fields {
		m[pklName(n, key)] = w.renamed(n.Child(key), field)
	}
	return m
}

// pklModuleNames are what every module has, or needs to see, under that name.
var pklModuleNames = strings.Fields(`output Any Boolean DataSize Deprecated Dynamic Float Int Int32 K8sResource List Listing Map Mapping
	Module ModuleInfo Null Number Object Regex Set String Typed Undefined`)

// pklName returns the property that stands for a field of n.
func pklName(n *shape.Node, key string) string {
	if n.Fields[key] == nil {
		return key
	}
	name := key
	if strings.ContainsFunc(key, func(r rune) bool { return r == '`' || !unicode.IsPrint(r) }) {
		name = strings.ReplaceAll(url.PathEscape(key), "%", "_")
	}
	if name == "" || n.Parent == nil && (slices.Contains(pklModuleNames, name) || n.Open && name == "undeclared") {
		name += "_"
	}
	for name != key && n.Fields[name] != nil {
		name += "_"
	}
	return name
}

// member writes a property or an entry.
func (w pklWriter) member(name string, n *shape.Node, v object.Value) string {
	if body, ok := w.amend(n, v); ok {
		return name + " " + body
	}
	return name + " = " + pklFree(v)
}

// amend returns the body that turns the default of n's type into v. There is
// none if v is a scalar, is free-form, or is not the sort of value that n wants.
func (w pklWriter) amend(n *shape.Node, v object.Value) (string, bool) {
	if n == nil || n.Free() {
		return "", false
	}
	var lines []string
	switch v := v.(type) {
	case object.List:
		if n.Schema.Type != "array" {
			return "", false
		}
		for _, item := range v {
			if body, ok := w.amend(n.Item, item); ok {
				lines = append(lines, "new "+body)
			} else {
				lines = append(lines, pklFree(item))
			}
		}
		return pklElements(lines), true
	case object.Map:
		if n.Schema.Type != "object" && len(n.Fields) == 0 || w.needsDynamic(n, v) {
			return "", false
		}
		for _, key := range object.Keys(v) {
			name := pklProperty(pklName(n, key))
			if n.Value != nil {
				name = pklEntry(key)
			}
			lines = append(lines, w.member(name, n.Child(key), v[key]))
		}
		return block("{", lines, "}"), true
	}
	return "", false
}

func (w pklWriter) needsDynamic(n *shape.Node, m object.Map) bool {
	if n.Value != nil || !n.Open && !n.Resource {
		return false
	}
	return w.preferDynamic || slices.ContainsFunc(object.Keys(m), func(key string) bool { return n.Fields[key] == nil })
}

// pklFree writes a value without the help of any type.
func pklFree(v object.Value) string {
	var lines []string
	switch v := v.(type) {
	case nil:
		return "null"
	case bool:
		return fmt.Sprint(v)
	case string:
		return PklString(v)
	case object.List:
		for _, item := range v {
			lines = append(lines, pklFree(item))
		}
		return "new Listing " + pklElements(lines)
	case object.Map:
		for _, key := range object.Keys(v) {
			name := pklProperty(key)
			if key == "default" {
				// A Dynamic has a hidden property of that name.
				name = pklEntry(key)
			}
			lines = append(lines, name+" = "+pklFree(v[key]))
		}
		return "new Dynamic " + block("{", lines, "}")
	}
	return number(v)
}

// pklElements keeps a negative number from being subtracted from the element before.
func pklElements(elements []string) string {
	for i, e := range elements {
		if i > 0 && strings.HasPrefix(e, "-") {
			elements[i-1] += ";"
		}
	}
	return block("{", elements, "}")
}

// PklString returns text as a Pkl string.
func PklString(text string) string { return quote(text, `\u{%x}`) }

func pklEntry(key string) string { return "[" + PklString(key) + "]" }

var (
	pklIdentifier = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)
	pklQuotable   = regexp.MustCompile("^[^`[:cntrl:]]+$")
	pklKeywords   = strings.Fields(`_ abstract amends as case class const delete else extends external false fixed
		for function hidden if import in is let local module new nothing null open out outer override protected
		read record super switch this throw trace true typealias unknown vararg when`)
)

// pklProperty returns key as the name of a property, or as an entry if no
// property can have that name.
func pklProperty(key string) string {
	switch {
	case pklIdentifier.MatchString(key) && !slices.Contains(pklKeywords, key):
		return key
	case pklQuotable.MatchString(key):
		return "`" + key + "`"
	}
	return pklEntry(key)
}
