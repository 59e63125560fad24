package check

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/memo"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/crd"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/schemas/validate"
	"github.com/weft/weft/schemas/validate/crdcheck"
)

// A definition is a CRD or an XRD of the set or of the cluster.
type definition struct {
	*source.Definition

	pos diag.Position
	// memos keep, under key, the versions of a CRD in which nothing was found. isSound means that they had it.
	memos   *memo.Store
	key     memo.Key
	isSound bool
}

// define returns nil for what is no definition. add puts its kinds into the pass's registry. A sound CRD is loaded only if an object needs it.
func (p *pass) define(doc *document.Document, known *registry.Registry) (def *definition, add func()) {
	def = &definition{Definition: new(source.Definition), pos: doc.Root.Pos()}
	var ids []validate.ID
	if p.opts.Memos != nil && crd.Is(doc) {
		// It is a warning if a package has the kind in another form.
		if held, ok := known.Digest(doc.Root.Get("spec", "group").Text(), doc.Root.Get("spec", "names", "kind").Text()); ok {
			own := document.Digest(doc.Root)
			def.memos, def.key = p.opts.Memos, memo.KeyOf([]byte("a sound CRD"), held, own[:])
			data, _ := def.memos.Get(def.key)
			def.isSound = json.Unmarshal(data, &ids) == nil
		}
	}
	if !def.isSound {
		if def.Definition = source.Define(doc); def.Definition == nil {
			return nil, nil
		}
	}
	return def, func() {
		if def.isSound {
			if p.known.AddLazily(ids, func() []*schemas.Kind { return source.Define(doc).Kinds }) {
				return
			}
			def.Definition = source.Define(doc)
		}
		def.Warnings = append(def.Warnings, p.known.Add(def.Kinds)...)
	}
}

// loadDefinitions adds the kinds that the set and then the existing objects define to a registry
// of the pass's own. What cannot be read is left for the checks to report.
func (p *pass) loadDefinitions(ctx context.Context) {
	type loaded struct {
		*definition
		add func()
	}
	shared := p.known
	for _, set := range []objects.Set{p.set, p.opts.Existing.Objects} {
		objects.Each(ctx, set, source.DefinitionMark, func(doc *document.Document) (def loaded) {
			if strings.Contains(doc.Kind, source.DefinitionMark) {
				def.definition, def.add = p.define(p.applied(doc).Document, shared)
			}
			return def
		}, func(def loaded) {
			if def.definition == nil || p.defined[def.pos] != nil {
				return
			}
			if p.defined == nil {
				p.defined, p.known = map[diag.Position]*definition{}, p.known.With(nil)
				p.validator = validate.New(p.known, p.opts.Options)
			}
			p.defined[def.pos] = def.definition
			def.add()
		}, func(diag.List) {})
	}
}

// crdFindings is [crdcheck.Check], which it spares a new CRD that is known to be sound.
func (p *pass) crdFindings(ctx context.Context, doc *document.Document, def *definition, old map[string]any) diag.List {
	if def.isSound && old == nil {
		return nil
	}
	found := crdcheck.Check(ctx, doc, old)
	if old == nil && len(found)+len(def.Problems)+len(def.Warnings) == 0 && ctx.Err() == nil {
		ids := make([]validate.ID, len(def.Kinds))
		for i, k := range def.Kinds {
			ids[i] = validate.ID{APIVersion: k.APIVersion(), Kind: k.Name}
		}
		data, _ := json.Marshal(ids) // They are only text.
		def.memos.Put(def.key, data)
	}
	return found
}

// definition judges a CRD by the server's code for CRDs. An XRD is a custom resource, so it is
// judged by Crossplane's CRD, and by whether the CRDs that it yields would be accepted.
func (p *pass) definition(ctx context.Context, doc *document.Document, def *definition, old map[string]any) validate.Result {
	var r validate.Result
	if crd.Is(doc) {
		// The loader finds some of the same faults, in other words.
		found := p.crdFindings(ctx, doc, def, old)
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
