package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/yamllayout"
)

// text returns the rendered resources as YAML documents, or with wrap set as a ResourceList, whose config may be nil.
// There each has its index, its path from the root package and the indentation of its lists.
func (res *Result) text(wrap bool, config *krm.Document) ([]byte, error) {
	var documents []krm.Document
	for name, p := range res.each {
		if index := strconv.Itoa(p.Index); wrap {
			setNotes(p.Item, bookkeeping.LegacyIndex, index, bookkeeping.LegacyPath, name, bookkeeping.Index, index, bookkeeping.Path, name,
				bookkeeping.Indent, indentOf(p.Wide))
		}
		stream := res.tree.Streams[name]
		if stream == nil || path.Ext(name) == ".json" {
			stream = krm.NewStream()
		}
		document, err := stream.Document(p)
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	if wrap {
		return krm.Wrap(documents, config), nil
	}
	return krm.UnwrapLists(krm.Join(documents), false)
}

func indentOf(wide bool) string {
	if wide {
		return string(yaml.WideSequenceStyle)
	}
	return string(yaml.CompactSequenceStyle)
}

// each yields a copy of each resource, without the orchestrator's annotations.
func (res *Result) each(yield func(name string, p krm.Placed) bool) {
	for _, p := range res.packages {
		for _, item := range res.items[res.dirOf(p)] {
			at, wide := placeOf(item), note(item, bookkeeping.Indent) == string(yaml.WideSequenceStyle)
			item = item.Copy()
			yamllayout.DeleteAnnotations(item.YNode(), isOurs)
			if !yield(path.Join(p.Path, at.path), krm.Placed{Item: item, Index: at.index, Wide: wide}) {
				return
			}
		}
	}
}

// Files returns the files of the package as the render leaves them. Those that
// hold no resources are as they were. A partial result, as in kpt, deletes no file.
func (res *Result) Files() (_ kptfile.Files, err error) {
	placed := map[string][]krm.Placed{}
	for name, p := range res.each {
		placed[name] = append(placed[name], p)
	}
	files := maps.Clone(res.tree.Files)
	for name, stream := range res.tree.Streams {
		if placed[name] == nil && stream.Len() > 0 && !res.Partial {
			delete(files, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(placed)) {
		slices.SortStableFunc(placed[name], func(a, b krm.Placed) int { return cmp.Compare(a.Index, b.Index) })
		if files[name], err = res.write(name, placed[name]); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (res *Result) write(name string, placed []krm.Placed) (data []byte, err error) {
	stream, shown := res.tree.Streams[name], filepath.Join(res.tree.Dir, name)
	if stream == nil {
		if res.tree.Files[name] != nil {
			return nil, fmt.Errorf("cannot write %s: .krmignore hides it, so its content would be lost", shown)
		}
		stream = krm.NewStream()
	}
	if data, err = stream.Write(placed, path.Ext(name) == ".json"); err == nil && res.flat {
		data, err = krm.UnwrapLists(data, path.Ext(name) == ".json")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", shown, err)
	}
	return data, nil
}
