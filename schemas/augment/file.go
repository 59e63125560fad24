package augment

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/decode"
)

// The apiVersion and kind of an augment file.
const (
	apiVersion = "weft.dev/v1alpha1"
	Kind       = "Augment"
)

// A File is a loaded augment document.
type File struct {
	// Name is its metadata.name, which may be empty.
	Name string
	Pos  diag.Position

	shipped     bool
	targets     []*target
	definitions map[string][]*node
}

// A target is one entry of spec.targets: some kinds, or a definition.
type target struct {
	source     *document.Node
	definition string
	group      string
	version    string
	kinds      []string

	entries []entry
	root    *node
}

// An entry is one path with its marks.
type entry struct {
	source *document.Node
	steps  []step
	statement
}

func (t *target) matches(group, version, kind string) bool {
	return matchGroup(t.group, group) && (t.version == "" || t.version == version) &&
		(slices.Contains(t.kinds, kind) || slices.Contains(t.kinds, "*"))
}

func (t *target) isWild() bool { return slices.Contains(t.kinds, "*") }

// Is reports whether doc is an augment, of this version of the format or another.
func Is(doc *document.Document) bool {
	group := schemas.Group(apiVersion)
	// A misspelt kind must not make the file one to skip.
	return strings.HasPrefix(doc.APIVersion, group+"/") && (doc.Kind == Kind || doc.Root.Get("spec").Get("targets") != nil)
}

// Load reads an augment. An error is a [diag.List] of all its problems. Whether
// its paths exist is for [Set.Check] to say.
func Load(doc *document.Document) (*File, error) { return load(doc, false) }

type loader struct {
	decode.Decoder
	file *File
}

func load(doc *document.Document, shipped bool) (*File, error) {
	l := loader{file: &File{Pos: doc.Root.Pos(), shipped: shipped, definitions: map[string][]*node{}}}
	if doc.APIVersion != apiVersion || doc.Kind != Kind {
		l.ErrorAt(doc.Root, "apiVersion", "this version of Weft reads %s of %s, not %s of %s", Kind, apiVersion, doc.Kind, doc.APIVersion)
		return nil, l.Problems.Err()
	}
	l.Problems = append(l.Problems, doc.Duplicates...)
	l.known(doc.Root, "apiVersion", "kind", "metadata", "spec")
	l.file.Name = l.String(l.Optional(doc.Root, "metadata", document.Object).Get("name"))
	spec := l.Require(doc.Root, "spec", document.Object)
	l.known(spec, "targets")
	for _, n := range l.List(l.Require(spec, "targets", document.Array)) {
		if l.object(n) {
			l.target(n)
		}
	}
	if err := l.Problems.Err(); err != nil {
		return nil, err
	}
	return l.file, nil
}

// known refuses unknown fields, since a misspelt mark would be lost in silence.
func (l *loader) known(object *document.Node, known ...string) {
	for _, field := range object.Children() {
		if !slices.Contains(known, field.Key()) {
			l.Errorf(field, "unknown field%s", suggest.Hint(field.Key(), known))
		}
	}
}

func (l *loader) object(n *document.Node) bool {
	if n.Type() == document.Null {
		l.Errorf(n, "must be an object, not null")
	}
	return l.Is(n, document.Object)
}

func (l *loader) target(n *document.Node) {
	l.known(n, "definition", "group", "version", "kind", "kinds", "fields")
	t := &target{
		source: n, root: &node{}, definition: l.String(n.Get("definition")),
		group: l.String(n.Get("group")), version: l.String(n.Get("version")), kinds: l.Strings(n.Get("kinds")),
	}
	if kind := l.String(n.Get("kind")); kind != "" {
		t.kinds = append(t.kinds, kind)
	}
	switch {
	case t.definition == "" && len(t.kinds) == 0:
		l.Errorf(n, "needs a kind, kinds or a definition")
	case t.definition != "" && (len(t.kinds) > 0 || t.group != "" || t.version != ""):
		l.Errorf(n.Get("definition"), "cannot stand beside a group, version or kind")
	case strings.Contains(t.group, "/"):
		l.Errorf(n.Get("group"), "must not hold a version, which has a field of its own")
	case t.definition != "":
		l.file.definitions[t.definition] = append(l.file.definitions[t.definition], t.root)
	}
	for _, field := range l.Require(n, "fields", document.Object).Children() {
		steps, err := parsePath(field.Key())
		if err != nil {
			l.Errorf(field, "%v", err)
		}
		if l.object(field) {
			e := entry{field, steps, l.statement(field)}
			if e.value != nil && slices.Contains(steps, step{sort: toAnyDepth}) {
				l.Errorf(field, "the path to a value cannot hold **")
			}
			t.entries = append(t.entries, e)
			t.root.add(steps, e.statement)
		}
	}
	l.file.targets = append(l.file.targets, t)
}

func (l *loader) statement(n *document.Node) statement {
	l.known(n, referenceKey, meaningKey, mergeKey, likeKey, inferKey, valueKey)
	if len(n.Children()) == 0 {
		l.Errorf(n, "needs a reference, meaning, merge, like, infer or value")
	}
	var s statement
	for _, mark := range n.Children() {
		r := reader{origin: Origin{Pos: mark.Pos()}, report: func(at, message string) {
			found, rest := mark.Locate(strings.TrimPrefix(at, "."))
			l.Problems.Addf(found.Pos(), found.Path()+rest, "%s", message)
		}}
		if l.file.shipped {
			r.origin = Origin{Set: l.file.Name}
		}
		r.mark("", mark.Key(), mark.Value(), &s)
	}
	return s
}
