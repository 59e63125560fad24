package check

import (
	"context"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/crd"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/schemas/validate"
)

// loadDefinitions adds the kinds that the set and then the existing objects define to a registry
// of the pass's own. What cannot be read is left for the checks to report.
func (p *pass) loadDefinitions(ctx context.Context) {
	type loaded struct {
		*source.Definition
		pos diag.Position
	}
	for _, set := range []objects.Set{p.set, p.opts.Existing.Objects} {
		objects.Each(ctx, set, source.DefinitionMark, func(doc *document.Document) loaded {
			if !strings.Contains(doc.Kind, source.DefinitionMark) {
				return loaded{}
			}
			return loaded{source.Define(p.applied(doc).Document), doc.Root.Pos()}
		}, func(def loaded) {
			if def.Definition == nil || p.defined[def.pos] != nil {
				return
			}
			if p.defined == nil {
				p.defined, p.known = map[diag.Position]*source.Definition{}, p.known.With(nil)
				p.validator = validate.New(p.known, p.opts.Options)
			}
			def.Warnings, p.defined[def.pos] = append(def.Warnings, p.known.Add(def.Kinds)...), def.Definition
		}, func(diag.List) {})
	}
}

// definition judges a CRD by the server's code for CRDs. An XRD is a custom resource, so it is
// judged by Crossplane's CRD, and by whether the CRDs that it yields would be accepted.
func (p *pass) definition(ctx context.Context, doc *document.Document, def *source.Definition, old map[string]any) validate.Result {
	var r validate.Result
	if crd.Is(doc) {
		// The loader finds some of the same faults, in other words.
		found := p.opts.CRDs(ctx, doc, old)
		if len(found.Errors()) == 0 {
			r.Errors = def.Problems
		}
		found = slices.Concat(found, p.validator.AdmitOnly(ctx, doc, old, p.admission[p.realm(doc)]))
		r.Errors, r.Warnings = slices.Concat(r.Errors, doc.Duplicates, found.Errors()), found.Warnings()
	} else {
		r = p.validator.Admit(ctx, doc, old, p.admission[p.realm(doc)])
		r.Errors = append(r.Errors, elsewhere(def.Problems, r.Errors)...)
		for _, k := range def.Kinds {
			r.Errors = append(r.Errors, elsewhere(p.ownFaults(doc, validate.ID{APIVersion: k.APIVersion(), Kind: k.Name}), r.Errors)...)
		}
	}
	r.Warnings = append(r.Warnings, elsewhere(def.Warnings, r.Errors)...)
	r.Errors, r.Warnings = r.Errors.Coded(diag.InvalidSchema), r.Warnings.Coded(diag.InvalidSchema)
	return r
}

// ownFaults returns the faults of a kind that lie in doc's file. The kind may be
// judged by an earlier definition.
func (p *pass) ownFaults(doc *document.Document, id validate.ID) diag.List {
	return slices.DeleteFunc(slices.Clone(p.validator.Check(id)), func(d diag.Diagnostic) bool { return d.Pos.File != doc.Root.Pos().File })
}

// elsewhere returns the problems at places where none of known is.
func elsewhere(problems, known diag.List) diag.List {
	return slices.DeleteFunc(slices.Clone(problems), func(p diag.Diagnostic) bool {
		return slices.ContainsFunc(known, func(k diag.Diagnostic) bool { return k.Pos == p.Pos })
	})
}
