package krm

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/comments"
	"sigs.k8s.io/kustomize/kyaml/order"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// Restore gives an item that another process returned what most YAML libraries lose of the one
// that was sent: comments, the order of keys, and the spelling of the values that are still the same.
func Restore(sent, item *yaml.RNode) error {
	// A function that kept these quotes changes no style by accident.
	id := yamllayout.Get(item.YNode(), "metadata", "annotations", bookkeeping.ID)
	keepsStyles := id != nil && id.Style == yaml.SingleQuotedStyle
	if !slices.Equal(commentWords(nil, sent.YNode()), commentWords(nil, item.YNode())) { // Copying is slow.
		if err := comments.CopyComments(sent, item); err != nil {
			return err
		}
	}
	yamllayout.Respell(sent.YNode(), item.YNode(), keepsStyles, func(was, is *yaml.Node) bool {
		if yamllayout.Equal(was, is) {
			return true
		}
		// A bare yes that comes back as the string that kyaml takes it for has not been changed.
		return document.Equal(yamllayout.Value(was), yamllayout.Value(is)) || !keepsStyles && document.Equal(yamllayout.Written("", was), yamllayout.Written("", is))
	})
	return order.SyncOrder(sent, item)
}
