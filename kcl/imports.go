package kcl

import (
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/kcl/internal/link"
)

// Imports returns the dotted paths that a file imports. It takes any text.
func Imports(text string) (paths []string) {
	for _, found := range link.Imports(string(document.Text([]byte(text)))) {
		paths = append(paths, found.Path)
	}
	return paths
}
