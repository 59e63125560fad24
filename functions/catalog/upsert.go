package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog/internal/scalars"
	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/objects"
)

// targetPathKey names the file that upsert-resource looks in, and adds to.
const targetPathKey = "config.kubernetes.io/target-path"

// isFunctionKey reports whether an annotation says which function a config is for.
func isFunctionKey(key string) bool {
	return key == "config.kubernetes.io/function" || key == "config.k8s.io/function" || key == functionAnnotation
}

func upsertResource(ctx context.Context, list *krm.List) error {
	resources, err := readResources(list.Config)
	if err != nil {
		return err
	}
	places := map[objects.ID][]int{}
	for i, item := range list.Items {
		if n := item.YNode(); len(notesOf(n, isFunctionKey)) == 0 {
			places[identityOf(n)] = append(places[identityOf(n)], i)
		}
	}
	dir := yamllayout.Annotation(list.Config.YNode(), bookkeeping.Package)
	for _, r := range resources {
		id, target, found := identityOf(r), yamllayout.Annotation(r, targetPathKey), false
		for _, i := range places[id] {
			if old := list.Items[i]; target == "" || isInFile(old, dir, target) {
				list.Items[i], found = placed(r, notesOf(old.YNode(), krm.Tracks)), true
			}
		}
		if !found {
			var notes yaml.Node
			if target != "" {
				yamllayout.Put(&notes, target, bookkeeping.LegacyPath)
				yamllayout.Put(&notes, target, bookkeeping.Path)
			}
			places[id], list.Items = append(places[id], len(list.Items)), append(list.Items, placed(r, notes.Content))
		}
	}
	return ctx.Err()
}

// readResources returns the config itself, or the items of a List.
func readResources(n *yaml.RNode) ([]*yaml.Node, error) {
	if n.IsNilOrEmpty() {
		return nil, errors.New("a functionConfig is needed: the resource to upsert, or a List of them")
	}
	c := &config{Node: scalars.Value(n)}
	values := []*document.Node{c.Node}
	if n.GetKind() == "List" {
		read[[]*document.Node](c, c.Get("items"))
		values = c.Get("items").Items()
	}
	var resources []*yaml.Node
	for _, v := range values {
		if v.Get("apiVersion").Spelling() == "" || v.Get("kind").Spelling() == "" || v.Get("metadata", "name").Spelling() == "" {
			c.problems = append(c.problems, v.Problem(diag.Required, "needs apiVersion, kind and metadata.name"))
			continue
		}
		read[map[string]*document.Node](c, v.Get("metadata", "annotations"))
		resources = append(resources, yamllayout.Follow(n.YNode(), v.Route()))
	}
	if err := c.problems.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", yamllayout.Named(n.YNode()), err)
	}
	return resources, nil
}

// isInFile takes name to start at the package in dir, which may be above the item's own.
func isInFile(item *yaml.RNode, dir, name string) bool {
	own := cmp.Or(yamllayout.Annotation(item.YNode(), bookkeeping.Package), dir)
	file := krm.FileOf(item)
	return file != nil && filepath.Join(own, file.Path) == filepath.Join(cmp.Or(dir, own), name)
}

// notesOf returns the keys and values of some of a resource's annotations.
func notesOf(n *yaml.Node, wanted func(key string) bool) (fields []*yaml.Node) {
	if notes := yamllayout.Get(n, "metadata", "annotations"); notes != nil && notes.Kind == yaml.MappingNode {
		for field := range slices.Chunk(notes.Content, 2) {
			if wanted(field[0].Value) {
				fields = append(fields, field...)
			}
		}
	}
	return fields
}

// placed returns a copy of a resource of the config, with the annotations that give it another place.
func placed(resource *yaml.Node, place []*yaml.Node) *yaml.RNode {
	n := yaml.CopyYNode(resource)
	fields := append(notesOf(n, func(key string) bool { return !krm.Tracks(key) && !isFunctionKey(key) && key != targetPathKey }), place...)
	notes := yamllayout.Ensure(n, "metadata", "annotations")
	notes.Kind, notes.Tag, notes.Value, notes.Content = yaml.MappingNode, yaml.NodeTagMap, "", fields
	yamllayout.Prune(n, "metadata", "annotations")
	return yaml.NewRNode(n)
}
