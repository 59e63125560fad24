package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/krm"
)

// targetPathKey names the file that upsert-resource looks in, and adds to.
const targetPathKey = "config.kubernetes.io/target-path"

// isFunctionKey reports whether an annotation says which function a config is for.
func isFunctionKey(key string) bool {
	return key == "config.kubernetes.io/function" || key == "config.k8s.io/function" || key == functionAnnotation
}

func upsertResource(Env, string) krm.Function {
	return function(func(ctx context.Context, list *krm.List) error {
		resources, err := readResources(list.Config)
		if err != nil {
			return err
		}
		places := map[identity][]int{}
		for i, item := range list.Items {
			if n := item.YNode(); len(notesOf(n, isFunctionKey)) == 0 {
				places[identityOf(n)] = append(places[identityOf(n)], i)
			}
		}
		dir := text(list.Config.YNode(), "metadata", "annotations", bookkeeping.Package)
		for _, r := range resources {
			id, target, found := identityOf(r), text(r, "metadata", "annotations", targetPathKey), false
			for _, i := range places[id] {
				if old := list.Items[i]; target == "" || isInFile(old, dir, target) {
					list.Items[i], found = placed(r, notesOf(old.YNode(), krm.Tracks)), true
				}
			}
			if !found {
				var notes yaml.Node
				if target != "" {
					setText(ensure(&notes, bookkeeping.LegacyPath), target)
					setText(ensure(&notes, bookkeeping.Path), target)
				}
				places[id], list.Items = append(places[id], len(list.Items)), append(list.Items, placed(r, notes.Content))
			}
		}
		return ctx.Err()
	})
}

// readResources returns the config itself, or the items of a List.
func readResources(n *yaml.RNode) ([]*yaml.Node, error) {
	if n.IsNilOrEmpty() {
		return nil, errors.New("a functionConfig is needed: the resource to upsert, or a List of them")
	}
	c := &config{node: n.YNode()}
	resources, isList := []*yaml.Node{c.node}, text(c.node, "kind") == "List"
	switch items := get(c.node, "items"); {
	case !isList:
	case isNull(items):
		return nil, nil
	case items.Kind == yaml.SequenceNode:
		resources = items.Content
	default:
		c.failf("items must be a list")
		return nil, c.err()
	}
	for i, r := range resources {
		at := "it"
		if isList {
			at = fmt.Sprintf("items[%d]", i)
		}
		if text(r, "apiVersion") == "" || text(r, "kind") == "" || text(r, "metadata", "name") == "" {
			c.failf("%s needs apiVersion, kind and metadata.name", at)
		}
		if notes := get(r, "metadata", "annotations"); !isNull(notes) && notes.Kind != yaml.MappingNode {
			c.failf("%s has annotations that are not a map of strings", at)
		}
	}
	return resources, c.err()
}

// isInFile takes name to start at the package in dir, which may be above the item's own.
func isInFile(item *yaml.RNode, dir, name string) bool {
	own := cmp.Or(text(item.YNode(), "metadata", "annotations", bookkeeping.Package), dir)
	file := krm.FileOf(item)
	return file != nil && filepath.Join(own, file.Path) == filepath.Join(cmp.Or(dir, own), name)
}

// notesOf returns the keys and values of some of a resource's annotations.
func notesOf(n *yaml.Node, wanted func(key string) bool) (fields []*yaml.Node) {
	if notes := get(n, "metadata", "annotations"); notes != nil && notes.Kind == yaml.MappingNode {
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
	metadata := get(n, "metadata")
	notes := ensure(metadata, "annotations")
	notes.Kind, notes.Tag, notes.Value, notes.Content = yaml.MappingNode, yaml.NodeTagMap, "", fields
	if len(fields) == 0 {
		at := slices.Index(metadata.Content, notes)
		metadata.Content = slices.Delete(metadata.Content, at-1, at+1)
	}
	return yaml.NewRNode(n)
}
