package merge

import (
	"hash/maphash"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/yamllayout"
)

func is(n *yaml.Node, kind yaml.Kind) bool { return n != nil && n.Kind == kind }

func content(n *yaml.Node) []*yaml.Node {
	if n == nil {
		return nil
	}
	return n.Content
}

// commentCounts counts the lines of the comments at and below the nodes.
func commentCounts(nodes ...*yaml.Node) map[string]int {
	found := map[string]int{}
	for nodes = slices.Clone(nodes); len(nodes) > 0; nodes = nodes[1:] {
		if n := nodes[0]; n != nil {
			for line := range strings.Lines(n.HeadComment + "\n" + n.LineComment + "\n" + n.FootComment) {
				found[strings.TrimSpace(line)]++
			}
			nodes = append(nodes, n.Content...)
		}
	}
	delete(found, "")
	return found
}

// like returns n with a field as it is in model, where it may be absent. It changes neither.
func like(n, model *yaml.Node, keys ...string) *yaml.Node {
	if !is(n, yaml.MappingNode) {
		return n
	}
	out, i, j := *n, yamllayout.Index(n, keys[0]), yamllayout.Index(model, keys[0])
	out.Content = slices.Clone(n.Content)
	switch {
	case len(keys) > 1:
		if i >= 0 {
			out.Content[i+1] = like(n.Content[i+1], yamllayout.Get(model, keys[0]), keys[1:]...)
		}
	case i >= 0 && j >= 0:
		copy(out.Content[i:i+2], model.Content[j:])
	case i >= 0:
		out.Content = slices.Delete(out.Content, i, i+2)
	case j >= 0:
		out.Content = slices.Insert(out.Content, min(j, len(out.Content)), model.Content[j:j+2]...)
	}
	return &out
}

// sums stand for a node in comparisons. Those of an absent node are zero.
type sums struct {
	value   uint64 // What it means to the server, as in [document.Equal].
	ordered uint64 // That, and the order of keys.
	written uint64 // That, and comments, styles and layout.
}

// A hasher remembers sums, so that comparing at every level stays linear.
type hasher struct {
	sums    map[*yaml.Node]sums
	layouts yamllayout.Table
}

func newHasher() hasher { return hasher{map[*yaml.Node]sums{}, yamllayout.Table{}} }

// copyOf returns a node like n, with its layout, whose content may be changed.
func (h hasher) copyOf(n *yaml.Node) *yaml.Node {
	out := h.layouts.CopyOf(n)
	out.Content = slices.Clone(n.Content)
	return out
}

// replaced returns n with another value for a field that it has. Nil takes the field out.
func (h hasher) replaced(n, value *yaml.Node, keys ...string) *yaml.Node {
	i := yamllayout.Index(n, keys[0])
	if i < 0 {
		return n
	}
	if len(keys) > 1 {
		value = h.replaced(n.Content[i+1], value, keys[1:]...)
	}
	out := h.copyOf(n)
	if out.Content[i+1] = value; value == nil {
		out.Content = slices.Delete(out.Content, i, i+2)
	}
	return out
}

var seed = maphash.MakeSeed()

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

func (h hasher) sum(n *yaml.Node) sums {
	s, ok := h.sums[n]
	if ok || n == nil {
		return s
	}
	s.value = uint64(n.Kind)
	if n.Kind == yaml.ScalarNode {
		v := yamllayout.Value(n)
		s.value = mix(uint64(v.Type()), maphash.Comparable(seed, v.Value()))
	}
	s.ordered = s.value
	s.written = mix(mix(s.value, uint64(n.Style)), maphash.Comparable(seed, [5]string{n.Value, yamllayout.Spelling(n), n.HeadComment, n.LineComment, n.FootComment}))
	s.written = mix(s.written, maphash.Comparable(seed, h.layouts[n]))
	for i, c := range n.Content {
		below := h.sum(c)
		s.ordered, s.written = mix(s.ordered, below.ordered), mix(s.written, below.written)
		if n.Kind == yaml.SequenceNode {
			s.value = mix(s.value, below.value)
		} else if i%2 == 1 {
			s.value += mix(maphash.String(seed, n.Content[i-1].Value), below.value)
		}
	}
	h.sums[n] = s
	return s
}

func (h hasher) equal(a, b *yaml.Node) bool { return h.sum(a).value == h.sum(b).value }

func (h hasher) identical(a, b *yaml.Node) bool { return h.sum(a).written == h.sum(b).written }

// listIndent returns 1 if the first block list has its dashes below its key, more if they are indented, and 0 if there is none.
func listIndent(n *yaml.Node) int {
	for i, c := range content(n) {
		if n.Kind == yaml.MappingNode && i%2 == 1 && c.Kind == yaml.SequenceNode && c.Style&yaml.FlowStyle == 0 {
			return 1 + max(0, c.Column-n.Content[i-1].Column)
		}
		if indent := listIndent(c); indent > 0 {
			return indent
		}
	}
	return 0
}
