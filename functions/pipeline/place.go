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

func (p place) mark(item *yaml.RNode) error {
	index := strconv.Itoa(p.index)
	return setNotes(item, bookkeeping.LegacyIndex, index, bookkeeping.LegacyPath, p.path, bookkeeping.Index, index, bookkeeping.Package, p.dir, bookkeeping.Path, p.path)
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
	dropNotes(item, func(key string) bool { return key == bookkeeping.ID || key == bookkeeping.LegacyID })
	return p.mark(item)
}

// cleanPath checks the path of an item. As in kpt, an absolute one starts at the item's package.
func cleanPath(item *yaml.RNode, name string) (string, error) {
	switch name = strings.TrimPrefix(path.Clean(name), "/"); {
	case !filepath.IsLocal(name):
		return "", outside(item, name)
	case !kptfile.IsResourceFile(name):
		return "", fmt.Errorf("%s %s has the path %q, which does not end in .yaml, .yml or .json", item.GetKind(), item.GetName(), name)
	}
	return name, nil
}

func outside(item *yaml.RNode, name string) error {
	return fmt.Errorf("%s %s has the path %q, which is outside the package", item.GetKind(), item.GetName(), name)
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
			return fmt.Errorf("%s %s and %s %s both claim index %d of %s", other.GetKind(), other.GetName(), item.GetKind(), item.GetName(), p.index, p.path)
		default:
			taken[at], next[at.file] = item, max(next[at.file], p.index+1)
		}
	}
	for _, item := range fresh {
		p := placeOf(item)
		p.index = next[p.file()]
		next[p.file()]++
		if err := p.mark(item); err != nil {
			return err
		}
	}
	return nil
}

// child returns the node that keys lead to, or nil.
func child(n *yaml.Node, keys ...string) *yaml.Node {
	if len(keys) == 0 || n == nil {
		return n
	}
	for i := 0; n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
		if n.Content[i].Value == keys[0] {
			return child(n.Content[i+1], keys[1:]...)
		}
	}
	return nil
}

func note(item *yaml.RNode, key string) string {
	if n := child(item.YNode(), "metadata", "annotations", key); n != nil {
		return n.Value
	}
	return ""
}

// setNotes sets annotations, given as keys and values, quoted as kpt quotes them.
func setNotes(item *yaml.RNode, pairs ...string) error {
	notes := item.YNode()
	for _, key := range []string{"metadata", "annotations"} {
		if notes = object(notes, key); notes.Kind != yaml.MappingNode {
			return errors.New(key + " must be an object")
		}
	}
	for pair := range slices.Chunk(pairs, 2) {
		if old := child(notes, pair[0]); old == nil || old.Value != pair[1] {
			setChild(notes, pair[0], &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Style: yaml.SingleQuotedStyle, Value: pair[1]})
		}
	}
	return nil
}

// object returns a field of n, making it an object if it is absent or null.
func object(n *yaml.Node, key string) *yaml.Node {
	found := child(n, key)
	if found == nil || found.ShortTag() == yaml.NodeTagNull {
		found = &yaml.Node{Kind: yaml.MappingNode}
		setChild(n, key, found)
	}
	return found
}

func setChild(n *yaml.Node, key string, value *yaml.Node) {
	if old := child(n, key); old != nil {
		n.Content[slices.Index(n.Content, old)] = value
		return
	}
	if len(n.Content) == 0 { // {} is how emptiness is written, not a choice of style.
		n.Style &^= yaml.FlowStyle
	}
	n.Content = append(n.Content, text(key), value)
}

// text returns a string that YAML 1.1 also reads as one.
func text(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: s}
	if s == "<<" || !strings.Contains(s, "/") && yaml.IsValueNonString(s) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func dropFields(n *yaml.Node, drop func(key string) bool) {
	kept := make([]*yaml.Node, 0, len(n.Content))
	for pair := range slices.Chunk(n.Content, 2) {
		if !drop(pair[0].Value) {
			kept = append(kept, pair...)
		}
	}
	n.Content = kept
}

// dropNotes removes some annotations, and the fields that this leaves empty.
func dropNotes(item *yaml.RNode, drop func(key string) bool) {
	metadata := child(item.YNode(), "metadata")
	notes := child(metadata, "annotations")
	if notes == nil || notes.Kind != yaml.MappingNode {
		return
	}
	if dropFields(notes, drop); len(notes.Content) == 0 {
		dropFields(metadata, func(key string) bool { return key == "annotations" })
	}
	if len(metadata.Content) == 0 {
		dropFields(item.YNode(), func(key string) bool { return key == "metadata" })
	}
}

func isOurs(key string) bool {
	return strings.HasPrefix(key, bookkeeping.Prefix) || key == bookkeeping.LegacyPath || key == bookkeeping.LegacyIndex || key == bookkeeping.LegacyID
}
