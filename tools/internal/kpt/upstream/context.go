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
	for _, p := range tree.Root.All() {
		if err := writeContextOf(ctx, t, tree, p); err != nil {
			return err
		}
	}
	return nil
}

func writeContextOf(ctx context.Context, t Tree, tree *kptfile.Tree, p *kptfile.Package) error {
	type place struct {
		file  string
		index int
	}
	list, places, placed := &krm.List{}, map[*yaml.RNode]place{}, map[string][]krm.Placed{}
	for _, file := range p.Names {
		placed[file] = nil
		for i, item := range tree.Streams[file].Items() {
			list.Items, places[item] = append(list.Items, item), place{file, i}
		}
	}
	if err := pipeline.PackageContext(ctx, list); err != nil {
		return err
	}
	var made []krm.Placed
	for _, item := range list.Items {
		if at, ok := places[item]; ok {
			placed[at.file] = append(placed[at.file], krm.Placed{Item: item, Index: at.index})
		} else {
			made = append(made, krm.Placed{Item: item, Index: -1})
		}
	}
	for _, m := range made {
		file := path.Join(p.Path, krm.FileOf(m.Item).Path)
		yamllayout.DeleteAnnotations(m.Item.YNode(), krm.Tracks)
		placed[file] = append(placed[file], m)
	}
	for file, items := range placed {
		var err error
		stream := cmp.Or(tree.Streams[file], krm.NewStream())
		if len(items) == 0 && stream.Len() > 0 {
			delete(t.Files, file)
		} else if t.Files[file], err = stream.Write(items, path.Ext(file) == ".json"); err != nil {
			return err
		}
	}
	return nil
}
