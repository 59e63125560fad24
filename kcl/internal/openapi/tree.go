package openapi

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/kcl/internal/load"
)

// A tree is a piece of syntax with its place, or nothing.
type tree struct {
	n    *document.Node
	file *load.File
}

func (t tree) exists() bool { return t.n.Type() == document.Object }

func (t tree) field(keys ...string) *document.Node { return t.n.Get("node").Get(keys...) }

func (t tree) sort() string { return t.field("type").Text() }

func (t tree) get(keys ...string) tree { return tree{t.field(keys...), t.file} }

func (t tree) list(keys ...string) (all []tree) {
	for _, n := range t.field(keys...).Items() {
		all = append(all, tree{n, t.file})
	}
	return all
}

// word returns a name without the $ that lets a keyword be one.
func (t tree) word() string { return strings.TrimPrefix(t.field().Text(), "$") }

// names returns the parts of a dotted name, and none for other syntax.
func (t tree) names(keys ...string) (words []string) {
	for _, part := range t.list(append(keys, "names")...) {
		words = append(words, part.word())
	}
	return words
}

func (t tree) dotted() string { return strings.Join(t.names(), ".") }

func (t tree) pos() diag.Position {
	line, _ := t.n.Get("line").Int()
	column, _ := t.n.Get("column").Int()
	return diag.Position{File: t.file.Path, Line: int(line), Column: int(column) + 1}
}

// defines returns the name that a top-level statement defines, if any.
func (t tree) defines() string {
	switch t.sort() {
	case "Schema":
		return t.get("name").word()
	case "TypeAlias":
		return t.get("type_name").dotted()
	case "Assign", "AugAssign":
		return append(t.list("targets"), t.get("target"))[0].get("name").word()
	}
	return ""
}

func (r *reader) body(file *load.File) []tree {
	body, known := r.bodies[file]
	if known {
		return body
	}
	text, err := r.parse(file.Text)
	var roots []*document.Node
	if err == nil {
		roots, err = document.ParseJSON([]byte(text))
	}
	if err != nil {
		r.problems.Addf(diag.Position{File: file.Path}, "", "cannot read its schemas: %v", err)
	}
	for _, root := range roots {
		body = tree{document.NewObject(root.As("node")), file}.list("body")
	}
	r.bodies[file] = body
	return body
}

// lookup returns the statement that defines a name as a file sees it. A variable that is set twice has none.
func (r *reader) lookup(from *load.File, names []string) tree {
	var files []*load.File
	switch all := r.program.Files; {
	case len(names) == 2:
		for _, in := range from.Imports {
			for _, i := range from.Targets[in.Path] {
				if in.Name == names[0] {
					files = append(files, all[i])
				}
			}
		}
	case len(names) != 1:
	case slices.Contains(r.program.Entries, from):
		files = r.program.Entries
	default:
		files = append([]*load.File{from}, slices.DeleteFunc(slices.Clone(all), func(f *load.File) bool {
			return f == from || filepath.Dir(f.Path) != filepath.Dir(from.Path) || slices.Contains(r.program.Entries, f)
		})...)
	}
	for _, file := range files {
		if name := names[len(names)-1]; strings.Contains(file.Text, name) {
			if found := definitions(r.body(file), name); len(found) > 0 {
				if len(found) > 1 || !slices.Contains(r.body(file), found[0]) {
					break
				}
				return found[0]
			}
		}
	}
	return tree{}
}

func definitions(body []tree, name string) (found []tree) {
	for _, stmt := range body {
		if stmt.sort() == "If" {
			found = append(found, definitions(slices.Concat(stmt.list("body"), stmt.list("orelse")), name)...)
		} else if stmt.defines() == name {
			found = append(found, stmt)
		}
	}
	return found
}

// constant returns the value of a literal, or of a variable that holds one. It is nil for anything else.
func (r *reader) constant(t tree) *document.Node {
	switch t.sort() {
	case "StringLit":
		return t.field("value")
	case "NumberLit":
		if t.field("binary_suffix").Type() == document.Null {
			return t.field("value", "value")
		}
	case "NameConstantLit":
		if word := t.field("value").Text(); word == "True" || word == "False" {
			return document.NewBool(word == "True")
		}
		return document.NewNull()
	case "Paren":
		return r.constant(t.get("expr"))
	case "Unary":
		if n := r.constant(t.get("operand")); t.field("op").Text() == "USub" && n.Type() == document.Number {
			if i, isInt := n.Int(); isInt {
				return document.NewInt(-i)
			}
			f, _ := n.Float()
			return document.NewFloat(-f)
		}
	case "Identifier":
		if def := r.lookup(t.file, t.names()); def.sort() == "Assign" && !r.isAttribute(t.names()[0]) && !slices.Contains(r.open, def) {
			defer r.enter(def)()
			return r.constant(def.get("value"))
		}
	case "List":
		var items []*document.Node
		for _, item := range t.list("elts") {
			items = append(items, r.constant(item))
		}
		if !slices.Contains(items, nil) {
			return document.NewArray(items...)
		}
	case "Schema": // The API server adds the defaults of its attributes, as KCL would.
		return r.constant(t.get("config"))
	case "Config":
		return r.entries(t.list("items"))
	}
	return nil
}

func (r *reader) entries(entries []tree) *document.Node {
	object := document.NewObject()
	for _, entry := range entries {
		keys, value := entry.get("key").names(), r.constant(entry.get("value"))
		if key := entry.get("key"); key.sort() == "StringLit" {
			keys = []string{key.field("value").Text()}
		}
		if len(keys) == 0 || value == nil || object.Get(keys...) != nil {
			return nil
		}
		if entry.get("value").field("value").Text() != "Undefined" || value.Type() != document.Null {
			object = object.With(value, keys...)
		}
	}
	return object
}

func (r *reader) enter(def tree) (leave func()) {
	r.open = append(r.open, def)
	return func() { r.open = r.open[:len(r.open)-1] }
}

// isAttribute reports whether a name is one of the schema that is being read, where it hides a variable.
func (r *reader) isAttribute(name string) bool {
	for def := r.open[len(r.open)-1]; def.sort() == "Schema"; def = r.lookup(def.file, def.get("parent_name").names()) {
		if slices.ContainsFunc(def.list("body"), func(a tree) bool { return a.get("name").word() == name }) {
			return true
		}
	}
	return false
}
