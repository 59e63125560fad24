package check

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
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
}

// loadAdmission finds what the cluster would do to requests, once it has the set too.
func loadAdmission(ctx context.Context, p *pass) (found diag.List) {
	existing := p.opts.Existing
	p.admission = admission.Load(ctx, p.known, func(mark string, kinds ...validate.ID) (docs []*document.Document) {
		for _, cluster := range existing.Clusters {
			for _, id := range kinds {
				listed, err := source.ClusterObjects(ctx, cluster, id)
				docs, found = append(docs, listed...), append(found, unlisted(cluster, id, err)...)
			}
		}
		for _, set := range []objects.Set{existing.Objects, p.set} {
			objects.Each(ctx, set, mark, func(doc *document.Document) *document.Document {
				isWanted := func(id validate.ID) bool {
					return id.Kind == doc.Kind && schemas.Group(id.APIVersion) == schemas.Group(doc.APIVersion)
				}
				if !slices.ContainsFunc(kinds, isWanted) {
					return nil
				}
				return p.applied(doc).Document
			}, func(doc *document.Document) {
				if doc != nil {
					docs = append(docs, doc)
				}
			}, func(diag.List) {})
		}
		return docs
	}, len(existing.Clusters) > 0 || !existing.Objects.IsEmpty())
	return found
}

func unlisted(cluster string, id validate.ID, err error) diag.List {
	switch pos := (diag.Position{File: cluster}); {
	case err == nil:
		return nil
	case apierrors.IsForbidden(err):
		return diag.List{{Severity: diag.Warning, Code: diag.NotEvaluated, Pos: pos, Message: "the credentials may not list each " + id.Kind + ", so admission is judged without them"}}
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
		if admission.IsConfig(doc.Document) && doc.Root.Get("metadata", "uid") == nil {
			v.Findings = doc.Review(p.validator.Validate(ctx, doc.Document, nil).Errors).Filter(func(d diag.Diagnostic) bool { return d.Code != diag.UnknownKind })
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
	return links.Gather(doc.Root, kind, p.known.Augments())
}
