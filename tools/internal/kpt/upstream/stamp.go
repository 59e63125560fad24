package upstream

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"strings"

	"github.com/weft/weft/schemas"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/yamllayout"
)

const mergeComment = "kpt-merge:"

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
		var err error
		if out[name], err = stream.Edit(false, func(n *yaml.Node) error { return stamp(yaml.NewRNode(n)) }); err != nil {
			return files, fmt.Errorf("%s: %w", path.Join(dir, name), err)
		}
	}
	return out, broken
}

func stamp(item *yaml.RNode) error {
	o := yamllayout.Named(item.YNode())
	if o.APIVersion == "" || o.Kind == "" || o.Name == "" {
		return nil
	}
	metadata := item.Field(yaml.MetadataField)
	key := metadata.Key.YNode()
	if _, id, ok := strings.Cut(key.LineComment, mergeComment); ok && strings.Contains(id, "/") {
		o.Namespace, o.Name, _ = strings.Cut(strings.TrimSpace(id), "/")
	} else {
		if key.LineComment != "" { // kpt would overwrite it.
			key.HeadComment = strings.TrimSpace(key.HeadComment + "\n" + key.LineComment)
		}
		key.LineComment = "# " + mergeComment + " " + strings.Join(strings.Fields(o.Namespace+"/"+o.Name), " ")
		// In flow style the comment would land on some later line.
		item.YNode().Style &^= yaml.FlowStyle
		metadata.Value.YNode().Style &^= yaml.FlowStyle
	}
	id := strings.Join([]string{schemas.Group(o.APIVersion), o.Kind, cmp.Or(o.Namespace, "default"), o.Name}, "|")
	if yamllayout.Annotation(item.YNode(), krm.UpstreamKey) == id {
		return nil
	}
	return item.PipeE(yaml.SetAnnotation(krm.UpstreamKey, id))
}
