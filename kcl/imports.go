package kcl

import (
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/kcl/internal/link"
)

// absentModels has a warning for each import of models that are not there. A program that has run has used none of them.
func (p *plan) absentModels() (warnings diag.List) {
	for _, file := range p.Files {
		for _, path := range file.Absent {
			warnings.Addf(diag.Position{File: p.named(file.Path), Line: file.Missing[path]}, "", "the models have no %s; nothing uses this import, so remove it", path)
		}
	}
	return warnings.Coded(diag.MissingModel)
}

// Imports returns the dotted paths that a file imports. It takes any text.
func Imports(text string) (paths []string) {
	for _, found := range link.Imports(string(document.Text([]byte(text)))) {
		paths = append(paths, found.Path)
	}
	return paths
}
