package krm

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/comments"
	"sigs.k8s.io/kustomize/kyaml/order"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/yamllayout"
)

// Restore gives an item that another process returned what most YAML libraries lose of the one
// that was sent: comments, the order of keys, and the spelling of the values that are still the same.
func Restore(sent, item *yaml.RNode) error {
	// A function that kept these quotes changes no style by accident.
	id := child(child(child(item.YNode(), "metadata"), "annotations"), bookkeeping.ID)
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
		a, b := valueOf(was), valueOf(is)
		if on, ok := yamllayout.OldBool(was); ok && (b == engine.Bool(on) || keepsStyles) {
			return b == engine.Bool(on)
		}
		// JSON has one type for 1.0 and 1.
		f, isFloat := a.(engine.Float)
		i, isInt := b.(engine.Int)
		return a == b || isFloat && isInt && f == engine.Float(i)
	})
	return order.SyncOrder(sent, item)
}
