package pipeline

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"
)

// stdin names the input of [Receive] in messages.
const stdin = "stdin"

// flat is the package-path of every item of a flat tree, whose paths all start at its root.
const flat = "."

// Source returns the documents of a flat tree, resources or not, as a result on which no function has run.
func Source(tree *kptfile.Tree) (*Result, error) {
	res := newFlat(tree)
	return res, res.load()
}

func newFlat(tree *kptfile.Tree) *Result {
	return &Result{tree: tree, root: flat, packages: []*kptfile.Package{tree.Root}, items: map[string][]*yaml.RNode{}, flat: true}
}

// Receive is [Source] for a ResourceList, a List or a stream. The items keep their
// order. One without a path gets its file from [Renderer.Eval] or [Result.Settle].
func Receive(data []byte) (*Result, error) {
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
		if err := cmp.Or(places[i].mark(d.Item), setNotes(d.Item, bookkeeping.Indent, indent)); err != nil {
			problems.Addf(res.position(d.Item), "", "%v", err)
		}
		if places[i].path == "" {
			yamllayout.DeleteAnnotations(d.Item.YNode(), func(key string) bool { return key == bookkeeping.Path || key == bookkeeping.LegacyPath })
		}
		res.items[flat] = append(res.items[flat], d.Item)
	}
	return res, problems.Err()
}

// Settle gives a file to each item that came without one.
func (res *Result) Settle() error {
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
