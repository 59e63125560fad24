// Package merge merges three versions of a kpt package in memory: the origin,
// what upstream made of it, and what was made of it locally.
//
// [Package] works from the outside in. It settles whole subpackages (tree.go),
// pairs the resources of the three trees (pair.go), merges each triple as the
// registry's marks direct (value.go, list.go), and puts the results into files
// (resources.go). A list's items are matched (items.go, steps.go) and ordered
// (order.go). Strings and all other files merge by lines (text.go, lines.go).
// What only looks the same never takes over an edit. Inputs never
// change, and text is printed anew only where no side's own text will do
// (print.go), with its blank lines and anchors.
//
// The rest tells people's edits from a pipeline's output. [Rendered] does so in
// an update, [Unrender] takes edits back to an unrendered package, and [Compare]
// shows what has become of each edit.
package merge

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/schemas/registry"
)

// Files is a package tree.
type Files = kptfile.Files

// A Side decides conflicts.
type Side string

// The sides. With None, the result holds the local value of each conflict.
const (
	None     Side = ""
	Upstream Side = "upstream"
	Local    Side = "local"
)

// Options adjust a merge.
type Options struct {
	// OnConflict decides the conflicts for which Choose is nil or returns None.
	OnConflict Side
	// Choose sees values that are not yet concealed.
	Choose func(Conflict) Side
	// Registry is as [catalog.Registries] returns it. It is called at most once,
	// and only if both sides changed a resource. Nil means no further sources.
	Registry func(ctx context.Context, items []*yaml.RNode) (*registry.Registry, error)
}

// Decide returns the side that wins a conflict.
func (o Options) Decide(c Conflict) Side {
	if o.Choose == nil {
		return o.OnConflict
	}
	return cmp.Or(o.Choose(c), o.OnConflict)
}

var defaultRegistries = catalog.Registries(registry.Options{})

// A merger is the state of one call of [Package].
type merger struct {
	opts Options
	// undoing means that a pipeline's output is what tells the upstream from the origin.
	undoing bool
	// carrying is set if that output is to be taken out.
	carrying *carrying
	// disputes, if not nil, gets all conflicts. Those in written go to followed, by file, and are not reported.
	disputes, written       map[dispute]bool
	followed                map[string][]Conflict
	origin, upstream, local *tree
	registry                func() (*registry.Registry, error)
	hasher
	out       Files
	conflicts []Conflict
}

// Package merges one package tree. The root Kptfile's name, upstream and lock
// stay local, and so does a subpackage with an upstream of its own that both
// sides have. Conflicts are returned in file order, whether or not they were decided.
func Package(ctx context.Context, origin, upstream, local Files, opts Options) (merged Files, conflicts []Conflict, err error) {
	return newMerger(opts).merge(ctx, origin, upstream, local)
}

func newMerger(opts Options) *merger {
	if opts.Registry == nil {
		opts.Registry = defaultRegistries
	}
	return &merger{opts: opts, hasher: newHasher(), out: Files{}, followed: map[string][]Conflict{}}
}

func (m *merger) merge(ctx context.Context, origin, upstream, local Files) (Files, []Conflict, error) {
	if err := m.read(origin, upstream, local); err != nil {
		return nil, nil, err
	}
	// The first definition of a kind counts, and upstream's is the newest.
	definitions := slices.Concat(m.upstream.definitions(), m.local.definitions(), m.origin.definitions())
	m.registry = sync.OnceValues(func() (*registry.Registry, error) { return m.opts.Registry(ctx, m.distinct(definitions)) })
	if err := m.subpackages(); err != nil {
		return nil, nil, err
	}
	names := m.otherFiles()
	if err := m.resources(ctx, names); err != nil {
		return nil, nil, err
	}
	for _, name := range m.out.Names() {
		for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
			if m.out[dir] != nil {
				return nil, nil, fmt.Errorf("%s is a file on one side and a folder on the other; rename the local one", dir)
			}
		}
	}
	slices.SortStableFunc(m.conflicts, func(a, b Conflict) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	Conceal(m.conflicts, origin, upstream, local)
	return m.out, m.conflicts, nil
}

// pick merges values that have no parts. It is not ok if both sides changed differently.
func pick[T comparable](o, u, l T) (v T, ok bool) {
	if l == o {
		return u, true
	}
	return l, u == o || u == l
}

// decide records a conflict and returns the value that wins it.
func decide[T any](m *merger, c Conflict, u, l T) T {
	if m.isWritten(c, l) {
		return u
	}
	c.Taken = m.opts.Decide(c)
	m.conflicts = append(m.conflicts, c)
	if c.Taken == Upstream {
		return u
	}
	return l
}
