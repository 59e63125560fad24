package kustomize

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/crd"
	"github.com/weft/weft/schemas/export"
	"github.com/weft/weft/schemas/registry"
)

// customKinds are the kinds of a build that are not built in and have a schema.
type customKinds struct {
	kinds []*schemas.Kind
	roots map[registry.ID]*augment.Field
	marks *augment.Set
	// openAPI gives kyaml their scopes and merge keys. It is nil if there are none.
	openAPI []byte
}

// customKinds takes each kind from the registry, or else from a CRD of the build.
func (p *plan) customKinds(ctx context.Context) (*customKinds, error) {
	c := &customKinds{roots: map[registry.ID]*augment.Field{}}
	var ids []registry.ID
	var given []map[string]any // Their resources and patches.
	for _, doc := range p.documents {
		group := schemas.Group(doc.APIVersion)
		object, ok := doc.Value().(map[string]any)
		if !ok || group == "" || builtin.IsGroup(group) {
			continue
		}
		given = append(given, object)
		if id := (registry.ID{APIVersion: doc.APIVersion, Kind: doc.Kind}); !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return c, nil
	}
	reg, _, err := p.opts.Registry(ctx) // Its warnings are for the check to give.
	if err != nil {
		return nil, err
	}
	c.marks = reg.Augments()
	for _, id := range ids {
		kind, err := reg.Kind(id)
		if err != nil {
			return nil, err
		}
		if kind == nil {
			kind = p.defined(id)
		}
		if kind != nil {
			c.kinds, c.roots[id] = append(c.kinds, kind), c.marks.Root(kind)
		}
	}
	if len(c.kinds) > 0 {
		c.openAPI, err = export.OpenAPI(c.kinds, c.marks, export.Options{Prefix: "weft.", Objects: given})
	}
	return c, err
}

// defined returns a kind as a CRD of the build has it, or nil.
func (p *plan) defined(id registry.ID) *schemas.Kind {
	var fault error
	for _, doc := range p.documents {
		if !crd.Is(doc) {
			continue
		}
		asked := false
		kinds, _, err := crd.Load(doc, func(group, kind string) bool {
			asked = group == schemas.Group(id.APIVersion) && kind == id.Kind
			return asked
		})
		if err != nil && asked { // It may be only a patch of the CRD.
			fault = err
		}
		for _, kind := range kinds {
			if kind.APIVersion() == id.APIVersion {
				return kind
			}
		}
	}
	if fault != nil {
		p.call.Tell(diag.Warning, fmt.Sprintf("kustomize.build treats %s as a kind without a schema: %v", id.Kind, fault))
	}
	return nil
}
