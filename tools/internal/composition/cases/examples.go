package cases

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/tools/internal/composition/compose"
	"github.com/weft/weft/tools/internal/render/project"
)

// Definitions returns the files of a project that have XRDs or Compositions, outside its tests and examples.
func Definitions(p *project.Project) (files []string, err error) {
	dir := p.Root
	if p.Crossplane != nil {
		dir = p.Crossplane.APIs
	}
	if !disk.IsDir(dir) {
		return nil, nil
	}
	tests, examples := Folders(p)
	err = walk(dir, func(dir string, names []string) {
		for _, name := range names {
			if !isData(name) && engines.LanguageOf(name) == nil || disk.Contains(examples, dir) || disk.Contains(tests, dir) {
				continue
			}
			if text := textOf(dir, name); bytes.Contains(text, []byte("compositeTypeRef")) || bytes.Contains(text, []byte("CompositeResourceDefinition")) {
				files = append(files, project.Shown(filepath.Join(dir, name)))
			}
		}
	})
	slices.Sort(files)
	return files, err
}

// Folders returns where a project keeps its tests and its examples. They need not exist.
func Folders(p *project.Project) (tests, examples string) {
	if p.Crossplane != nil {
		return p.Crossplane.Tests, p.Crossplane.Examples
	}
	return filepath.Join(p.Root, testsFolder), filepath.Join(p.Root, "examples")
}

// Examples returns a case for each XR among a project's examples, and each Composition of some definitions that can serve it.
// The other objects there are what its steps can require.
func Examples(ctx context.Context, r *compose.Renderer, p *project.Project, definitions []compose.Source) (all []*Case, problems diag.List) {
	_, examples := Folders(p)
	if !disk.IsDir(examples) {
		return nil, nil
	}
	var others []*document.Document
	err := walk(project.Shown(examples), func(dir string, names []string) {
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return !isData(name) }) {
			docs, err := r.Documents(ctx, filepath.Join(dir, name))
			problems = append(problems, diag.Of(err)...)
			for _, doc := range docs {
				served := For(doc, definitions)
				for _, c := range served {
					c.File = filepath.Join(dir, name)
				}
				if _, err := compose.ObjectOf(doc); err == nil && len(served) == 0 && doc.Kind != "Secret" {
					others = append(others, doc)
				}
				all = append(all, served...)
			}
		}
	})
	for _, c := range all {
		c.Required = others
	}
	return all, append(problems, diag.Of(err)...)
}

// For returns a case for each Composition that can serve an XR, under the Composition's name.
func For(xr *document.Document, definitions []compose.Source) (all []*Case) {
	var xrd compose.Source
	for _, s := range definitions {
		for _, doc := range s.Docs {
			one := compose.Source{File: s.File, Docs: []*document.Document{doc}}
			spec := doc.Root.Get("spec")
			if c, err := compose.FindComposition(s.File, one.Docs); err == nil && c.Serves(xr) {
				all = append(all, &Case{Name: c.Metadata.Name, XR: xr, Pipeline: one})
			} else if doc.Kind == "CompositeResourceDefinition" && spec.Get("names", "kind").Text() == xr.Kind && strings.HasPrefix(xr.APIVersion, spec.Get("group").Text()+"/") {
				xrd = one
			}
		}
	}
	for _, c := range all {
		c.XRD = xrd
	}
	return all
}
