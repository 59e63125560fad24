package source

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/augment"
)

// A Catalog finds kinds by name. What is added later displaces only a package's
// copy of a definition. The zero value is empty. Goroutines can share one once it is filled.
type Catalog struct {
	// Augments are the augment files among the sources.
	Augments []*augment.File
	// ClusterMinor is the version of the first cluster among the sources, if any.
	ClusterMinor string

	kinds map[archive.ID]func() (*schemas.Kind, error)
	// builtins holds every description of a built-in kind that a document or a cluster gave.
	builtins map[archive.ID][]*schemas.Kind
	// whole holds the kinds of which a definition has listed every version.
	whole map[groupKind]bool
	// packaged holds the versions that packages gave, by kind.
	packaged map[groupKind][]archive.ID
	// archives has the package that each of those is from, unless that was renewed.
	archives map[archive.ID]*packaged
	// renewals are keyed by the real path of their archives.
	renewals map[string]Renewal
	// indexed give way to all others, and are not listed.
	indexed *indexed
}

// A Renewal is what the sources of a generated package define now. It takes the
// place of the package's archive, by whichever way that reaches a [Catalog].
type Renewal struct {
	// Archive is the path of the package's archive, which need not exist.
	Archive string
	Kinds   []*schemas.Kind
	// Partial means that some sources were not read, so the archive's other kinds stay.
	Partial bool
	// Err, if the sources cannot be read, is the answer for each kind of the archive.
	Err error
}

// Open reads sources as [Load] does, and also takes generated packages: a
// schema archive, or a folder with one at any depth. Their kinds are decoded on
// demand, and give way to those of documents. No sources make an empty catalog.
// The options Inputs and Include do not apply.
func Open(ctx context.Context, sources []string, opts Options) (c *Catalog, warnings diag.List, err error) {
	opts.packages, opts.fetched = true, new(fetched)
	inputs, problems := resolve(ctx, sources, opts)
	byName, inputs := takeIndexed(inputs)
	outcomes, err := readAll(ctx, inputs, nil, opts)
	if err != nil {
		return nil, nil, err
	}
	m := merge(outcomes)
	problems = append(problems, m.problems...)
	loaded := opts.fetched.addTo(m.result())
	c = &Catalog{Augments: m.augments, ClusterMinor: m.minor, builtins: map[archive.ID][]*schemas.Kind{}, whole: map[groupKind]bool{}, renewals: map[string]Renewal{}, indexed: byName}
	for name := range m.whole {
		c.whole[name] = true
	}
	for _, r := range opts.Renewals {
		c.renewals[realPath(r.Archive)] = r
	}
	for _, k := range slices.Concat(loaded.Kinds, m.additions) {
		if id := (archive.ID{APIVersion: k.APIVersion(), Kind: k.Name}); k.IsBuiltin() {
			c.builtins[id] = append(c.builtins[id], k)
		}
	}
	warnings = slices.Concat(loaded.Warnings, loaded.Limits, c.Add(loaded.Kinds))
	for _, o := range outcomes {
		if o.archive != nil {
			c.addArchive(o.archive)
		}
	}
	for _, r := range opts.Renewals {
		c.renew(r)
	}
	if len(problems) == 0 && len(sources) > 0 && len(c.kinds)+len(c.Augments)+len(c.renewals)+len(byName.files) == 0 {
		for range m.plain {
			m.skipped = append(m.skipped, "schema that describes no kind")
		}
		problems = m.missing(sources, len(inputs), nil)
	}
	if err := problems.Err(); err != nil {
		return nil, nil, err
	}
	return c, warnings, nil
}

// Add adds kinds, and warns of each that the catalog already holds in a form
// that would judge objects differently. They take the place of all versions that
// packages have of them, since a package may be older than the definition at hand.
func (c *Catalog) Add(kinds []*schemas.Kind) (warnings diag.List) {
	for _, k := range kinds {
		id := archive.ID{APIVersion: k.APIVersion(), Kind: k.Name}
		if from := c.archives[id]; from != nil && slices.Contains(c.packaged[nameOf(id)], id) && from.Describes(k) {
			continue
		}
		if held, err := c.Kind(id); c.kinds[id] != nil && held != nil && err == nil && !sameRules(held, k) {
			which := "that"
			if slices.Contains(c.packaged[nameOf(id)], id) {
				which = "this"
			}
			warnings.Addf(k.Pos, "", "%s is defined differently at %s, and objects are checked against %s definition", k, held.Pos, which)
		}
	}
	for _, k := range kinds {
		c.displace(archive.ID{APIVersion: k.APIVersion(), Kind: k.Name}, func() (*schemas.Kind, error) { return k, nil })
	}
	return warnings
}

// Clone returns a catalog to which more can be added without changing c.
func (c *Catalog) Clone() *Catalog {
	clone := *c
	clone.Augments, clone.kinds, clone.builtins = slices.Clone(c.Augments), maps.Clone(c.kinds), maps.Clone(c.builtins)
	clone.packaged, clone.archives = maps.Clone(c.packaged), maps.Clone(c.archives)
	return &clone
}

// AddArchive adds the kinds of a schema archive. Name is its place in messages.
// The error is a [diag.List].
func (c *Catalog) AddArchive(name string, data []byte) error {
	o := loadArchive(name, data)
	if o.archive != nil {
		c.addArchive(o.archive)
	}
	return o.problems.Err()
}

// Kind returns a kind, or nil if the catalog does not hold it.
func (c *Catalog) Kind(id archive.ID) (*schemas.Kind, error) {
	if load, ok := c.kinds[id]; ok {
		return load()
	}
	if c.whole[nameOf(id)] {
		return nil, nil
	}
	return c.indexed.kind(id)
}

