// Package refs finds the references by name in a resource, as the marks of its
// schema place them. It works on nodes, so that a caller can change a name where
// it stands. Which object a reference means is left to the caller, as kpt's
// functions and kustomize have different rules for that.
package refs

import (
	"iter"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/augment"
)

// A Site is a scalar that may name another object.
type Site struct {
	// Holder is the nearest object around Name.
	Name, Holder *yaml.Node
	// Reference is nil unless the schema says that Name is one.
	Reference *augment.Reference

	steps document.Route
}

// Find yields the scalars outside status whose text is wanted, in the order of the
// resource. Root is nil if it has no schema. The path of a site is valid until the next.
func Find(root *augment.Field, resource *yaml.Node, wanted func(name string) bool) iter.Seq[Site] {
	return func(yield func(Site) bool) {
		w := walker{wanted: wanted, yield: yield}
		for field := range slices.Chunk(resource.Content, 2) {
			if key := field[0].Value; key != "status" {
				w.steps = append(w.steps[:0], document.Step{Key: key, Index: -1})
				w.visit(root.Property(key), nil, field[1], resource)
			}
		}
	}
}

type walker struct {
	wanted  func(name string) bool
	yield   func(Site) bool
	steps   document.Route
	stopped bool
}

// visit gets in outer the reference whose name n is, if the holder is one.
func (w *walker) visit(f *augment.Field, outer *augment.Reference, n, holder *yaml.Node) {
	var ref *augment.Reference
	if f != nil {
		ref = f.Marks.Reference
	}
	depth := len(w.steps)
	switch n.Kind {
	case yaml.SequenceNode:
		for i, item := range n.Content {
			w.steps = append(w.steps[:depth], document.Step{Index: i})
			w.visit(f.Items(), nil, item, holder)
		}
	case yaml.MappingNode:
		for i := 0; i+1 < len(n.Content); i += 2 {
			key, value := n.Content[i].Value, n.Content[i+1]
			if value.Kind == yaml.ScalarNode && !w.wanted(value.Value) {
				continue
			}
			w.steps = append(w.steps[:depth], document.Step{Key: key, Index: -1})
			if ref != nil && key == ref.NameField {
				w.visit(nil, ref, value, n)
			} else {
				w.visit(f.Property(key), nil, value, n)
			}
		}
	case yaml.ScalarNode:
		if ref == nil || ref.SelectorField != "" || f.Schema.Resolved().Properties != nil {
			ref = outer
		}
		if !w.stopped && !yamllayout.IsNull(n) && w.wanted(n.Value) {
			w.stopped = !w.yield(Site{n, holder, ref, w.steps})
		}
	}
}

// Namespace returns the node in which a reference gives its target's namespace, or nil.
func (s Site) Namespace() *yaml.Node {
	if key := s.Reference.NamespaceField; key != "" && yamllayout.Text(s.Holder, key) != "" {
		return yamllayout.Get(s.Holder, key)
	}
	return nil
}

// Fits returns a test of whether a reference can mean an object of some kind.
func (s Site) Fits() func(group, kind string) bool {
	fields := make(map[string]any, len(s.Holder.Content)/2)
	for field := range slices.Chunk(s.Holder.Content, 2) {
		switch key, value := field[0].Value, field[1]; {
		case value.Kind == yaml.SequenceNode:
			items := make([]any, len(value.Content))
			for i, item := range value.Content {
				items[i] = item.Value
			}
			fields[key] = items
		case value.Kind == yaml.ScalarNode && !yamllayout.IsNull(value):
			fields[key] = value.Value
		}
	}
	targets := s.Reference.Resolve(fields)
	return func(group, kind string) bool {
		return slices.ContainsFunc(targets, func(t augment.Target) bool { return t.Matches(group, kind) })
	}
}

// Keys returns the first key on the way to the site, and the last two.
func (s Site) Keys() (first, parent, last string) {
	for _, step := range s.steps {
		if step.Key != "" {
			parent, last = last, step.Key
		}
	}
	return s.steps[0].Key, parent, last
}

// Path returns the way to the site, as in spec.volumes[0].secret.secretName.
func (s Site) Path() string { return s.steps.String() }
