// Package registry is the one place to ask about a kind: its schema, and what its
// fields mean.
//
// It has six layers: the built-in kinds of one Kubernetes version (version.go), a cluster,
// the user's documents, the definitions among the objects at hand, generated packages,
// and Crossplane's own kinds. A later layer adds kinds, and fields and extensions of
// built-in kinds (overlay.go). It never displaces what an earlier one says.
package registry

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/source"
)

// An ID names a kind as a manifest does.
type ID = archive.ID

// Options say what a registry holds.
type Options struct {
	// Sources are written as on the command line.
	Sources []string
	// Minor is the version of Kubernetes that the user names, as a k8s: source does too, and
	// ProjectMinor the one that is on record. Either may be empty, or have a patch. See [Options.Version].
	Minor, ProjectMinor string
	// Stdin is read for the source "-".
	Stdin io.Reader
	// Overlay stands in for local files.
	Overlay document.Overlay
	// Programs run the sources that are programs.
	Programs source.Runners
	// Descriptions keeps those of built-in kinds, which are then slower to load.
	Descriptions bool
	// Renew, if set, returns what stands in for the packages that are behind their sources, and warnings.
	Renew func(context.Context) ([]source.Renewal, diag.List)
}

// A Registry finds kinds by name, and decodes each when it is first asked for.
// Goroutines can share one once nothing more is added.
type Registry struct {
	opts     Options
	catalog  *source.Catalog
	version  builtin.Version
	augments func() *augment.Set

	mu       sync.Mutex
	overlaid map[ID]*schemas.Kind
	overlay  overlay
}

// Open reads the sources. Unless ctx ends first, an error is a [diag.List].
func Open(ctx context.Context, opts Options) (r *Registry, warnings diag.List, err error) {
	// These only name a version.
	sources := slices.DeleteFunc(slices.Clone(opts.Sources), func(s string) bool { return strings.HasPrefix(s, source.BuiltinPrefix) })
	var renewals []source.Renewal
	if opts.Renew != nil {
		renewals, warnings = opts.Renew(ctx)
	}
	catalog, more, err := source.Open(ctx, sources, source.Options{Stdin: opts.Stdin, Overlay: opts.Overlay, Programs: opts.Programs, Renewals: renewals})
	if err != nil {
		return nil, nil, err
	}
	r = &Registry{opts: opts, catalog: catalog, overlaid: map[ID]*schemas.Kind{}}
	r.augments = sync.OnceValue(func() *augment.Set { return augment.New(catalog.Augments, r) })
	old, err := r.chooseVersion()
	if err != nil {
		return nil, nil, diag.List{{Message: err.Error()}}
	}
	return r, slices.Concat(warnings, more, old), nil
}

func (r *Registry) builtins() (*archive.Archive, error) {
	if r.opts.Descriptions {
		return builtin.Open(r.Minor())
	}
	return builtin.OpenBare(r.Minor())
}

// With returns a registry that has more augments, and to which kinds can be added
// without changing r. It reads no source again.
func (r *Registry) With(augments []*augment.File) *Registry {
	out := &Registry{opts: r.opts, catalog: r.catalog.Clone(), version: r.version, overlaid: map[ID]*schemas.Kind{}}
	out.catalog.Augments = append(out.catalog.Augments, augments...)
	out.augments = sync.OnceValue(func() *augment.Set { return augment.New(out.catalog.Augments, out) })
	return out
}

// Add adds the kinds that the objects at hand define, and warns of each that the
// registry already holds in another form.
func (r *Registry) Add(kinds []*schemas.Kind) diag.List { return r.catalog.Add(kinds) }

// Digest is [source.Catalog.Digest].
func (r *Registry) Digest(group, kind string) ([]byte, bool) { return r.catalog.Digest(group, kind) }

// AddLazily is [source.Catalog.AddLazily].
func (r *Registry) AddLazily(ids []ID, load func() []*schemas.Kind) bool {
	return r.catalog.AddLazily(ids, load)
}

// AddArchive adds the kinds of a generated package. Name is its place in
// messages. The error is a [diag.List].
func (r *Registry) AddArchive(name string, data []byte) error {
	return r.catalog.AddArchive(name, data)
}

// Kind returns a kind, or nil if no layer has it.
func (r *Registry) Kind(id ID) (*schemas.Kind, error) {
	if builtin.MayServe(id.APIVersion) {
		if k, err := r.builtin(id); k != nil || err != nil {
			return k, err
		}
	}
	k, err := r.catalog.Kind(id)
	if k == nil && err == nil {
		return r.crossplane(id)
	}
	// A package of another Kubernetes version does not make this one serve a kind.
	if k != nil && k.IsBuiltin() && len(r.catalog.Builtin(id)) == 0 && r.Advice(id) != "" {
		return nil, nil
	}
	return k, err
}

func (r *Registry) builtin(id ID) (*schemas.Kind, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if k := r.overlaid[id]; k != nil {
		return k, nil
	}
	a, err := r.builtins()
	if err != nil || !a.Has(id) {
		return nil, err
	}
	base, err := a.Kind(id.APIVersion, id.Kind)
	if err != nil {
		return nil, err
	}
	k := *base
	k.Pos.File = source.BuiltinPrefix + r.Minor()
	for _, later := range r.catalog.Builtin(id) {
		k.Schema = r.overlay.schema(k.Schema, later.Schema)
	}
	r.overlaid[id] = &k
	return &k, nil
}

// List returns every kind, sorted by apiVersion and kind. It decodes none.
func (r *Registry) List() []ID {
	ids := r.catalog.List()
	ids = append(ids, crossplaneKinds(ids)...)
	if a, err := r.builtins(); err == nil {
		ids = append(ids, a.List()...)
	}
	slices.SortFunc(ids, func(a, b ID) int {
		return cmp.Or(cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Kind, b.Kind))
	})
	return slices.Compact(ids)
}

// Advice says what to write in place of a kind that this version of Kubernetes
// does not serve. It returns "" for a kind that was never built in, or that the cluster may serve.
func (r *Registry) Advice(id ID) string {
	if !builtin.IsGroup(schemas.Group(id.APIVersion)) {
		return ""
	}
	return builtin.Advice(r.version, id)
}

// Preferring returns a registry in which some kinds take the place of any that r has of their names.
func (r *Registry) Preferring(kinds []*schemas.Kind) *Registry {
	out := r.With(nil)
	out.catalog.Replace(kinds)
	return out
}
