package cases

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/tools/internal/composition/compose"
	"github.com/weft/weft/tools/internal/render/project"
)

const compositionMark, xrdMark = "compositeTypeRef", "CompositeResourceDefinition"

// Definitions returns the files of a project that have XRDs or Compositions, outside its tests and examples.
func Definitions(p *project.Project) ([]string, error) {
	return having(p, apis(p), nil, compositionMark, xrdMark)
}

// XRDs is [Definitions] without the files that have only Compositions.
func XRDs(p *project.Project) ([]string, error) { return having(p, apis(p), nil, xrdMark) }

// Pipelines returns the files that have Compositions or Operations, saved or not, outside a project's tests and examples.
func Pipelines(p *project.Project, overlay document.Overlay) ([]string, error) {
	return having(p, p.Root, overlay, "functionRef")
}

func apis(p *project.Project) string {
	if p.Crossplane != nil {
		return p.Crossplane.APIs
	}
	return p.Root
}

// having returns the files and programs below a folder that have one of some words.
func having(p *project.Project, dir string, overlay document.Overlay, words ...string) (files []string, err error) {
	if !disk.IsDir(dir) {
		return nil, nil
	}
	tests, examples := Folders(p)
	err = output.Walk(dir, func(dir string, names []string) {
		for file := range overlay {
			if filepath.Dir(file) == dir && !slices.Contains(names, filepath.Base(file)) {
				names = append(names, filepath.Base(file))
			}
		}
		for _, name := range names {
			if !isData(name) && engines.LanguageOf(name) == nil || disk.Contains(examples, dir) || disk.Contains(tests, dir) {
				continue
			}
			text := textOf(dir, name)
			if unsaved, ok := overlay.Unsaved(filepath.Join(dir, name)); ok {
				text = withoutComments([]byte(unsaved))
			}
			if slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) }) {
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
	err := output.Walk(project.Shown(examples), func(dir string, names []string) {
		for _, name := range names {
			if !isData(name) && (engines.LanguageOf(name) == nil || !namesXR(textOf(dir, name), definitions)) {
				continue
			}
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

// namesXR reports whether a text has the kind of an XR or a claim that is defined.
func namesXR(text []byte, definitions []compose.Source) bool {
	for _, s := range definitions {
		for _, doc := range s.Docs {
			for _, field := range []string{"compositeTypeRef", "claimNames"} {
				if kind := doc.Root.Get("spec", field, "kind").Text(); kind != "" && bytes.Contains(text, []byte(kind)) {
					return true
				}
			}
		}
	}
	return false
}

// For returns a case for each Composition that can serve an XR or a claim, under the Composition's name.
func For(xr *document.Document, definitions []compose.Source) (all []*Case) {
	var (
		xrd          compose.Source
		compositions []compose.Source
	)
	for _, s := range definitions {
		for _, doc := range s.Docs {
			one, spec := compose.Source{File: s.File, Docs: []*document.Document{doc}}, doc.Root.Get("spec")
			switch {
			case doc.Kind == "Composition":
				compositions = append(compositions, one)
			case doc.Kind != "CompositeResourceDefinition" || !strings.HasPrefix(xr.APIVersion, spec.Get("group").Text()+"/"):
			case spec.Get("names", "kind").Text() == xr.Kind:
				xrd = one
			case spec.Get("claimNames", "kind").Text() == xr.Kind:
				xrd, xr = one, claimed(xr, spec.Get("names", "kind"))
			}
		}
	}
	for _, s := range compositions {
		if ref := s.Docs[0].Root.Get("spec", "compositeTypeRef"); ref.Get("kind").Text() != xr.Kind {
			continue
		}
		if c, err := compose.FindComposition(s.File, s.Docs); err == nil && c.Serves(xr) {
			all = append(all, &Case{Name: c.Metadata.Name, XR: xr, Pipeline: s, XRD: xrd})
		}
	}
	return all
}

// claimed returns the XR that Crossplane would make for a claim.
func claimed(claim *document.Document, kind *document.Node) *document.Document {
	name := document.NewString(claim.Root.Get("metadata", "name").Text())
	namespace := cmp.Or(claim.Root.Get("metadata", "namespace"), document.NewString("default"))
	xr := claim.Root.With(kind, "kind").With(nil, "metadata", "namespace").
		With(name, "metadata", "labels", "crossplane.io/claim-name").With(namespace, "metadata", "labels", "crossplane.io/claim-namespace").
		With(document.NewObject(claim.Root.Get("apiVersion"), claim.Root.Get("kind"), name.As("name"), namespace.As("namespace")), "spec", "claimRef")
	for _, field := range []string{"compositeDeletePolicy", "resourceRef", "writeConnectionSecretToRef"} {
		xr = xr.With(nil, "spec", field)
	}
	return document.Of(xr)
}
