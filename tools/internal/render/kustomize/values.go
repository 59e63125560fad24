package kustomize

import (
	"github.com/weft/weft/internal/document"
)

// settings returns a kustomization without the fields that a program left
// unset, and with each patch that it gave as data turned into text.
func settings(value *document.Node) *document.Node {
	var children []*document.Node
	for _, c := range value.Children() {
		switch isField := value.Type() == document.Object; {
		case isField && c.Type() == document.Null:
		case isField && c.Key() == "patch" && c.Type() >= document.Array:
			children = append(children, patchText(c).As(c.Key()))
		default:
			children = append(children, settings(c).As(c.Key()))
		}
	}
	switch value.Type() {
	case document.Object:
		return document.NewObject(children...)
	case document.Array:
		return document.NewArray(children...)
	default:
		return value
	}
}

func patchText(patch *document.Node) *document.Node {
	// YAML is better, as kustomize takes a scalar's quotes for its type.
	if text, err := document.FormatYAML(patch); err == nil {
		return document.NewString(string(text))
	}
	return document.NewString(patch.String())
}
