package kustomize

import (
	"context"
	"reflect"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/objects"
)

// batchSize is how many objects are built together, if they can be split.
const batchSize = 100

// kustomize compares each object with all others at each step, so its time grows with the square of their number.
// Many kustomizations change each object by itself, and then only follow names. Objects of which
// neither has the other's name in it can be built apart.

// changesEachAlone reports whether a kustomization has only fields that do so.
func changesEachAlone(k types.Kustomization) bool {
	if slices.ContainsFunc(k.Patches, func(p types.Patch) bool { return p.Target == nil || p.Options != nil }) {
		return false
	}
	alone := types.Kustomization{
		TypeMeta: k.TypeMeta, MetaData: k.MetaData, Namespace: k.Namespace, NamePrefix: k.NamePrefix, NameSuffix: k.NameSuffix,
		Labels: k.Labels, CommonLabels: k.CommonLabels, CommonAnnotations: k.CommonAnnotations, Images: k.Images, Patches: k.Patches, //nolint:staticcheck // Users still write it.
	}
	return reflect.DeepEqual(k, alone)
}

// batches returns the indexes of some objects in groups. Two are in one if either has the other's name, as a whole value.
// A patch may give any object a name that it has.
func batches(given []*document.Node, patches []*document.Document) (groups [][]int) {
	leader := make([]int, len(given))
	var find func(i int) int
	find = func(i int) int {
		if leader[i] != i {
			leader[i] = find(leader[i])
		}
		return leader[i]
	}
	named := map[string]int{}
	for i, o := range given {
		leader[i], named[o.Get("metadata", "name").Text()] = i, i
	}
	delete(named, "")
	for _, patch := range patches {
		setsName := func(n *document.Node) bool {
			return n.Key() == "path" && slices.Contains([]string{"/metadata", "/metadata/name"}, n.Text()) || n.Key() == "from"
		}
		if patch.Root.Any(func(n *document.Node) bool {
			_, isName := named[n.Text()]
			return isName && n != patch.Root.Get("metadata", "name") || setsName(n)
		}) {
			return nil
		}
	}
	for i, o := range given {
		// Only a Namespace is named by this field, which no reference follows.
		o.With(nil, "metadata", "namespace").Any(func(n *document.Node) bool {
			if j, ok := named[n.Spelling()]; ok {
				leader[find(i)] = find(j)
			}
			return false
		})
	}
	members := make([][]int, len(given))
	for i := range given {
		members[find(i)] = append(members[find(i)], i)
	}
	for _, together := range members {
		if len(groups) == 0 || len(groups[len(groups)-1]) >= batchSize && len(together) > 0 {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], together...)
	}
	return groups
}

// runInBatches is [plan.run] for a layer whose resources are in groups. It returns nil if one fails, or does
// not give an object for each, or if two objects end up as one. Only a whole build says what should be.
func (p *plan) runInBatches(ctx context.Context, top *layer, kinds *customKinds, groups [][]int) []*document.Node {
	all := top.Resources
	defer func() {
		top.Resources = all
		_ = p.write(top) // It was written so before.
	}()
	manifests := make([]*document.Node, len(all))
	seen := map[objects.ID]bool{}
	for _, group := range groups {
		slices.Sort(group)
		top.Resources = nil
		for _, i := range group {
			top.Resources = append(top.Resources, all[i])
		}
		if ctx.Err() != nil || p.write(top) != nil {
			return nil
		}
		built, err := p.run(ctx, top, kinds)
		if err != nil || len(built) != len(group) {
			return nil
		}
		for j, i := range group {
			id := objects.IDOf(objects.Named(built[j]))
			if seen[id] {
				return nil
			}
			manifests[i], seen[id] = built[j], true
		}
	}
	return manifests
}
