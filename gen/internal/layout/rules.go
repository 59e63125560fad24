package layout

import (
	"slices"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
)

// addValues gives the fields of a unit's root the augments' rules of single values.
func (b *unitBuilder) addValues() {
	var rules []augment.ValueRule
	if b.unit.Kind != nil {
		rules = b.augments.KindValues(b.unit.Kind)
	} else {
		rules = b.definitionValues(b.unit.Definition)
	}
	root := b.unit.Root
	for _, rule := range rules {
		if len(rule.Path) > 0 && root.Field(rule.Path[0]) != nil {
			root.Field(rule.Path[0]).Type.addValues(augment.ValueRule{Path: rule.Path[1:], Value: rule.Value})
		} else {
			root.Values = append(root.Values, rule)
		}
	}
}

func (p *packageBuilder) definitionValues(def *schemas.Definition) []augment.ValueRule {
	return p.augments.DefinitionValues(def, !p.borrowed[def.Name])
}

// addValues moves each rule down through lists and maps. It stops at an object,
// whose type other places may share.
func (t *Type) addValues(rules ...augment.ValueRule) {
	for _, rule := range rules {
		at := t
		for len(rule.Path) > 0 && rule.Path[0] == elementSteps[at.Shape] {
			at, rule.Path = at.Elem, rule.Path[1:]
		}
		at.Values = append(at.Values, rule)
	}
}

var elementSteps = map[Shape]string{List: augment.EachItem, Map: augment.EachValue}

func isShippedForName(rule augment.ValueRule) bool {
	return rule.Origin.Set != "" && slices.Equal(rule.Path, []string{"metadata", "name"})
}

// borrowed names the definitions that anything but Kubernetes' own reach. Their
// types go without the shipped rules, as another server judges them there: an
// Argo workflow has a Container with no name.
func borrowed(kinds []*schemas.Kind, definitions []*schemas.Definition) map[string]bool {
	names := map[string]bool{}
	var visit func(s *schemas.Schema)
	visit = func(s *schemas.Schema) {
		for site := range s.References() {
			if !names[site.Ref.Name] {
				names[site.Ref.Name] = true
				visit(site.Ref.Schema)
			}
		}
	}
	for _, kind := range kinds {
		if !kind.IsBuiltin() {
			visit(kind.Schema)
		}
	}
	for _, def := range definitions {
		if !def.IsBuiltin() {
			visit(def.Schema)
		}
	}
	return names
}
