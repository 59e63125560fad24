package gen

import (
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

// A Printer writes a program as source, laid out as the language's formatter would.
// A resource that its type cannot hold unchanged is written without it, and misfits
// say why.
type Printer func(Program) (source []byte, misfits diag.List)

// A Program is manifests to be written as source, in order.
type Program struct {
	Resources []Resource
	// Comments holds the lines to put above a value, without comment marks.
	Comments map[*document.Node][]string
	// Layers, if there are any, make the program's items of its resources. Each comes after its bases.
	Layers []Layer
	// Library is how a Pkl program reaches the folder of knit's modules.
	Library string
}

// OverlayArgument chooses among the overlays of a program that has several.
const OverlayArgument = "overlay"

// A Layer is a kustomization. One that is no overlay is a base.
type Layer struct {
	Name          string
	Kustomization *document.Node
	Parts         []Part
	IsOverlay     bool
}

// A Part is one of the resources of a layer: the program's resource at an index, or else its layer.
type Part struct {
	Index   int
	IsLayer bool
}

// A Resource is a manifest and its type, which is nil if it has none.
type Resource struct {
	*document.Document
	Type *Type
	// Footer holds the lines of a comment to put after it.
	Footer []string
}

// A Type is a kind in a generated package.
type Type struct {
	IndexEntry
	// Package is how the program reaches the package's root: the start of an import
	// path with its last dot in KCL, and a folder in Pkl.
	Package string
	Source  *schemas.Kind
}