// Builtin returns what documents and clusters say of a built-in kind, earliest first.
func (c *Catalog) Builtin(id archive.ID) []*schemas.Kind { return c.builtins[id] }

// List returns the catalog's kinds, sorted by apiVersion and kind. It decodes none.
func (c *Catalog) List() []archive.ID {
	return slices.SortedFunc(maps.Keys(c.kinds), func(a, b archive.ID) int {
		return cmp.Or(cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Kind, b.Kind))
	})
}

func (c *Catalog) add(id archive.ID, load func() (*schemas.Kind, error)) {
	if c.kinds == nil {
		c.kinds = make(map[archive.ID]func() (*schemas.Kind, error))
	}
	if c.kinds[id] == nil {
		c.kinds[id] = load
	}
}

// addPackaged brings back no version that a kind's definition has dropped.
func (c *Catalog) addPackaged(id archive.ID, load func() (*schemas.Kind, error)) {
	name := nameOf(id)
	if c.whole[name] || c.kinds[id] != nil {
		return
	}
	if c.packaged == nil {
		c.packaged = map[groupKind][]archive.ID{}
	}
	c.packaged[name] = append(slices.Clip(c.packaged[name]), id)
	c.add(id, load)
}

func nameOf(id archive.ID) groupKind {
	return groupKind{schema.FromAPIVersionAndKind(id.APIVersion, id.Kind).Group, id.Kind}
}

// A packaged is a schema archive and the place that it came from.
type packaged struct {
	*archive.Archive
	pos diag.Position
}

// isArchive also goes by the name, so that a damaged archive is reported as one.
func isArchive(name string, data []byte) bool {
	return filepath.Base(name) == archive.FileName || bytes.HasPrefix(data, []byte("PK\x03\x04"))
}

func loadArchive(name string, data []byte) *outcome {
	pos := diag.Position{File: name}
	a, err := archive.Open(data)
	if err != nil {
		return &outcome{problems: diag.List{{Pos: pos, Message: err.Error()}}}
	}
	return &outcome{archive: &packaged{Archive: a, pos: pos}}
}

// renew adds a renewal's kinds, and returns their names.
func (c *Catalog) renew(r Renewal) map[groupKind]bool {
	names := map[groupKind]bool{}
	for _, k := range r.Kinds {
		names[groupKind{k.Group, k.Name}] = true
		c.addPackaged(archive.ID{APIVersion: k.APIVersion(), Kind: k.Name}, func() (*schemas.Kind, error) { return k, nil })
	}
	return names
}

func (c *Catalog) addArchive(p *packaged) {
	r, isRenewed := c.renewals[realPath(p.pos.File)]
	renewed := c.renew(r)
	if isRenewed && !r.Partial && r.Err == nil {
		return
	}
	for _, id := range p.List() {
		if renewed[nameOf(id)] {
			continue
		}
		if c.kinds[id] == nil && r.Err == nil {
			if c.archives == nil {
				c.archives = map[archive.ID]*packaged{}
			}
			c.archives[id] = p
		}
		c.addPackaged(id, func() (*schemas.Kind, error) {
			if r.Err != nil {
				return nil, r.Err
			}
			k, err := p.Kind(id.APIVersion, id.Kind)
			if err != nil {
				return nil, diag.Diagnostic{Pos: p.pos, Message: err.Error()}
			}
			placed := *k
			placed.Pos = p.pos
			return &placed, nil
		})
	}
}

// sameRules compares kinds as an archive holds them, without descriptions.
func sameRules(a, b *schemas.Kind) bool {
	x, errX := archive.Encode([]*schemas.Kind{a}, archive.Options{Uncompressed: true})
	y, errY := archive.Encode([]*schemas.Kind{b}, archive.Options{Uncompressed: true})
	return errX == nil && errY == nil && bytes.Equal(x, y)
}

// Replace is [Catalog.Add] for kinds that win over all that the catalog holds.
func (c *Catalog) Replace(kinds []*schemas.Kind) {
	for _, k := range kinds {
		delete(c.kinds, archive.ID{APIVersion: k.APIVersion(), Kind: k.Name})
	}
	_ = c.Add(kinds) // Only two of these can differ now, and the first wins.
}

// Digest changes with what the catalog holds of a kind. It is not ok if that comes from anything but packages.
func (c *Catalog) Digest(group, kind string) (digest []byte, ok bool) {
	name, hash := groupKind{group, kind}, sha256.New()
	for id := range c.kinds {
		if id.Kind == kind && nameOf(id) == name && (c.archives[id] == nil || !slices.Contains(c.packaged[name], id)) {
			return nil, false
		}
	}
	for _, id := range c.packaged[name] {
		hash.Write(c.archives[id].Text(id))
	}
	return hash.Sum(nil), true
}

// AddLazily is [Catalog.Add] for the versions of one kind that are known to get no warning. They are
// loaded when the first is asked for. It adds nothing, and reports false, if a document has defined one.
func (c *Catalog) AddLazily(ids []archive.ID, load func() []*schemas.Kind) bool {
	if slices.ContainsFunc(ids, func(id archive.ID) bool { return c.kinds[id] != nil && !slices.Contains(c.packaged[nameOf(id)], id) }) {
		return false
	}
	load = sync.OnceValue(load)
	for i, id := range ids {
		c.displace(id, func() (*schemas.Kind, error) { return load()[i], nil })
	}
	return true
}

// displace adds a kind in the place of all versions that packages have of it.
func (c *Catalog) displace(id archive.ID, load func() (*schemas.Kind, error)) {
	for _, old := range c.packaged[nameOf(id)] {
		delete(c.kinds, old)
	}
	delete(c.packaged, nameOf(id))
	c.add(id, load)
}
