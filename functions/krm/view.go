package krm

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/yamllayout"
)

// A View is a list as plain values, for an interpreter that knows no nodes.
type View struct {
	Items engine.List
	// Config is nil if the list has none.
	Config engine.Value

	list  *List
	shown []int
}

// NewView reads the items of a list, but for KCLRun and PklRun, which may hold credentials.
func NewView(list *List) *View {
	v := &View{list: list}
	for i, item := range list.Items {
		if !isProgram(item) {
			v.shown, v.Items = append(v.shown, i), append(v.Items, valueOf(item.YNode()))
		}
	}
	if list.Config != nil {
		v.Config = valueOf(list.Config.YNode())
	}
	return v
}

// Apply lays items over the nodes that they came from, and adds results, which
// may be nil. The view is of no use afterwards.
func (v *View) Apply(items, results engine.Value) error {
	after, _, err := readOutput([]engine.Value{engine.Map{{Key: "items", Value: items}}}, nil)
	if err != nil {
		return err
	}
	reported, err := readResults(results, v.list.Items)
	if err != nil {
		return err
	}
	v.list.Items, v.list.Results = replace(v.list.Items, v.shown, v.Items, after), slices.Concat(v.list.Results, reported)
	return nil
}

// ParseNode reads one YAML value, with aliases expanded. Empty text is null.
func ParseNode(text string) (*yaml.Node, error) {
	var doc yaml.Node
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil {
		return nil, err
	}
	if len(doc.Content) == 0 {
		return nodeOf(engine.Null{}), nil
	}
	yamllayout.Spell(text, &doc)
	left := budget(maxAliased)
	return doc.Content[0], left.expand(doc.Content[0], 0, 0)
}

// PlainValue returns the value of a node that holds no aliases.
func PlainValue(n *yaml.Node) engine.Value { return valueOf(n) }

// Tracks reports whether an annotation is one by which an orchestrator follows an item.
func Tracks(annotation string) bool { return isBookkeeping(annotation) }
