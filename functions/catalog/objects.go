package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"

	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/builtin"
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
		id := registry.ID{APIVersion: text(n, "apiVersion"), Kind: text(n, "kind")}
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
		meta := get(n, "metadata")
		local := text(meta, "annotations", "config.kubernetes.io/local-config")
		objects[i] = &object{t, item, n, text(meta, "name"), text(meta, "namespace"), local != "" && local != "false"}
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
			group, _ := resid.ParseGroupVersion(other.APIVersion)
			if other.Kind == t.kind && (group == t.group || t.group == "extensions" && builtin.IsGroup(group)) {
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
	return o.kind + " " + strings.TrimPrefix(o.namespace+"/"+o.name, "/")
}

// report adds a result about a field of o, or about o itself if path is empty.
func (o *object) report(list *krm.List, severity diag.Severity, path, format string, args ...any) {
	r := diag.Result{Message: fmt.Sprintf(format, args...), Severity: severity, Resource: new(krm.RefOf(o.item)), File: krm.FileOf(o.item)}
	if path != "" {
		r.Field = &diag.ResultField{Path: path}
	}
	list.Results = append(list.Results, r)
}

type identity struct{ group, kind, namespace, name string }

func identityOf(n *yaml.Node) identity {
	group, _ := resid.ParseGroupVersion(text(n, "apiVersion"))
	return identity{group, text(n, "kind"), text(n, "metadata", "namespace"), text(n, "metadata", "name")}
}

// reportCollisions fails each object that has come to share its identity with another.
func reportCollisions(list *krm.List, objects []*object) {
	seen := make(map[identity]*object, len(objects))
	for _, o := range slices.DeleteFunc(slices.Clone(objects), func(o *object) bool { return o.local }) {
		id := identityOf(o.node)
		if first := seen[id]; first == nil {
			seen[id] = o
		} else if id.name != "" && (first.name != o.name || first.namespace != o.namespace) {
			o.report(list, diag.Error, "", "%s and %s would be duplicates", first, o)
		}
	}
}
