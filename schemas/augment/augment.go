// Package augment says what the fields of a schema mean: which refer to other
// objects, which are labels or images, and how lists merge. With these marks,
// transformers and merges treat a custom resource like a built-in one.
//
// Start at [Set.Root], which gives a [Field]: a cursor over a schema and its
// marks. Marks come from five layers. For each sort of mark the first layer
// that speaks wins:
//
//  1. the user's augment files (file.go)
//  2. extensions in the schema (extensions.go)
//  3. the conventions of Config Connector and upjet (configconnector.go, upjet.go)
//  4. the augment files that ship, in shipped/
//  5. inference from shapes (infer.go)
//
// Rules of single values, which only generated types enforce, stand beside
// these layers (value.go).
//
// docs/reference/augments.md describes the scheme.
package augment

import (
	"fmt"
	"sync"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
)

// Kinds is where a [Set] finds kinds other than the one that it was asked about.
type Kinds interface {
	// List names the known kinds without decoding any.
	List() []archive.ID
	// Kind returns one of the kinds that List names.
	Kind(id archive.ID) (*schemas.Kind, error)
}

// A KindList is [Kinds] for kinds that are already loaded.
type KindList []*schemas.Kind

// List implements [Kinds].
func (l KindList) List() []archive.ID {
	ids := make([]archive.ID, len(l))
	for i, k := range l {
		ids[i] = archive.ID{APIVersion: k.APIVersion(), Kind: k.Name}
	}
	return ids
}

// Kind implements [Kinds].
func (l KindList) Kind(id archive.ID) (*schemas.Kind, error) {
	for _, k := range l {
		if k.Name == id.Kind && k.APIVersion() == id.APIVersion {
			return k, nil
		}
	}
	return nil, fmt.Errorf("no schema for %s (%s)", id.Kind, id.APIVersion)
}

// A Set is the user's augments together with those that ship. Goroutines can share it.
type Set struct {
	files []*File
	kinds Kinds
	known func() []archive.ID
	roots sync.Map // From a rootKey to a *Field.
}

// A rootKey is the same for the copies of a kind that a registry hands out.
type rootKey struct {
	group, version, name string
	schema               *schemas.Schema
}

// New returns the set of files and the shipped augments. Where two files give
// one field the same sort of mark, the earlier wins. Kinds may be nil. Nothing
// is parsed or listed until a method needs it.
func New(files []*File, kinds Kinds) *Set {
	if kinds == nil {
		kinds = KindList(nil)
	}
	return &Set{files: files, kinds: kinds, known: sync.OnceValue(kinds.List)}
}

// Root returns the cursor at the top of a kind, and nil for a nil kind.
func (s *Set) Root(kind *schemas.Kind) *Field {
	if kind == nil {
		return nil
	}
	key := rootKey{kind.Group, kind.Version, kind.Name, kind.Schema}
	if root, ok := s.roots.Load(key); ok {
		return root.(*Field) //nolint:errcheck // Nothing else is stored.
	}
	var cursors []cursor
	// A target that names its kind is more specific than one with a wildcard.
	for _, wild := range []bool{false, true} {
		for _, files := range [][]*File{s.files, shipped()} {
			for _, file := range files {
				for _, t := range file.targets {
					if t.isWild() == wild && t.matches(kind.Group, kind.Version, kind.Name) {
						cursors = append(cursors, cursor{node: t.root, shipped: file.shipped})
					}
				}
			}
		}
	}
	root := &Field{Schema: kind.Schema, set: s, kind: kind}
	root.mark(cursors)
	stored, _ := s.roots.LoadOrStore(key, root)
	return stored.(*Field) //nolint:errcheck // Nothing else is stored.
}

// Definition returns a cursor at the top of a shared definition. It has the
// marks that hold wherever the definition is used.
func (s *Set) Definition(def *schemas.Definition) *Field {
	root := &Field{Schema: &schemas.Schema{Ref: def}, set: s}
	root.mark(nil)
	return root
}
