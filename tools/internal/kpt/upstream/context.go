package upstream

import (
	"cmp"
	"context"
	"path"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/yamllayout"
)

// writeContext runs [pipeline.PackageContext] on each package, and no other function.
func writeContext(ctx context.Context, t Tree, name string) error {
	tree, err := kptfile.Open(name, t.Files)
	if err != nil {
		return err
	}
	placed, made := map[string][]krm.Placed{}, map[string][]krm.Placed{}
	for file, stream := range tree.Streams {
		list, indexes := &krm.List{Items: stream.Items()}, map[*yaml.RNode]int{}
		for i, item := range list.Items {
			indexes[item] = i
		}
		if err := pipeline.PackageContext(ctx, list); err != nil {
			return err
		}
		placed[file] = nil
		for _, item := range list.Items {
			if i, ok := indexes[item]; ok {
				placed[file] = append(placed[file], krm.Placed{Item: item, Index: i})
				continue
			}
			yamllayout.DeleteAnnotations(item.YNode(), krm.Tracks)
			to := path.Join(t.Files.Owner(file), kptfile.ContextFile)
			made[to] = append(made[to], krm.Placed{Item: item, Index: -1})
		}
	}
	for file, items := range made {
		placed[file] = append(placed[file], items...)
	}
	for file, items := range placed {
		stream := cmp.Or(tree.Streams[file], krm.NewStream())
		if len(items) == 0 && stream.Len() > 0 {
			delete(t.Files, file)
		} else if t.Files[file], err = stream.Write(items, path.Ext(file) == ".json"); err != nil {
			return err
		}
	}
	return nil
}
