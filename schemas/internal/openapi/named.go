package openapi

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

// LoadAs reads a JSON Schema as that of a namespaced kind, which it need not name itself. The error is a [diag.List].
func LoadAs(root *document.Node, gvk schema.GroupVersionKind, opts Options) (*schemas.Kind, error) {
	l := newLoader(root, opts)
	s := servedKind{node: root, Kind: schemas.Kind{Pos: root.Pos(), Group: gvk.Group, Version: gvk.Version, Name: gvk.Kind, Namespaced: true}}
	s.Schema = &schemas.Schema{Pos: s.Pos, Ref: l.define(root)}
	if err := l.finish(); err != nil {
		return nil, err
	}
	return s.kind(), nil
}
