package audit

import (
	"context"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/crd"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/schemas/validate"
	"github.com/weft/weft/schemas/validate/crdcheck"
)

// A definition is a CRD or an XRD among the inputs, as it was loaded.
type definition struct {
	*source.Definition
	pos diag.Position
}

// loadDefinitions adds the kinds that inputs define to known, and returns the
// definitions by their place. What cannot be read is left for the judging to report.
func loadDefinitions(ctx context.Context, inputs []source.Input, known *registry.Registry) map[diag.Position]*definition {
	defined := make(map[diag.Position]*definition)
	load := func(part document.Part) []*definition {
		if !part.Contains(source.DefinitionMark) {
			return nil
		}
		docs, _ := part.Parse()
		var found []*definition
		for _, doc := range docs {
			if def := source.Define(doc); def != nil {
				found = append(found, &definition{Definition: def, pos: doc.Root.Pos()})
			}
		}
		return found
	}
	eachPart(ctx, inputs, load, func(found []*definition) {
		for _, def := range found {
			def.Warnings = append(def.Warnings, known.Add(def.Kinds)...)
			defined[def.pos] = def
		}
	}, func(diag.List) {})
	return defined
}

// definition judges a CRD by the server's code for CRDs. An XRD is a custom
// resource, so it is judged by Crossplane's CRD if that is known, and in any case
// by whether the CRDs that it yields would be accepted.
func (j *judge) definition(ctx context.Context, doc *document.Document, def *definition, old map[string]any) validate.Result {
	var r validate.Result
	if crd.Is(doc) {
		// The loader finds some of the same faults, in other words.
		if r.Errors = crdcheck.Check(ctx, doc, old); len(r.Errors) == 0 {
			r.Errors = def.Problems
		}
		r.Errors = slices.Concat(r.Errors, doc.Duplicates)
	} else {
		if r = j.validator.Validate(ctx, doc, old); r.NoSchema != nil {
			r = j.metadataOnly.Validate(ctx, doc, old)
		}
		r.Errors = append(r.Errors, elsewhere(def.Problems, r.Errors)...)
		for _, k := range def.Kinds {
			r.Errors = append(r.Errors, elsewhere(j.ownFaults(doc, validate.ID{APIVersion: k.APIVersion(), Kind: k.Name}), r.Errors)...)
		}
	}
	r.Warnings = append(r.Warnings, elsewhere(def.Warnings, r.Errors)...)
	r.Settle()
	return r
}

// openKinds gives every kind a schema that takes anything, which leaves the
// checks of a cluster-scoped resource's metadata.
type openKinds struct{}

// Kind implements [validate.Lookup].
func (openKinds) Kind(id validate.ID) (*schemas.Kind, error) {
	group, version, _ := strings.Cut(id.APIVersion, "/")
	return &schemas.Kind{Group: group, Version: version, Name: id.Kind, Schema: &schemas.Schema{Type: schemas.Object, PreserveUnknownFields: true}}, nil
}

// List implements [validate.Lookup].
func (openKinds) List() []validate.ID { return nil }

// ownFaults returns the faults of a kind that lie in doc's file. The kind may be
// judged by an earlier definition.
func (j *judge) ownFaults(doc *document.Document, id validate.ID) diag.List {
	return slices.DeleteFunc(slices.Clone(j.validator.Check(id)), func(p diag.Diagnostic) bool { return p.Pos.File != doc.Root.Pos().File })
}

// elsewhere returns the problems at places where none of known is.
func elsewhere(problems, known diag.List) diag.List {
	return slices.DeleteFunc(slices.Clone(problems), func(p diag.Diagnostic) bool {
		return slices.ContainsFunc(known, func(k diag.Diagnostic) bool { return k.Pos == p.Pos })
	})
}
