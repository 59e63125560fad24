package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/yamllayout"
)

// A place is a document of a file, whose path is relative to the absolute folder
// of its package. An index of -1 is yet to be chosen.
type place struct {
	dir, path string
	index     int
}

func (p place) file() string { return filepath.Join(p.dir, p.path) }

func placeOf(item *yaml.RNode) place {
	return place{note(item, bookkeeping.Package), note(item, bookkeeping.Path), indexOf(note(item, bookkeeping.Index))}
}

func indexOf(text string) int {
	if i, err := strconv.Atoi(text); err == nil && i >= 0 {
		return i
	}
	return -1
}

func idOf(item *yaml.RNode, count int) (int, bool) {
	id := indexOf(cmp.Or(note(item, bookkeeping.ID), note(item, bookkeeping.LegacyID)))
	return id - 1, id >= 1 && id <= count
}

func (p place) mark(item *yaml.RNode) {
	index := strconv.Itoa(p.index)
	setNotes(item, bookkeeping.LegacyIndex, index, bookkeeping.LegacyPath, p.path, bookkeeping.Index, index, bookkeeping.Package, p.dir, bookkeeping.Path, p.path)
}

// settle checks a resource that a function returned, and gives it a file.
func (s *scope) settle(item *yaml.RNode, was place) error {
	// A function may know only the old annotations or only the new.
	either := func(key, legacyKey, old string) string {
		value, legacy := note(item, key), note(item, legacyKey)
		if value == "" || value == old && legacy != "" {
			return legacy
		}
		return value
	}
	p := place{
		dir:   cmp.Or(note(item, bookkeeping.Package), was.dir, s.dir),
		path:  either(bookkeeping.Path, bookkeeping.LegacyPath, was.path),
		index: indexOf(either(bookkeeping.Index, bookkeeping.LegacyIndex, strconv.Itoa(was.index))),
	}
	if err := kptfile.CheckResource(item, p.path); err != nil {
		return err
	}
	if p.path == "" {
		p.path = path.Join(item.GetNamespace(), strings.ToLower(item.GetKind())+"_"+item.GetName()+".yaml")
	}
	var err error
	if p.path, err = cleanPath(item, p.path); err != nil {
		return err
	}
	if !s.dirs[p.dir] {
		return outside(item, p.path)
	}
	if err := checkNotes(item); err != nil {
		return err
	}
	yamllayout.DeleteAnnotations(item.YNode(), func(key string) bool { return key == bookkeeping.ID || key == bookkeeping.LegacyID })
	p.mark(item)
	return nil
}

// cleanPath checks the path of an item. As in kpt, an absolute one starts at the item's package.
func cleanPath(item *yaml.RNode, name string) (string, error) {
	switch name = strings.TrimPrefix(path.Clean(name), "/"); {
	case !filepath.IsLocal(name):
		return "", outside(item, name)
	case !kptfile.IsResourceFile(name):
		return "", fmt.Errorf("%s has the path %q, which does not end in .yaml, .yml or .json", yamllayout.Named(item.YNode()), name)
	}
	return name, nil
}

func outside(item *yaml.RNode, name string) error {
	return fmt.Errorf("%s has the path %q, which is outside the package", yamllayout.Named(item.YNode()), name)
}

// number puts each resource that has no index at the end of its file.
func (s *scope) number() error {
	type slot struct {
		file  string
		index int
	}
	var (
		taken = make(map[slot]*yaml.RNode, len(s.items))
		next  = map[string]int{}
		fresh []*yaml.RNode
	)
	for _, item := range s.items {
		p := placeOf(item)
		at := slot{p.file(), p.index}
		switch other := taken[at]; {
		case p.index < 0:
			fresh = append(fresh, item)
		case other != nil:
			return fmt.Errorf("%s and %s both claim index %d of %s", yamllayout.Named(other.YNode()), yamllayout.Named(item.YNode()), p.index, p.path)
		default:
			taken[at], next[at.file] = item, max(next[at.file], p.index+1)
		}
	}
	for _, item := range fresh {
		p := placeOf(item)
		p.index = next[p.file()]
		next[p.file()]++
		p.mark(item)
	}
	return nil
}

func note(item *yaml.RNode, key string) string { return yamllayout.Annotation(item.YNode(), key) }

// checkNotes refuses an item that has no room for annotations. Each item of a scope has passed it.
func checkNotes(item *yaml.RNode) error {
	n := item.YNode()
	for _, key := range []string{"metadata", "annotations"} {
		if n = yamllayout.Get(n, key); !yamllayout.IsNull(n) && n.Kind != yaml.MappingNode {
			return errors.New(key + " must be an object")
		}
	}
	return nil
}

// setNotes sets annotations, given as keys and values, quoted as kpt quotes them.
func setNotes(item *yaml.RNode, pairs ...string) {
	notes := yamllayout.Ensure(item.YNode(), "metadata", "annotations")
	for pair := range slices.Chunk(pairs, 2) {
		if old := yamllayout.Get(notes, pair[0]); old == nil || old.Value != pair[1] {
			yamllayout.Set(notes, pair[0], &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Style: yaml.SingleQuotedStyle, Value: pair[1]})
		}
	}
}

func isOurs(key string) bool {
	return strings.HasPrefix(key, bookkeeping.Prefix) || key == bookkeeping.LegacyPath || key == bookkeeping.LegacyIndex || key == bookkeeping.LegacyID
}
