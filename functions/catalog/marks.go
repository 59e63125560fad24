package catalog

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/augment"
)

// A marked finds the fields of custom resources that have one of some roles.
type marked struct {
	roles []augment.Role
	// made has the paths below each field that are made if they are absent.
	made map[*augment.Field][]fieldSpec
}

func withRoles(roles ...augment.Role) *marked {
	return &marked{roles: roles, made: map[*augment.Field][]fieldSpec{}}
}

// apply edits those fields of o, as far as their marks let values propagate.
// The object's own metadata is left to the caller.
func (m *marked) apply(o *object, do edit) error {
	if !o.custom || o.root == nil {
		return nil
	}
	if err := m.visit(o.root, o.node, true, do); err != nil {
		return fmt.Errorf("%s: %w", o, err)
	}
	return nil
}

func (m *marked) has(f *augment.Field) bool {
	return f != nil && f.Marks.Meaning != nil && slices.Contains(m.roles, f.Marks.Meaning.Role) && f.Marks.Meaning.Propagate != augment.Never
}

func (m *marked) visit(f *augment.Field, n *yaml.Node, top bool, do edit) error {
	switch {
	case f == nil || yamllayout.IsNull(n):
	case m.has(f) && n.Kind != yaml.SequenceNode:
		if err := do(n, ifPresent); err != nil {
			return fmt.Errorf("%s: %w", f.Path(), err)
		}
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			if err := m.visit(f.Items(), item, false, do); err != nil {
				return err
			}
		}
	case n.Kind == yaml.MappingNode:
		for field := range slices.Chunk(n.Content, 2) {
			if key := field[0].Value; !top || key != "metadata" && key != "status" {
				if err := m.visit(f.Property(key), field[1], false, do); err != nil {
					return err
				}
			}
		}
		for _, s := range m.creatable(f) {
			if top && s.steps[0] == "metadata" || !yamllayout.IsNull(yamllayout.Get(n, s.steps...)) {
				continue
			}
			if err := s.visit(n, s.steps, do); err != nil {
				return fmt.Errorf("%s: %w", f.Path(), err)
			}
		}
	}
	return nil
}

// creatable looks through metadata and selector, and no further: a template
// gets its labels, but an optional template is not made for their sake.
func (m *marked) creatable(f *augment.Field) []fieldSpec {
	specs, done := m.made[f]
	if done {
		return specs
	}
	add := func(field *augment.Field, steps ...string) {
		if m.has(field) && field.Marks.Meaning.Propagate == augment.Create {
			specs = append(specs, fieldSpec{steps: steps, reach: create})
		}
	}
	for _, name := range fieldNames(f) {
		below := f.Property(name)
		add(below, name)
		if below != nil && (name == "metadata" || name == "selector") {
			for _, inner := range fieldNames(below) {
				add(below.Property(inner), name, inner)
			}
		}
	}
	m.made[f] = specs
	return specs
}

// fieldNames returns the fields of an object, or those that marks may give to a free-form one.
func fieldNames(f *augment.Field) []string {
	s := f.Schema.Resolved()
	if len(s.Properties) == 0 && s.AdditionalProperties == nil {
		return []string{"annotations", "labels", "matchLabels", "metadata", "namespace", "selector"}
	}
	return s.PropertyNames()
}
