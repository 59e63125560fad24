package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/registry"
)

// An object is an item, with the identity that it had when the function began.
type object struct {
	objects.ID
	*objectType
	item  *yaml.RNode
	node  *yaml.Node
	local bool
}

// An objectType is what the objects of one apiVersion and kind share.
type objectType struct {
	version string
	custom  bool
	// schema is nil if the kind has none, or none was asked for.
	schema *schemas.Kind
	// root is nil if no schema was asked for.
	root *augment.Field
}

// Which kinds a function needs the schemas of.
const (
	customKinds = false
	allKinds    = true
)

// readObjects opens the registry only if some item needs it.
func readObjects(ctx context.Context, env Env, list *krm.List, all bool) ([]*object, error) {
	var (
		known *registry.Registry
		types = map[registry.ID]*objectType{}
		read  = make([]*object, len(list.Items))
	)
	for i, item := range list.Items {
		n := item.YNode()
		named, local := yamllayout.Named(n), yamllayout.Annotation(n, bookkeeping.LocalConfig)
		id := registry.ID{APIVersion: named.APIVersion, Kind: named.Kind}
		o := &object{objects.IDOf(named), types[id], item, n, local != "" && local != "false"}
		if read[i] = o; o.objectType == nil {
			o.objectType = &objectType{version: strings.TrimPrefix(id.APIVersion, o.Group+"/"), custom: o.Group != "" && o.Group != "extensions" && !builtin.IsGroup(o.Group)}
			if types[id] = o.objectType; (all || o.custom) && o.Group != "kpt.dev" && o.Group != "fn.kpt.dev" {
				var err error
				if known == nil {
					if known, err = env.Registry(ctx, list.Items); err != nil {
						return nil, err
					}
					for _, problem := range known.CheckAugments() {
						list.Results = append(list.Results, diag.Result{Message: problem.Error(), Severity: diag.Warning})
					}
				}
				if err = o.describe(known, id); err != nil {
					return nil, err
				}
			}
		}
	}
	return read, ctx.Err()
}

// describe fills in the type of an object.
func (o *object) describe(known *registry.Registry, id registry.ID) (err error) {
	if o.schema, err = known.Kind(id); err != nil {
		return err
	}
	if o.schema == nil && !o.custom {
		// A version that is no longer served has the scope and most fields of its successor.
		for _, other := range known.List() {
			if group := schemas.Group(other.APIVersion); other.Kind == o.Kind && (group == o.Group || o.Group == "extensions" && builtin.IsGroup(group)) {
				if o.schema, err = known.Kind(other); err != nil {
					return err
				}
			}
		}
	}
	// Augments that name the kind hold even without its schema.
	free := &schemas.Kind{Group: o.Group, Version: o.version, Name: o.Kind, Schema: &schemas.Schema{Type: schemas.Object, PreserveUnknownFields: true}}
	o.root = known.Augments().Root(cmp.Or(o.schema, free))
	return nil
}

// namespaced goes by the object itself if its kind has no schema.
func (o *object) namespaced() bool {
	if o.schema != nil {
		return o.schema.Namespaced
	}
	return o.Namespace != ""
}

func (o *object) is(group, kind string) bool { return o.Kind == kind && o.Group == group }

func identityOf(n *yaml.Node) objects.ID { return objects.IDOf(yamllayout.Named(n)) }

// reportCollisions fails each object that has come to share its identity with another.
func reportCollisions(list *krm.List, all []*object) {
	seen := make(map[objects.ID]*object, len(all))
	for _, o := range slices.DeleteFunc(slices.Clone(all), func(o *object) bool { return o.local }) {
		id := identityOf(o.node)
		if first := seen[id]; first == nil {
			seen[id] = o
		} else if id.Name != "" && first.ID != o.ID {
			list.Results = append(list.Results, krm.ResultAt(o.item, diag.Error, "", "%s and %s would be duplicates", first, o))
		}
	}
}
