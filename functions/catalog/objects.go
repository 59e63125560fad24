package catalog

import (
	"cmp"
	"context"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/resid"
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
	*objectType
	item            *yaml.RNode
	node            *yaml.Node
	name, namespace string
	local           bool
}

// An objectType is what the objects of one apiVersion and kind share.
type objectType struct {
	group, version, kind string
	custom               bool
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
		known   *registry.Registry
		types   = map[registry.ID]*objectType{}
		objects = make([]*object, len(list.Items))
	)
	for i, item := range list.Items {
		n := item.YNode()
		id := registry.ID{APIVersion: yamllayout.Text(n, "apiVersion"), Kind: yamllayout.Text(n, "kind")}
		t := types[id]
		if t == nil {
			t = &objectType{kind: id.Kind}
			t.group, t.version = resid.ParseGroupVersion(id.APIVersion)
			t.custom = t.group != "" && t.group != "extensions" && !builtin.IsGroup(t.group)
			types[id] = t
			if (all || t.custom) && t.group != "kpt.dev" && t.group != "fn.kpt.dev" {
				var err error
				if known == nil {
					if known, err = env.Registry(ctx, list.Items); err != nil {
						return nil, err
					}
					for _, problem := range known.CheckAugments() {
						list.Results = append(list.Results, diag.Result{Message: problem.Error(), Severity: diag.Warning})
					}
				}
				if err = t.describe(known, id); err != nil {
					return nil, err
				}
			}
		}
		meta := yamllayout.Get(n, "metadata")
		local := yamllayout.Text(meta, "annotations", bookkeeping.LocalConfig)
		objects[i] = &object{t, item, n, yamllayout.Text(meta, "name"), yamllayout.Text(meta, "namespace"), local != "" && local != "false"}
	}
	return objects, ctx.Err()
}

func (t *objectType) describe(known *registry.Registry, id registry.ID) (err error) {
	if t.schema, err = known.Kind(id); err != nil {
		return err
	}
	if t.schema == nil && !t.custom {
		// A version that is no longer served has the scope and most fields of its successor.
		for _, other := range known.List() {
			if group := objects.Group(other.APIVersion); other.Kind == t.kind && (group == t.group || t.group == "extensions" && builtin.IsGroup(group)) {
				if t.schema, err = known.Kind(other); err != nil {
					return err
				}
			}
		}
	}
	// Augments that name the kind hold even without its schema.
	free := &schemas.Kind{Group: t.group, Version: t.version, Name: t.kind, Schema: &schemas.Schema{Type: schemas.Object, PreserveUnknownFields: true}}
	t.root = known.Augments().Root(cmp.Or(t.schema, free))
	return nil
}

// namespaced goes by the object itself if its kind has no schema.
func (o *object) namespaced() bool {
	if o.schema != nil {
		return o.schema.Namespaced
	}
	return o.namespace != ""
}

func (o *object) is(group, kind string) bool { return o.kind == kind && o.group == group }

func (o *object) String() string {
	return objects.ID{Kind: o.kind, Namespace: o.namespace, Name: o.name}.String()
}

func identityOf(n *yaml.Node) objects.ID { return objects.IDOf(yamllayout.Named(n)) }

// reportCollisions fails each object that has come to share its identity with another.
func reportCollisions(list *krm.List, all []*object) {
	seen := make(map[objects.ID]*object, len(all))
	for _, o := range slices.DeleteFunc(slices.Clone(all), func(o *object) bool { return o.local }) {
		id := identityOf(o.node)
		if first := seen[id]; first == nil {
			seen[id] = o
		} else if id.Name != "" && (first.name != o.name || first.namespace != o.namespace) {
			list.Results = append(list.Results, krm.ResultAt(o.item, diag.Error, "", "%s and %s would be duplicates", first, o))
		}
	}
}
