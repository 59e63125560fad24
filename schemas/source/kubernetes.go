package source

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/internal/live"
)

// The prefixes of the sources that are Kubernetes itself.
const (
	BuiltinPrefix = "k8s:"
	ClusterPrefix = "cluster:"
)

// A layer ranks sources. A kind from a later layer never displaces one from an earlier.
type layer int

const (
	builtinLayer layer = iota - 2
	clusterLayer
	documentLayer
)

// schemasOnly adds an input that yields kinds without being a stream of documents.
func (r *resolver) schemasOnly(source string, load func(ctx context.Context, include filter) []*outcome) {
	r.inputs = append(r.inputs, Input{name: source, load: load, read: func(context.Context) ([]byte, error) {
		return nil, errors.New("this source holds schemas, not manifests; give it to --schema")
	}})
}

func failed(source string, err error) []*outcome {
	return []*outcome{{problems: diag.List{{Pos: diag.Position{File: source}, Message: err.Error()}}}}
}

func (r *resolver) builtin(_ context.Context, source string) {
	r.schemasOnly(source, func(_ context.Context, include filter) []*outcome {
		a, err := builtin.Open(strings.TrimPrefix(source, BuiltinPrefix))
		if err != nil {
			return failed(source, err)
		}
		o := &outcome{layer: builtinLayer}
		for _, id := range a.List() {
			if !o.wants(include, id.APIVersion[:max(strings.IndexByte(id.APIVersion, '/'), 0)], id.Kind) {
				o.excluded++
				continue
			}
			k, err := a.Kind(id.APIVersion, id.Kind)
			if err != nil {
				return failed(source, err)
			}
			placed := *k
			placed.Pos.File = source
			o.addVersions([]*schemas.Kind{&placed})
		}
		return []*outcome{o}
	})
}

func (r *resolver) cluster(_ context.Context, source string) {
	r.schemasOnly(source, func(ctx context.Context, include filter) []*outcome {
		served, err := live.Read(ctx, strings.TrimPrefix(source, ClusterPrefix))
		if err != nil {
			return failed(source, err)
		}
		o := &outcome{layer: clusterLayer, minor: served.Minor}
		for _, warning := range served.Warnings {
			o.warnings.Addf(diag.Position{File: source}, "", "%s", warning)
		}
		for _, reply := range append(served.CRDs, served.OpenAPI...) {
			docs, problems := document.Read(source+reply.Path, reply.Data)
			o.problems = append(o.problems, problems...)
			for _, doc := range docs {
				o.load(doc, loading{include: include, ctx: ctx})
			}
		}
		// A reply that describes no kind is not the user's business.
		o.plain, o.skipped = nil, nil
		if len(include) == 0 && !r.opts.packages {
			o.dropBuiltins()
		}
		return []*outcome{o}
	})
}

// dropBuiltins leaves the kinds that a cluster adds to Kubernetes.
func (o *outcome) dropBuiltins() {
	kept := o.definitions[:0]
	for _, def := range o.definitions {
		if !def.versions[0].IsBuiltin() {
			kept = append(kept, def)
		}
	}
	if o.definitions = kept; len(kept) == 0 {
		o.onlyBuiltins = true
	}
}

// ClusterObjects returns the objects of a kind, in any version, that the server of a cluster: source has.
func ClusterObjects(ctx context.Context, source string, id archive.ID) (docs []*document.Document, err error) {
	pages, err := live.List(ctx, strings.TrimPrefix(source, ClusterPrefix), id.APIVersion, id.Kind)
	unplaced := document.Computed{Name: source} // A line of a reply would mean nothing to a user.
	for _, page := range pages {
		read, problems := document.Read(source+page.Path, page.Data)
		for _, doc := range read {
			docs = append(docs, unplaced.Add(doc.Root, nil)...)
		}
		err = cmp.Or(err, problems.Err())
	}
	return docs, err
}
