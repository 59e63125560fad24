package replacements

import (
	"context"
	"strings"

	"sigs.k8s.io/kustomize/api/filters/replacement"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog/internal/scalars"
	"github.com/weft/weft/internal/yamllayout"
)

// carrierKind is that of the resource which takes the source's value to the filter.
const carrierKind = "WeftReplacementSource"

func (f Function) write(ctx context.Context, value *yaml.RNode, t *types.TargetSelector, items []*yaml.RNode) error {
	selector, err := types.NewTargetSelectorRegex(t)
	if err != nil {
		return err
	}
	carrier := yaml.MustParse("{apiVersion: v1, kind: " + carrierKind + ", metadata: {name: source}}")
	yamllayout.Set(carrier.YNode(), "value", value.YNode())
	id := resid.ResId{Gvk: resid.Gvk{Kind: carrierKind}}
	// Identities are matched here, once, since a write may change them.
	one := types.TargetSelector{
		Select:  &types.Selector{LabelSelector: t.Select.LabelSelector, AnnotationSelector: t.Select.AnnotationSelector},
		Reject:  []*types.Selector{{ResId: id}},
		Options: t.Options,
	}
	for _, r := range t.Reject {
		one.Reject = append(one.Reject, &types.Selector{LabelSelector: r.LabelSelector, AnnotationSelector: r.AnnotationSelector})
	}
	filter := replacement.Filter{Replacements: []types.Replacement{{
		Source: &types.SourceSelector{ResId: id, FieldPath: "value"}, Targets: []*types.TargetSelector{&one},
	}}}
	paths := t.FieldPaths
	if len(paths) == 0 {
		paths = []string{types.DefaultReplacementFieldPath}
	}
	lenient := f.Tag == "v0.1.0" || f.Tag == "v0.1.1"
	for _, item := range items {
		if id := resid.FromRNode(item); !selector.Selects(id) || selector.RejectsAny([]resid.ResId{id}) {
			continue
		}
		for _, path := range paths {
			one.FieldPaths = []string{path}
			before := snapshot(nil, item.YNode())
			_, err := filter.Filter([]*yaml.RNode{carrier, item})
			if err != nil && (!lenient || !strings.HasPrefix(err.Error(), "unable to find field")) {
				return scalars.Fault(item, path, err)
			}
			for _, s := range before {
				s.settle(value.YNode(), t.Options)
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// A scalar is a node with the text that it had before the filter ran.
type scalar struct {
	node *yaml.Node
	old  string
}

func snapshot(all []scalar, n *yaml.Node) []scalar {
	if n.Kind == yaml.ScalarNode {
		return append(all, scalar{n, n.Value})
	}
	for _, c := range n.Content {
		all = snapshot(all, c)
	}
	return all
}

// settle mends what the filter did to a scalar, of which it changes only the text.
func (s scalar) settle(value *yaml.Node, o *types.FieldOptions) {
	switch n := s.node; {
	case n.Value == s.old:
	case value.Kind != yaml.ScalarNode && n.Value == "":
		*n = *yaml.CopyYNode(value)
	case s.isJoined(value.Value, o):
		n.Value = s.old
	case n.ShortTag() != yaml.NodeTagString:
		// The old tag may not fit, as in !!int web.
		scalars.Put(n, n.Value)
	}
}

// isJoined reports whether the options add a piece at an end that has it already.
func (s scalar) isJoined(piece string, o *types.FieldOptions) bool {
	if o == nil || o.Delimiter == "" {
		return false
	}
	if o.Index < 0 {
		return strings.HasPrefix(s.old, piece+o.Delimiter)
	}
	return o.Index > strings.Count(s.old, o.Delimiter) && strings.HasSuffix(s.old, o.Delimiter+piece)
}
