package openapi

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

// LoadAs reads a JSON Schema as that of a namespaced kind, which it need not name itself. The error is a [diag.List].
func LoadAs(doc *document.Document, gvk schema.GroupVersionKind, opts Options) (*schemas.Kind, error) {
	l := newLoader(doc.Root, opts)
	s := servedKind{node: doc.Root, Kind: schemas.Kind{Pos: doc.Root.Pos(), Group: gvk.Group, Version: gvk.Version, Name: gvk.Kind, Namespaced: true}}
	s.Schema = &schemas.Schema{Pos: s.Pos, Ref: l.define(doc.Root)}
	if err := l.finish(); err != nil {
		return nil, err
	}
	return s.kind(), nil
}
