package source

import (
	"context"
	"errors"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/crd"
	"github.com/weft/weft/schemas/internal/openapi"
	"github.com/weft/weft/schemas/internal/xrd"
)

// A format is a sort of document that defines kinds. Its load function asks
// want about every kind that the document names.
type format struct {
	is   func(*document.Document) bool
	load func(doc *document.Document, want func(group, kind string) bool) ([]*schemas.Kind, diag.List, error)
}

var formats = []format{
	{crd.Is, crd.Load},
	{crd.IsManaged, crd.LoadManaged},
	{xrd.Is, xrd.Load},
}

// A groupKind names a kind in all its versions.
type groupKind struct{ group, kind string }

// A definition is all that one document says about one kind.
type definition struct {
	groupKind
	pos      diag.Position
	versions []*schemas.Kind
	// partial marks one version from an OpenAPI document. Others may lie elsewhere.
	partial bool
	layer   layer
}

// An outcome is what was found in some part of the input.
type outcome struct {
	definitions []definition
	archive     *packaged   // Set if the input is a schema archive.
	named       []groupKind // Every kind that was met, included or not.
	skipped     []string    // The kind of each document that no format knows.
	excluded    int
	problems    diag.List
	warnings    diag.List
	limits      diag.List

	plain    []plain
	shared   []*schemas.Definition // What the plain documents define, once they are loaded.
	augments []*augment.File

	layer layer
	// minor and onlyBuiltins describe a cluster.
	minor        string
	onlyBuiltins bool
}

// A loading is the setting in which a document is loaded.
type loading struct {
	ctx     context.Context
	input   Input
	include filter
}

func loadPart(part document.Part, l loading) *outcome {
	docs, problems := part.Parse()
	o := &outcome{problems: problems}
	for _, doc := range docs {
		o.load(doc, l)
	}
	return o
}

func (o *outcome) load(doc *document.Document, l loading) {
	switch {
	case openapi.Is(doc):
		o.loadOpenAPI(doc, l)
	case augment.Is(doc):
		o.problems = append(o.problems, doc.Duplicates...)
		if file, err := augment.Load(doc); err != nil {
			o.fail(doc.Root.Pos(), err)
		} else {
			o.augments = append(o.augments, file)
		}
	default:
		o.loadDefinition(doc, l.include)
	}
}

// wants notes that a kind was met, and reports whether it is to be loaded.
func (o *outcome) wants(include filter, group, kind string) bool {
	o.named = append(o.named, groupKind{group, kind})
	return include.matches(groupKind{group, kind})
}

// fail records a loader's error, at pos unless it has places of its own.
func (o *outcome) fail(pos diag.Position, err error) {
	if list, ok := errors.AsType[diag.List](err); ok {
		o.problems = append(o.problems, list...)
	} else {
		o.problems.Addf(pos, "", "%v", err)
	}
}

func (o *outcome) addVersions(kinds []*schemas.Kind) {
	for _, k := range kinds {
		o.definitions = append(o.definitions, definition{groupKind: groupKind{k.Group, k.Name}, pos: k.Pos, versions: []*schemas.Kind{k}, partial: true})
	}
}

func (o *outcome) loadDefinition(doc *document.Document, include filter) {
	i := slices.IndexFunc(formats, func(f format) bool { return f.is(doc) })
	if i < 0 {
		o.skipped = append(o.skipped, doc.Kind)
		// Two manifests without a --- between them read as one, with the last kind.
		for _, p := range doc.Duplicates {
			if p.Field == "kind" {
				o.problems = append(o.problems, p)
			} else {
				o.warnings = append(o.warnings, p)
			}
		}
		return
	}
	wanted := false
	kinds, warnings, err := formats[i].load(doc, func(group, kind string) bool {
		ok := o.wants(include, group, kind)
		wanted = wanted || ok
		return ok
	})
	if !wanted {
		o.excluded++
		return
	}
	o.warnings = append(o.warnings, warnings...)
	o.problems = append(o.problems, doc.Duplicates...)
	if err != nil {
		o.fail(doc.Root.Pos(), err)
	}
	index := make(map[groupKind]int)
	for _, k := range kinds {
		name := groupKind{k.Group, k.Name}
		at, ok := index[name]
		if !ok {
			at, index[name] = len(o.definitions), len(o.definitions)
			o.definitions = append(o.definitions, definition{groupKind: name, pos: doc.Root.Pos()})
		}
		o.definitions[at].versions = append(o.definitions[at].versions, k)
	}
}

// DefinitionMark is text that every document which defines a kind contains.
const DefinitionMark = "ResourceDefinition"

// A Definition is what one CRD or XRD yields.
type Definition struct {
	Kinds    []*schemas.Kind // Empty if the document cannot be loaded.
	Problems diag.List
	Warnings diag.List
}

// Define loads one document, and returns nil if it is not a CRD, an MRD or an XRD.
func Define(doc *document.Document) *Definition {
	var o outcome
	if o.loadDefinition(doc, nil); len(o.skipped) > 0 {
		return nil
	}
	d := &Definition{Problems: o.problems, Warnings: o.warnings}
	for _, def := range o.definitions {
		d.Kinds = append(d.Kinds, def.versions...)
	}
	return d
}
