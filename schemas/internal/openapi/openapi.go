// Package openapi loads OpenAPI 2.0 and 3.x documents and JSON Schemas into the model.
//
// A reference is decoded when it is first met (refs.go), so only what the kinds
// reach is read. The schemas are then brought into the model's form, which has
// one type for a value and nothing but annotations beside a reference
// (settle.go). Kubernetes' own definitions get the corrections that make them
// agree with its server (kubernetes.go).
package openapi

import (
	"cmp"
	"path"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/decode"
)

// Options adjust [Load].
type Options struct {
	// Want, if set, is asked about every kind, and picks those to load.
	Want func(group, kind string) bool
	// Read returns the document that a reference names. Name is relative to the
	// file from, or is a URL. If it is nil, references cannot leave their file.
	Read func(from, name string) (*document.Node, error)
}

// A Result is what a document describes.
type Result struct {
	Kinds []*schemas.Kind
	// Definitions are the named objects of a document that has no kinds. The root
	// of a JSON Schema comes first.
	Definitions []*schemas.Definition
	// Limits lists the keywords that the model cannot hold.
	Limits   diag.List
	Warnings diag.List
}

// Is reports whether doc is an OpenAPI document or a JSON Schema.
func Is(doc *document.Document) bool {
	root := doc.Root
	if doc.Kind != "" || doc.APIVersion != "" {
		return false
	}
	return hasVersion(root) || strings.Contains(root.Get("$schema").Text(), "json-schema.org") || root.Get(kindExtension) != nil ||
		isObject(root.Get("definitions")) || isObject(root.Get("$defs")) || root.Get("type").Text() == "object" && isObject(root.Get("properties"))
}

// HasKinds reports whether an OpenAPI document or a JSON Schema describes a resource.
func HasKinds(doc *document.Document) bool { return len(findKinds(doc.Root)) > 0 }

func isObject(n *document.Node) bool { return n.Type() == document.Object }

// hasVersion allows for a version that YAML reads as a number.
func hasVersion(root *document.Node) bool {
	version := cmp.Or(root.Get("swagger"), root.Get("openapi"))
	return version.Type() == document.String || version.Type() == document.Number
}

// Load reads the kinds that a document describes or, if it has none, its
// definitions. The error is a [diag.List].
func Load(doc *document.Document, opts Options) (*Result, error) {
	l := newLoader(doc.Root, opts)
	result := new(Result)
	served := findKinds(doc.Root)
	// The API server refuses unknown fields, where JSON Schema takes them.
	l.open = len(served) == 0
	var wanted []servedKind
	for _, s := range served {
		if opts.Want == nil || opts.Want(s.Group, s.Name) {
			s.Schema = &schemas.Schema{Pos: s.Pos, Ref: l.define(s.node)}
			wanted = append(wanted, s)
		}
	}
	if len(served) == 0 {
		if !hasVersion(doc.Root) {
			l.define(doc.Root)
		}
		for _, n := range namedSchemas(doc.Root) {
			l.define(n)
		}
	}
	if err := l.finish(); err != nil {
		return nil, err
	}
	for _, s := range wanted {
		result.Kinds = append(result.Kinds, s.kind())
	}
	for _, def := range l.order {
		if len(served) == 0 && len(def.Schema.Properties) > 0 {
			result.Definitions = append(result.Definitions, def)
		}
	}
	result.Limits, result.Warnings = l.Limits, l.Warnings
	return result, nil
}

// Root reads doc as the JSON Schema of one value, whatever else it describes.
// The result's first definition is that schema. The error is a [diag.List].
func Root(doc *document.Document, opts Options) (*Result, error) {
	l := newLoader(doc.Root, opts)
	l.open = true
	l.define(doc.Root)
	if err := l.finish(); err != nil {
		return nil, err
	}
	return &Result{Definitions: l.order, Limits: l.Limits, Warnings: l.Warnings}, nil
}

type loader struct {
	*decode.Decoder
	opts Options
	// open makes an object take unknown fields unless it says otherwise.
	open bool

	files       map[string]*document.Node
	definitions map[*document.Node]*schemas.Definition
	order       []*schemas.Definition
	names       map[string]bool
	loose       map[*schemas.Definition]bool
	settled     map[*schemas.Schema]bool
}

func newLoader(root *document.Node, opts Options) *loader {
	l := &loader{
		Decoder: &decode.Decoder{Dialect: decode.OpenAPI, Closed: map[*schemas.Schema]bool{}},
		opts:    opts, files: map[string]*document.Node{root.Pos().File: root},
		definitions: map[*document.Node]*schemas.Definition{}, names: map[string]bool{},
		loose: map[*schemas.Definition]bool{}, settled: map[*schemas.Schema]bool{},
	}
	l.Refer = l.refer
	return l
}

func (l *loader) finish() error {
	if l.refuseEndless(); len(l.Problems) > 0 {
		return l.Problems.Err()
	}
	for _, def := range l.order {
		if replacement := specialType(def); replacement != nil {
			def.Schema = replacement
		}
	}
	for _, def := range l.order {
		l.settle(def.Schema)
	}
	for _, def := range l.order {
		if def.IsBuiltin() {
			correct(def)
		}
	}
	return nil
}

// namedSchemas returns the schemas that a document lists by name.
func namedSchemas(root *document.Node) []*document.Node {
	var all []*document.Node
	for _, list := range []*document.Node{root.Get("definitions"), root.Get("$defs"), root.Get("components").Get("schemas")} {
		if isObject(list) {
			all = append(all, list.Children()...)
		}
	}
	return all
}

// nameOf returns a schema's key or, for a whole file, its title or the file's name.
func nameOf(n *document.Node) string {
	if n.Parent() != nil {
		return cmp.Or(n.Key(), n.Parent().Key()+"Item")
	}
	if title := n.Get("title").Text(); title != "" && len(title) <= 40 {
		return strings.ReplaceAll(title, ".", " ")
	}
	file, _, _ := strings.Cut(path.Base(strings.ReplaceAll(n.Pos().File, `\`, "/")), ".")
	return cmp.Or(strings.Trim(file, "<>"), "Schema")
}
