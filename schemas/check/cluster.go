package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/admission"
	"github.com/weft/weft/schemas/links"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/schemas/validate"
)

// Existing is what a cluster has already. It is not judged, but admission and links go by it too.
type Existing struct {
	Objects objects.Set
	// Clusters are cluster: sources, which are asked for namespaces, policies and parameters.
	Clusters []string
	// Ask, if set, takes the place of [source.ClusterObjects].
	Ask func(ctx context.Context, cluster string, id validate.ID) ([]*document.Document, error)
}

// loadAdmission finds what the cluster would do to requests, once it has the set too.
func loadAdmission(ctx context.Context, p *pass) (found diag.List) {
	existing, sets := p.opts.Existing, map[string][]*document.Document{"": nil}
	if existing.Ask == nil {
		existing.Ask = source.ClusterObjects
	}
	for _, file := range p.opts.Apart {
		sets[file] = nil
	}
	for _, doc := range p.set.Held() {
		file := doc.Root.Pos().File
		if _, isApart := sets[file]; !isApart {
			file = ""
		}
		sets[file] = append(sets[file], doc)
	}
	// What all have in common is sought once.
	answers := map[string][]*document.Document{}
	common := func(mark string, kinds []validate.ID) []*document.Document {
		question := fmt.Sprint(mark, kinds)
		if docs, ok := answers[question]; ok {
			return docs
		}
		var docs []*document.Document
		for _, cluster := range existing.Clusters {
			for _, id := range kinds {
				listed, err := existing.Ask(ctx, cluster, id)
				docs, found = append(docs, listed...), append(found, unlisted(cluster, id, err)...)
			}
		}
		answers[question] = slices.Concat(docs, p.ofKinds(ctx, existing.Objects, mark, kinds), p.ofKinds(ctx, p.set.Holding(sets[""]), mark, kinds))
		return answers[question]
	}
	loader := admission.NewLoader(p.known, len(existing.Clusters) > 0 || !existing.Objects.IsEmpty())
	p.admission = map[string]*admission.Chain{}
	for file, own := range sets {
		if file == "" {
			own = nil
		}
		p.admission[file] = loader.Load(ctx, func(mark string, kinds ...validate.ID) []*document.Document {
			return slices.Concat(common(mark, kinds), p.ofKinds(ctx, objects.Of(own...), mark, kinds))
		})
	}
	return found.Sorted()
}

// ofKinds is an [admission.Source] for one set.
func (p *pass) ofKinds(ctx context.Context, set objects.Set, mark string, kinds []validate.ID) (docs []*document.Document) {
	objects.Each(ctx, set, mark, func(doc *document.Document) *document.Document {
		if slices.ContainsFunc(kinds, validate.ID{APIVersion: doc.APIVersion, Kind: doc.Kind}.SameKind) {
			return p.applied(doc).Document
		}
		return nil
	}, func(doc *document.Document) {
		if doc != nil {
			docs = append(docs, doc)
		}
	}, func(diag.List) {})
	return docs
}

func unlisted(cluster string, id validate.ID, err error) diag.List {
	switch pos := (diag.Position{File: cluster}); {
	case err == nil:
		return nil
	case apierrors.IsForbidden(err):
		return diag.List{{Severity: diag.Warning, Code: diag.NotEvaluated, Pos: pos, Message: "the credentials may not list each " + id.Kind + ", so admission is checked without them"}}
	default:
		return diag.List{{Pos: pos, Message: err.Error()}}
	}
}

// indexExisting makes the existing objects targets of links. A mistake in a manifest of admission would
// leave a policy out, so those are judged. One that a server has stored has a uid.
func indexExisting(ctx context.Context, p *pass) (found diag.List) {
	objects.Each(ctx, p.opts.Existing.Objects, "", func(written *document.Document) verdict {
		doc := p.applied(written)
		v := verdict{facts: p.facts(doc.Known)}
		if isMeant, isRead := admission.IsConfig(doc.Document); isMeant && doc.Root.Get("metadata", "uid") == nil {
			r := p.validator.Validate(ctx, doc.Document, nil)
			if r.NoSchema != nil && !isRead {
				r.Errors = append(r.Errors, *r.NoSchema)
			}
			// A cluster can have turned on a version that is not served by default.
			v.Findings = doc.Review(r.Errors).Filter(func(d diag.Diagnostic) bool { return !isRead || d.Code != diag.UnknownKind })
			v.Findings = v.Findings.Map(func(d *diag.Diagnostic) { d.Object = objects.Named(doc.Root) })
		}
		return v
	}, func(v verdict) {
		p.links.Add(v.facts)
		found = append(found, v.Findings...)
	}, func(unreadable diag.List) { found = append(found, unreadable...) })
	return found
}

// facts returns nil for what is no manifest, and for a definition, which is large and has no links.
func (p *pass) facts(doc *document.Document) *links.Facts {
	if doc.Kind == "" || strings.Contains(doc.Kind, source.DefinitionMark) {
		return nil
	}
	kind, _ := p.known.Kind(validate.ID{APIVersion: doc.APIVersion, Kind: doc.Kind}) // The verdict has the error.
	return links.Gather(doc.Root, kind, p.known.Augments(), p.realm(doc))
}
