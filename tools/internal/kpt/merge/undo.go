package merge

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/yamllayout"
)

// A slot is where a value of after is, or would be.
type slot struct {
	file *resourceFile
	// parent is an object with its key, or a list with its index.
	parent, key *yaml.Node
	index       int
	// InNewItem means that before lacks a list item or the resource around the value.
	InNewItem bool
	// addition is the edit that added parent, if one did.
	addition *Edit
}

type resourceFile struct {
	stream *krm.Stream
	// list holds the resources, and indexes says where they were.
	list    yaml.Node
	indexes map[*yaml.Node]int
	changed bool
}

// resourcesOf passes over what is not resources, which no function reads.
func resourcesOf(files Files) (docs []*doc, read map[string]*resourceFile) {
	read = map[string]*resourceFile{}
	for _, name := range slices.DeleteFunc(files.Names(), func(name string) bool { return !kptfile.IsResourceFile(name) }) {
		stream, err := krm.ReadStream(files[name])
		if err != nil {
			continue
		}
		f := &resourceFile{stream: stream, indexes: map[*yaml.Node]int{}}
		for i, item := range stream.Items() {
			f.list.Content, f.indexes[item.YNode()] = append(f.list.Content, item.YNode()), i
			if yamllayout.Text(item.YNode(), "kind") != "" {
				docs = append(docs, &doc{file: name, index: i, node: item.YNode()})
			}
		}
		read[name] = f
	}
	return docs, read
}

func (s *Edits) slotOf(d *doc) slot {
	if s.files[d.file] == nil {
		s.files[d.file] = &resourceFile{stream: krm.NewStream()}
	}
	return slot{file: s.files[d.file], parent: &s.files[d.file].list, index: d.index}
}

// set gives after a copy of n in the edit's place, or with nil removes the value. Its comments stay.
func (e *Edit) set(n *yaml.Node) {
	if e.file == nil || n == nil && e.after == nil {
		return
	}
	e.file.changed = true
	if n != nil {
		n = yaml.CopyYNode(n)
	}
	switch i := slices.Index(e.parent.Content, e.after); {
	case n == nil && e.key != nil:
		e.parent.Content = slices.Delete(e.parent.Content, i-1, i+1)
	case n == nil:
		e.parent.Content = slices.Delete(e.parent.Content, i, i+1)
	case e.after != nil:
		n.HeadComment, n.LineComment, n.FootComment = e.after.HeadComment, cmp.Or(e.after.LineComment, n.LineComment), e.after.FootComment
		*e.after = *n
	case e.key != nil:
		e.parent.Content = append(e.parent.Content, yaml.CopyYNode(e.key), n)
	default:
		e.parent.Content = slices.Insert(e.parent.Content, min(e.index, len(e.parent.Content)), n)
	}
	if len(e.parent.Content) == 0 && e.addition != nil {
		e.addition.set(nil)
	}
}

// Undo takes the edit back in [Edits.Files]. A new item or resource gets the result's value, as it may need one.
func (e *Edit) Undo() {
	if e.InNewItem {
		e.set(e.result)
	} else {
		e.set(e.before)
	}
}

// Revise returns after as it is once change has seen each edit that [Compare] finds.
func Revise(ctx context.Context, before, after, result Files, opts Options, change func(*Edit)) (Files, error) {
	edits, err := Compare(ctx, before, after, result, opts)
	if err != nil {
		return nil, err
	}
	for _, e := range edits.All {
		change(e)
	}
	return edits.Files()
}

// Files returns after without the edits that were undone.
func (s *Edits) Files() (_ Files, err error) {
	files := maps.Clone(s.after)
	for name, f := range s.files {
		if !f.changed {
			continue
		}
		placed := make([]krm.Placed, len(f.list.Content))
		for i, n := range f.list.Content {
			index, known := f.indexes[n]
			if !known {
				index = -1
			}
			placed[i] = krm.Placed{Item: yaml.NewRNode(n), Index: index}
		}
		if len(placed) == 0 {
			delete(files, name)
		} else if files[name], err = f.stream.Write(placed, path.Ext(name) == ".json"); err != nil {
			return nil, err
		}
	}
	return files, nil
}
