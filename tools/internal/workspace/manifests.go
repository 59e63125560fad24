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
	"github.com/weft/weft/schemas/validate"
	"github.com/weft/weft/tools/internal/render/kustomize"
	"github.com/weft/weft/tools/internal/render/project"
)

// manifests are the objects at some paths, with the result of each kustomization in place of its parts.
type manifests struct {
	objects.Set
	// problems are those of finding and building them.
	problems diag.List
	// files counts all that were found.
	files  int
	builds map[string]*build
	// built names the kustomizations whose results are in the set.
	built []string
	// mayBeApart means that they are no target, so those may be for different clusters.
	mayBeApart bool
}

type build struct {
	*kustomize.Folder
	computed document.Computed
	objects  []*document.Document
}

// manifests builds each kustomization that no other uses. Where that fails, only its patches are left out.
func (w *Workspace) manifests(ctx context.Context, paths []string, known *registry.Registry, reads func(path string)) manifests {
	inputs, problems := source.Inputs(ctx, w.opts.paths(paths), source.Options{Stdin: w.opts.Stdin, Overlay: w.opts.Overlay})
	m := manifests{problems: problems, files: len(inputs), builds: map[string]*build{}}
	inputs, charts := withoutCharts(inputs)
	m.problems = append(m.problems, charts...)
	opts := w.KustomizeOptions()
	opts.Source = reads
	opts.Registry = func(context.Context) (*registry.Registry, diag.List, error) { return known, nil, nil }
	var (
		builds []*build
		causes diag.List
	)
	// parts has the real paths of the files that are not to be judged by themselves.
	parts := map[string]bool{}
	for _, in := range inputs {
		if file := in.File(); kustomize.IsFile(file, func() ([]byte, error) { return in.Read(ctx) }) {
			m.builds[file] = &build{Folder: kustomize.Open(ctx, opts, file), computed: document.Computed{Name: file}}
			builds = append(builds, m.builds[file])
		}
	}
	// A kustomization uses more files than its bases do, so it comes before them.
	for _, b := range slices.SortedStableFunc(slices.Values(builds), func(a, b *build) int { return len(b.Uses) - len(a.Uses) }) {
		if parts[disk.Real(b.computed.Name)] {
			continue
		}
		own := b.Patches()
		if manifests, ok := b.Build(ctx); ok {
			for _, manifest := range manifests {
				b.objects = append(b.objects, b.computed.Add(manifest, nil)...)
			}
			own, m.built = b.Uses, append(m.built, b.computed.Name)
		}
		for _, path := range own {
			parts[path] = true
		}
		// A file that is not YAML may be among those that the check gets.
		if causes = append(causes, b.Causes()...); len(b.Fault) > 0 && b.Fault[0].Code == diag.Syntax {
			causes, b.Fault = append(causes, b.Fault...), nil
		}
		m.problems = slices.Concat(m.problems, b.Fault, b.Warnings).Sorted()
	}
	var built []*document.Document
	for _, b := range builds {
		built = append(built, b.objects...)
	}
	inputs = slices.DeleteFunc(inputs, func(in source.Input) bool {
		return len(builds) > 0 && in.File() != "" && (m.builds[in.File()] != nil || parts[disk.Real(in.File())])
	})
	if len(causes) > 0 {
		// The check reports the mistakes of the files that it gets.
		isChecked := map[string]bool{}
		for _, in := range inputs {
			isChecked[disk.Real(in.File())] = true
		}
		m.problems = append(m.problems, causes.Filter(func(d diag.Diagnostic) bool { return !isChecked[disk.Real(d.Pos.File)] })...).Sorted()
	}
	m.Set = objects.Of(built...).And(inputs...)
	return m
}

// place moves the findings about built objects to the files that they were built from.
func (m manifests) place(found diag.List) diag.List {
	var files []string
	for _, d := range found {
		files = append(files, d.Pos.File)
		for _, related := range d.Related {
			files = append(files, related.Pos.File)
		}
	}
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

// read is [Workspace.Run] for plain manifests. Of a folder with a kustomization, it takes only what that builds.
func (w *Workspace) read(ctx context.Context, t Target) (*Rendering, error) {
	r, path := w.newRendering(t), t.Path
	if file := kustomize.FileIn(w.opts.path(path)); file != "" {
		r.inputs.add(w.opts.path(path))
		path = filepath.Join(path, filepath.Base(file))
	}
	if r.inputs.addTree(w.opts.path(path)); !project.IsLocal(path) {
		r.inputs.volatile.Store(true)
	}
	for file := range w.opts.Overlay {
		if r.inputs.has(filepath.Dir(file)) && disk.Contains(disk.Real(w.opts.path(path)), file) {
			r.inputs.add(file)
		}
	}
	known, _, err := w.TrustedSchemas(ctx)
	if err != nil {
		return r, err
	}
	m := w.manifests(ctx, []string{path}, known, r.inputs.add)
	r.read, m.mayBeApart = &m, t.Name == ""
	problems := m.problems
	objects.Each(ctx, m.Set, "", func(doc *document.Document) *document.Document { return doc }, func(doc *document.Document) {
		if validate.IsManifest(doc.Root) {
			r.Manifests, r.Objects = append(r.Manifests, doc.Root), append(r.Objects, doc)
		}
		if t.Unchecked {
			problems = append(problems, doc.Duplicates...)
		}
	}, func(unreadable diag.List) { problems = append(problems, unreadable...) })
	r.add(problems.Warnings())
	return r, cmp.Or(ctx.Err(), problems.Errors().Err())
}
