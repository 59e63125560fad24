package kustomize

import (
	"github.com/weft/weft/internal/document"
)

// settings returns a kustomization without the fields that a program left
// unset, and with each patch that it gave as data turned into text.
func settings(value *document.Node) *document.Node {
	if value.Type() == document.Array {
		return document.ArrayOf(value.Items(), settings)
	}
	if value.Type() != document.Object {
		return value
	}
	var fields []*document.Node
	for _, f := range value.Fields() {
		if f.Key() == "patch" && f.Type() >= document.Array {
			fields = append(fields, patchText(f).As(f.Key()))
		} else if f.Type() != document.Null {
			fields = append(fields, settings(f).As(f.Key()))
		}
	}
	return document.NewObject(fields...)
}

func patchText(patch *document.Node) *document.Node {
	// YAML is better, as kustomize takes a scalar's quotes for its type.
	if text, err := document.FormatYAML(patch); err == nil {
		return document.NewString(string(text))
	}
	return document.NewString(patch.String())
}
