package upstream

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
)

const (
	mergeComment = "kpt-merge:"
	identifier   = "internal.kpt.dev/upstream-identifier"
)

// Stamp returns a package in which each YAML resource says what it is called
// upstream, as kpt has it say. A stamp that is there stays. Dir names the package
// in messages. With an error, the files that parse are stamped all the same.
func Stamp(dir string, files kptfile.Files) (kptfile.Files, error) {
	tree, broken := kptfile.Open(dir, files)
	if tree == nil {
		return files, broken
	}
	out := maps.Clone(files)
	for name, stream := range tree.Streams {
		if ext := path.Ext(name); ext != ".yaml" && ext != ".yml" {
			continue
		}
		var (
			placed []krm.Placed
			err    error
		)
		for i, item := range stream.Items() {
			err = cmp.Or(err, stamp(item))
			placed = append(placed, krm.Placed{Item: item, Index: i})
		}
		if err == nil && len(placed) > 0 {
			out[name], err = stream.Write(placed, false)
		}
		if err != nil {
			return files, fmt.Errorf("%s: %w", path.Join(dir, name), err)
		}
	}
	return out, broken
}

func stamp(item *yaml.RNode) error {
	if item.GetApiVersion() == "" || item.GetKind() == "" || item.GetName() == "" {
		return nil
	}
	metadata := item.Field(yaml.MetadataField)
	key := metadata.Key.YNode()
	namespace, name := item.GetNamespace(), item.GetName()
	if _, id, ok := strings.Cut(key.LineComment, mergeComment); ok && strings.Contains(id, "/") {
		namespace, name, _ = strings.Cut(strings.TrimSpace(id), "/")
	} else {
		if key.LineComment != "" { // kpt would overwrite it.
			key.HeadComment = strings.TrimSpace(key.HeadComment + "\n" + key.LineComment)
		}
		key.LineComment = "# " + mergeComment + " " + strings.Join(strings.Fields(namespace+"/"+name), " ")
		// In flow style the comment would land on some later line.
		item.YNode().Style &^= yaml.FlowStyle
		metadata.Value.YNode().Style &^= yaml.FlowStyle
	}
	group, _ := resid.ParseGroupVersion(item.GetApiVersion())
	id := strings.Join([]string{group, item.GetKind(), cmp.Or(namespace, "default"), name}, "|")
	if item.GetAnnotations(identifier)[identifier] == id {
		return nil
	}
	return item.PipeE(yaml.SetAnnotation(identifier, id))
}
