package pipeline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// stdin names the input of [receive] in messages.
const stdin = "stdin"

// flat is the package-path of every item of a flat tree, whose paths all start at its root.
const flat = "."

// source returns the documents of a folder or a file, resources or not, as a result on which no function has run.
func source(name string) (*Result, error) {
	tree, err := kptfile.ReadFolder(name, false)
	if err != nil {
		return nil, err
	}
	res := newFlat(tree)
	return res, res.load()
}

func newFlat(tree *kptfile.Tree) *Result {
	return &Result{tree: tree, root: flat, packages: []*kptfile.Package{tree.Root}, items: map[string][]*yaml.RNode{}, flat: true}
}

// receive is [source] for a ResourceList, a List or a stream. The items keep their
// order. One without a path gets its file from [Renderer.eval] or [Result.settle].
func receive(r io.Reader) (*Result, error) {
	data, err := document.ReadAll(r)
	if err != nil {
		return nil, fmt.Errorf("cannot read the input: %w", err)
	}
	// That is what a failed command leaves in a pipe.
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("stdin is empty; to pass no resources, give a ResourceList without items")
	}
	documents, err := krm.Unwrap(data)
	if err != nil {
		return nil, err
	}
	var (
		res      = newFlat(kptfile.NewFolder(""))
		places   = make([]place, len(documents))
		byFile   = map[string][]int{}
		problems diag.List
	)
	res.received = true
	for i, d := range documents {
		places[i] = place{dir: flat, index: i}
		if file := krm.FileOf(d.Item); file != nil {
			if places[i].path, err = cleanPath(d.Item, file.Path); err != nil {
				problems.Addf(res.position(d.Item), "", "%v", err)
			}
			places[i].index, byFile[places[i].path] = file.Index, append(byFile[places[i].path], i)
		}
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	// The tree holds the items' text as their files, so that writing them keeps their layout.
	for name, members := range byFile {
		slices.SortStableFunc(members, func(a, b int) int { return cmp.Compare(places[a].index, places[b].index) })
		file := make([]krm.Document, len(members))
		for index, i := range members {
			file[index], places[i].index = documents[i], index
		}
		if err := res.tree.Add(name, krm.Join(file)).Err(); err != nil {
			return nil, err
		}
		for index, item := range res.tree.Streams[name].Items() {
			d := &documents[members[index]]
			item.YNode().Line, d.Item = d.Item.YNode().Line, item
		}
	}
	for i, d := range documents {
		indent := cmp.Or(note(d.Item, bookkeeping.Indent), yaml.DeriveSeqIndentStyle(d.Text))
		yamllayout.DeleteAnnotations(d.Item.YNode(), isOurs)
		if err := checkNotes(d.Item); err != nil {
			problems.Addf(res.position(d.Item), "", "%v", err)
		}
		places[i].mark(d.Item)
		setNotes(d.Item, bookkeeping.Indent, indent)
		if places[i].path == "" {
			yamllayout.DeleteAnnotations(d.Item.YNode(), func(key string) bool { return key == bookkeeping.Path || key == bookkeeping.LegacyPath })
		}
		res.items[flat] = append(res.items[flat], d.Item)
	}
	return res, problems.Err()
}

// settle gives a file to each item that came without one.
func (res *Result) settle() error {
	var (
		s        = res.flatScope()
		problems diag.List
	)
	for _, item := range s.items {
		if note(item, bookkeeping.Path) != "" {
			continue
		}
		if err := s.settle(item, placeOf(item)); err != nil {
			problems.Addf(res.position(item), "", "%v", err)
		}
	}
	return problems.Err()
}

func (res *Result) flatScope() *scope {
	return &scope{dir: flat, dirs: map[string]bool{flat: true}, items: res.items[flat], secrets: &res.secrets}
}
