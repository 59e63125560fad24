package merge

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/yamllayout"
)

// kptfileLists names the items of a Kptfile's lists. Any other list is one value.
var kptfileLists = map[string]func(*yaml.Node) string{
	"mutators":       functionKey,
	"validators":     functionKey,
	"configMapExprs": firstOf("key", "keyExpr"),
	"configExprs":    firstOf("path"),
	"readinessGates": firstOf("conditionType"),
	"conditions":     firstOf("type"),
	"emails":         jsonOf,
	"keywords":       jsonOf,
}

func firstOf(keys ...string) func(*yaml.Node) string {
	return func(item *yaml.Node) string {
		for _, key := range keys {
			if value := yamllayout.Text(item, key); value != "" {
				return key + "=" + value
			}
		}
		return ""
	}
}

// root merges a whole resource.
func (w *walker) root(at spot, o, u, l *yaml.Node) *yaml.Node {
	if !w.kptfile {
		return w.value(at, o, u, l)
	}
	o, u = keepLocal(o, l, w.place.File), keepLocal(u, l, w.place.File)
	return w.detach(w.value(at, w.attach(o), w.attach(u), w.attach(l)), u, l)
}

// keepLocal returns a Kptfile that has the local one's value in each field that does not merge.
func keepLocal(n, local *yaml.Node, name string) *yaml.Node {
	if name == kptfile.Name {
		n = like(like(like(n, local, "metadata", "name"), local, "upstream"), local, "upstreamLock")
	}
	// This is the log of a render that took place elsewhere.
	return like(n, local, "status", "renderStatus")
}

// expressions merges an annotation that holds a function's expressions as YAML. It returns nil for any other value.
func (w *walker) expressions(at spot, o, u, l *yaml.Node) *yaml.Node {
	if !w.kptfile || at.key != expressionsKey || u == nil || l == nil {
		return nil
	}
	var nodes [3]*yaml.Node
	for i, n := range []*yaml.Node{o, u, l} {
		if n == nil {
			continue
		}
		var err error
		if nodes[i], err = krm.ParseNode(n.Value); err != nil || !is(nodes[i], yaml.MappingNode) {
			return nil
		}
	}
	inner := *w
	inner.offset, at.key = at.line, ""
	merged, err := yamllayout.Encode(inner.value(at, nodes[0], nodes[1], nodes[2]), false)
	if err != nil {
		return nil
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Style: yaml.LiteralStyle, Value: merged}
}
