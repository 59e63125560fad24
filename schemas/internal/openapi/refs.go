package openapi

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/suggest"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/schemas"
)

// maxFiles is how many files one document may reach by references.
const maxFiles = 2000

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// define decodes the schema at n, once.
func (l *loader) define(n *document.Node) *schemas.Definition {
	if def := l.definitions[n]; def != nil {
		// One that is still being decoded may yet turn out to be loose.
		if l.loose[def] || def.Schema == nil {
			l.Loosened++
		}
		return def
	}
	def := &schemas.Definition{Name: nameOf(n)}
	for i, name := 2, def.Name; l.names[def.Name]; i++ {
		def.Name = name + strconv.Itoa(i)
	}
	l.names[def.Name], l.definitions[n], l.order = true, def, append(l.order, def)
	before := l.Loosened
	def.Schema = l.Schema(n)
	l.loose[def] = l.Loosened > before
	return def
}

// refer returns the definition that a $ref names, or reports it and returns nil.
func (l *loader) refer(ref *document.Node) *schemas.Definition {
	name, fragment, _ := strings.Cut(ref.Text(), "#")
	target, err := l.file(ref, name)
	if err == nil {
		target, err = locate(target, fragment)
	}
	if err != nil {
		shown := ref.Text()
		if strings.Contains(name, "://") {
			shown = fetch.Redact(name)
		}
		l.Errorf(ref, "cannot follow %q: %v", shown, err)
		return nil
	}
	return l.define(target)
}

// file returns the root of the document that a reference names.
func (l *loader) file(ref *document.Node, name string) (*document.Node, error) {
	root := ref
	for root.Parent() != nil {
		root = root.Parent()
	}
	if name == "" {
		return root, nil
	}
	if bundled := find(root, func(n *document.Node) bool { return strings.TrimSuffix(n.Get("$id").Text(), "#") == name }); bundled != nil {
		return bundled, nil
	}
	key := ref.Pos().File + "\x00" + name
	if l.files[key] != nil {
		return l.files[key], nil
	}
	if l.opts.Read == nil {
		return nil, errors.New("references cannot leave their file in this kind of source")
	}
	other, err := l.opts.Read(ref.Pos().File, name)
	if err != nil {
		return nil, err
	}
	// Two names of one file must give one set of definitions.
	if known := l.files[other.Pos().File]; known != nil {
		other = known
	} else if len(l.files) > 2*maxFiles {
		return nil, fmt.Errorf("the document reaches more than the limit of %d files", maxFiles)
	}
	l.files[key], l.files[other.Pos().File] = other, other
	return other, nil
}

// locate follows a JSON pointer, or finds an anchor.
func locate(root *document.Node, fragment string) (*document.Node, error) {
	if text, err := url.PathUnescape(fragment); err == nil {
		fragment = text
	}
	if fragment != "" && fragment[0] != '/' {
		anchored := find(root, func(n *document.Node) bool {
			return n.Get("$anchor").Text() == fragment || n.Get("$id").Text() == "#"+fragment || n.Get("id").Text() == "#"+fragment
		})
		if anchored == nil {
			return nil, errors.New("no schema has that anchor")
		}
		return anchored, nil
	}
	n := root
	for _, step := range strings.Split(fragment, "/")[1:] {
		step = unescapePointer.Replace(step)
		next := n.Get(step)
		if i, err := strconv.Atoi(step); err == nil && n.Type() == document.Array && i >= 0 && i < len(n.Children()) {
			next = n.Children()[i]
		}
		if next == nil {
			var keys []string
			for _, child := range n.Children() {
				keys = append(keys, child.Key())
			}
			return nil, fmt.Errorf("there is no %q%s", step, suggest.Hint(step, keys))
		}
		n = next
	}
	return n, nil
}

func find(n *document.Node, matches func(*document.Node) bool) *document.Node {
	if matches(n) {
		return n
	}
	for _, child := range n.Children() {
		if found := find(child, matches); found != nil {
			return found
		}
	}
	return nil
}

// refuseEndless reports each definition that leads back to itself without
// passing into a field or an item, as no value could be checked against it.
func (l *loader) refuseEndless() {
	const open, done = 1, 2
	state := map[*schemas.Definition]int{}
	var visit func(s *schemas.Schema)
	visit = func(s *schemas.Schema) {
		switch def := s.Ref; {
		case def == nil:
			for _, branch := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf, []*schemas.Schema{s.Not}) {
				if branch != nil {
					visit(branch)
				}
			}
		case state[def] == open:
			l.Problems.Addf(s.Pos, "$ref", "%s is defined as itself, with no field or item between", def.Name)
		case state[def] != done:
			state[def] = open
			visit(def.Schema)
			state[def] = done
		}
	}
	for _, def := range l.order {
		visit(&schemas.Schema{Ref: def})
	}
}
