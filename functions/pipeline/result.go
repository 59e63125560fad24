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
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// documents returns the rendered resources in the layout of their files. With annotate set, each
// has its index, its path from the root package and the indentation of its lists.
func (res *Result) documents(annotate bool) (documents []krm.Document, err error) {
	err = res.each(func(name string, p krm.Placed) error {
		if index := strconv.Itoa(p.Index); annotate {
			err := setNotes(p.Item, bookkeeping.LegacyIndex, index, bookkeeping.LegacyPath, name, bookkeeping.Index, index, bookkeeping.Path, name,
				bookkeeping.Indent, string(indentOf(p.Wide)))
			if err != nil {
				return err
			}
		}
		stream := res.tree.Streams[name]
		if stream == nil || path.Ext(name) == ".json" {
			stream = krm.NewStream()
		}
		document, err := stream.Document(p)
		documents = append(documents, document)
		return err
	})
	return documents, err
}

func indentOf(wide bool) yaml.SequenceIndentStyle {
	if wide {
		return yaml.WideSequenceStyle
	}
	return yaml.CompactSequenceStyle
}

// each visits a copy of each resource, without the orchestrator's annotations.
func (res *Result) each(visit func(name string, p krm.Placed) error) error {
	for _, p := range res.packages {
		for _, item := range res.items[res.dirOf(p)] {
			at, wide := placeOf(item), note(item, bookkeeping.Indent) == string(yaml.WideSequenceStyle)
			item = item.Copy()
			yamllayout.DeleteAnnotations(item.YNode(), isOurs)
			if err := visit(path.Join(p.Path, at.path), krm.Placed{Item: item, Index: at.index, Wide: wide}); err != nil {
				return err
			}
		}
	}
	return nil
}

// Files returns the files of the package as the render leaves them. Those that
// hold no resources are as they were. A partial result, as in kpt, deletes no file.
func (res *Result) Files() (kptfile.Files, error) {
	placed := map[string][]krm.Placed{}
	err := res.each(func(name string, p krm.Placed) error {
		placed[name] = append(placed[name], p)
		return nil
	})
	if err != nil {
		return nil, err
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

// ResourceList returns the rendered resources for another function to read. The config may be nil.
func (res *Result) ResourceList(config *krm.Document) ([]byte, error) {
	documents, err := res.documents(true)
	return krm.Wrap(documents, config), err
}

// Stream returns the rendered resources as YAML documents.
func (res *Result) Stream() ([]byte, error) {
	documents, err := res.documents(false)
	if err != nil {
		return nil, err
	}
	return krm.UnwrapLists(krm.Join(documents), false)
}

// Report returns the steps as kpt's FunctionResultList.
func (res *Result) Report(exitCode int) ([]byte, error) {
	steps, err := yamllayout.NodeOf(res.Steps)
	if err != nil {
		return nil, err
	}
	root := resource("kpt.dev/v1", "FunctionResultList", "fnresults")
	if yamllayout.Set(root, "exitCode", document.ToYAML(document.From(exitCode))); len(res.Steps) > 0 {
		yamllayout.Set(root, "items", steps)
	}
	return encode(root)
}
