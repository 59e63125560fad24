package workspace

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/kustomize"
)

// manifests are the objects at some paths, with the result of each kustomization in place of its parts.
type manifests struct {
	objects.Set
	// problems are those of finding and building them.
	problems diag.List
	// files counts all that were found.
	files  int
	builds map[string]*build
}

type build struct {
	*kustomize.Folder
	computed document.Computed
}

// manifests builds each kustomization that no other uses.
func (w *Workspace) manifests(ctx context.Context, paths []string, known *registry.Registry) manifests {
	inputs, problems := source.Inputs(ctx, w.opts.paths(paths), source.Options{Stdin: w.opts.Stdin, Overlay: w.opts.Overlay})
	m := manifests{problems: problems, files: len(inputs), builds: map[string]*build{}}
	opts := kustomize.Options{Root: w.Project.Root, Pins: w.Project.Lock, Fetch: w.opts.Fetch}
	opts.Registry = func(context.Context) (*registry.Registry, diag.List, error) { return known, nil, nil }
	var files, broken []string
	used := map[string]bool{}
	for _, in := range inputs {
		file := in.File()
		if !kustomize.IsFile(file, func() ([]byte, error) { return in.Read(ctx) }) {
			continue
		}
		b := &build{Folder: kustomize.Open(ctx, opts, file), computed: document.Computed{Name: file}}
		m.builds[file], files = b, append(files, file)
		for _, path := range b.Uses {
			used[path] = true
		}
		// Which of its files are patches is not known.
		if len(b.Fault) > 0 {
			broken = append(broken, disk.Real(filepath.Dir(file)))
		}
	}
	var built []*document.Document
	for _, file := range files {
		b := m.builds[file]
		if !used[disk.Real(file)] && !b.IsComponent() {
			for _, manifest := range b.Build(ctx) {
				built = append(built, b.computed.Add(manifest, nil)...)
			}
		}
		m.problems = slices.Concat(m.problems, b.Fault, b.Warnings).Sorted()
	}
	m.Set = objects.Of(built...).And(slices.DeleteFunc(inputs, func(in source.Input) bool {
		if len(files) == 0 || in.File() == "" {
			return false
		}
		path := disk.Real(in.File())
		return m.builds[in.File()] != nil || used[path] || slices.ContainsFunc(broken, func(dir string) bool { return disk.Contains(dir, path) })
	})...)
	return m
}

// place moves the findings about built objects to the files that they were built from.
func (m manifests) place(found diag.List) diag.List {
	var files []string
	found.Moved(func(pos *diag.Position) { files = append(files, pos.File) })
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		b := m.builds[file]
		if b == nil {
			continue
		}
		found = b.computed.Place(found, func(values []document.Found) []document.Trail {
			trails := make([]document.Trail, len(values))
			for i, v := range values {
				kustomization := diag.Position{File: file}
				if trails[i].Pos = cmp.Or(b.Origin(v.Document.Root, v.Node), kustomization); trails[i].Pos.File != file {
					trails[i].Related = []diag.Related{{Message: "as built by", Pos: kustomization}}
				}
			}
			return trails
		})
	}
	return found
}

func noFiles(paths []string) (problems diag.List) {
	for _, path := range paths {
		problems.Addf(diag.Position{File: path}, "", "there is no .yaml, .yml or .json file to check")
	}
	return problems
}
