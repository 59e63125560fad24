package krm

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/document"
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
func NewView(list *List) *View { return newView(list, &spec{}) }

func newView(list *List, s *spec) *View {
	v := &View{list: list}
	for i, item := range list.Items {
		if !isProgram(item) && s.selects(yamllayout.Named(item.YNode())) {
			v.shown, v.Items = append(v.shown, i), append(v.Items, yamllayout.Value(item.YNode()))
		}
	}
	if list.Config != nil {
		v.Config = yamllayout.Written("", list.Config.YNode())
	}
	return v
}

// Apply lays the items that a program has printed over the nodes that they came
// from, and adds its results. The view is of no use afterwards.
func (v *View) Apply(docs ...*document.Node) error {
	after, reported, err := readOutput(docs, v.Items)
	if err != nil {
		return err
	}
	// Results are about the items as the program saw them, before any is renamed.
	results, err := readResults(reported, v.list.Items)
	if err != nil {
		return err
	}
	v.list.Items, v.list.Results = replace(v.list.Items, v.shown, v.Items, after), append(v.list.Results, results...)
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
	if err := settle(doc.Content[0], document.NewExpander("", len(text)), 0); err != nil {
		return nil, explain("input", []byte(text), err)
	}
	return doc.Content[0], nil
}
