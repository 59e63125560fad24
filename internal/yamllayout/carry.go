package yamllayout

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Carry gives the nodes of to, a changed version of from, the layouts of their counterparts.
func (t Table) Carry(from, to *yaml.Node) {
	pair(from, to, func(was, is *yaml.Node) { t.Set(is, t[was]) })
}

// pair visits the nodes of to that have a counterpart in from.
// Fields are paired by key. Items are paired by name or scalar value, and the rest in order.
func pair(from, to *yaml.Node, visit func(was, is *yaml.Node)) {
	if visit(from, to); from.Kind != to.Kind || len(to.Content) == 0 {
		return
	}
	if from.Kind == yaml.MappingNode {
		old := Fields(from)
		for field := range slices.Chunk(to.Content, 2) {
			if was := old[field[0].Value]; was[0] != nil {
				pair(was[0], field[0], visit)
				pair(was[1], field[1], visit)
			}
		}
		return
	}
	named, taken := map[string][]*yaml.Node{}, map[*yaml.Node]bool{}
	for _, item := range from.Content {
		name := nameOf(item)
		named[name] = append(named[name], item)
	}
	var rest []*yaml.Node
	for _, item := range to.Content {
		name := nameOf(item)
		if was := named[name]; len(was) > 0 {
			pair(was[0], item, visit)
			named[name], taken[was[0]] = was[1:], true
		} else {
			rest = append(rest, item)
		}
	}
	for _, was := range from.Content {
		if !taken[was] && len(rest) > 0 {
			pair(was, rest[0], visit)
			rest = rest[1:]
		}
	}
}

func nameOf(item *yaml.Node) string {
	if name := Get(item, "name"); name != nil {
		return name.Value
	}
	if item.Tag == yaml.NodeTagNull {
		return "null"
	}
	return item.Value
}
