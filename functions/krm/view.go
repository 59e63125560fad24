package krm

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/document"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/yamllayout"
)

// A View is a list as plain values, for an interpreter that knows no nodes.
type View struct {
	Items []*document.Node
	// Config is nil if the list has none.
	Config *document.Node

	list  *List
	shown []int
}

// NewView reads the items of a list, but for KCLRun and PklRun, which may hold credentials.
func NewView(list *List) *View {
	v := &View{list: list}
	for i, item := range list.Items {
		if !isProgram(item) {
			v.shown, v.Items = append(v.shown, i), append(v.Items, yamllayout.Value(item.YNode()))
		}
	}
	if list.Config != nil {
		v.Config = yamllayout.Written("", list.Config.YNode())
	}
	return v
}

// Apply lays items over the nodes that they came from, and adds results, which
// may be nil. The view is of no use afterwards.
func (v *View) Apply(items, results *document.Node) error {
	after, _, err := readOutput([]*document.Node{document.NewObject(items.As("items"))}, nil)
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
		return document.ToYAML(document.NewNull()), nil
	}
	yamllayout.Spell(text, &doc)
	return doc.Content[0], settle(doc.Content[0], document.NewExpander("", len(text)), 0)
}

// Tracks reports whether an annotation is one by which an orchestrator follows an item.
func Tracks(annotation string) bool { return isBookkeeping(annotation) }
