package project

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
)

// A reader takes typed fields from a document, and collects what is wrong with them.
type reader struct{ problems diag.List }

func (r *reader) fail(n *document.Node, format string, args ...any) {
	r.problems.Addf(n.Pos(), n.Path(), format, args...)
}

// open returns the root of a file of ours, if this Weft can read its version.
func (r *reader) open(file string, data []byte, known ...string) *document.Node {
	docs, problems := document.Read(file, data)
	if r.problems = problems; len(problems) > 0 {
		return nil
	}
	if len(docs) != 1 || docs[0].Root.Type() != document.Object {
		r.problems.Addf(diag.Position{File: file}, "", "must hold one object, which begins with version: %d", formatVersion)
		return nil
	}
	root := docs[0].Root
	switch version, _ := root.Get("version").Value().(int64); {
	case version > formatVersion:
		r.fail(root.Get("version"), "this file needs a newer Weft; this one reads version %d", formatVersion)
		return nil
	case version < 1:
		r.problems.Addf(cmp.Or(root.Get("version"), root).Pos(), "version", "must be %d", formatVersion)
	}
	r.object(root, append(known, "version")...)
	return root
}

func (r *reader) object(n *document.Node, known ...string) {
	if n.Type() != document.Object {
		r.fail(n, "must be an object, not %s", n.Type())
		return
	}
	for _, field := range n.Children() {
		if near := suggest.Nearest(field.Key(), known); !slices.Contains(known, field.Key()) && near != "" {
			r.fail(field, "unknown field; did you mean %q?", near)
		} else if !slices.Contains(known, field.Key()) {
			r.fail(field, "unknown field")
		}
	}
}

func (r *reader) text(n *document.Node) string {
	if t := n.Type(); t == document.Number || t == document.Bool {
		r.fail(n, "must be a string, but reads as %v; put it in quotes", n.Value())
	} else if t != document.String && t != document.Null {
		r.fail(n, "must be a string, not %s", t)
	}
	return n.Text()
}

func (r *reader) required(n *document.Node, key string) string {
	if n.Type() == document.Object && n.Get(key).Type() == document.Null {
		r.problems.Addf(n.Pos(), n.Path()+"."+key, "is required")
	}
	return r.text(n.Get(key))
}

func (r *reader) list(n *document.Node) []*document.Node {
	if t := n.Type(); t != document.Array && t != document.Null {
		r.fail(n, "must be a list, not %s", t)
		return nil
	}
	return n.Children()
}

func (r *reader) texts(n *document.Node) (list []string) {
	for _, item := range r.list(n) {
		list = append(list, r.text(item))
	}
	return list
}

func (r *reader) language(n *document.Node) *engines.Language {
	language := engines.LanguageNamed(r.text(n))
	if language == nil && n.Type() == document.String {
		r.fail(n, "must be kcl or pkl, not %q", n.Text())
	}
	return language
}

func (r *reader) name(n *document.Node) string {
	name := r.required(n, "name")
	if n.Get("name").Type() == document.String && !ValidName(name) {
		r.fail(n.Get("name"), "must be a letter followed by letters, digits, - and _")
	}
	return name
}

func (r *reader) dir(n *document.Node) string {
	dir := r.text(n)
	if dir != "" && !isInside(dir) {
		r.fail(n, "must be a folder inside the project")
	}
	return dir
}

func (r *reader) login(n *document.Node) Login {
	return Login{UsernameEnv: r.text(n.Get("usernameEnv")), PasswordEnv: r.text(n.Get("passwordEnv"))}
}

func (r *reader) entries(n *document.Node) []*document.Node {
	if t := n.Type(); t != document.Object && t != document.Null {
		r.fail(n, "must be an object, not %s", t)
		return nil
	}
	return n.Children()
}

func isInside(dir string) bool {
	return filepath.IsLocal(filepath.FromSlash(dir)) && path.Clean(dir) != "."
}
