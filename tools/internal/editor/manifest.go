package editor

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/assist"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

// maxDefined is how many files' kinds are kept.
const maxDefined = 10_000

// defined are the kinds of one version of a file.
type defined struct {
	stamp   workspace.Stamp
	unsaved string
	kinds   []*schemas.Kind
}

// Manifest returns an open file of YAML or JSON with the schemas that it is judged by. It reports whether there is such a file.
func (e *Editor) Manifest(ctx context.Context, name string) (assist.File, bool) {
	path := e.pathOf(name)
	text, isOpen := e.Text(path)
	isNew := len(text) < 1<<12 && len(bytes.Fields(project.WithoutComments([]byte(strings.ReplaceAll(text, "---", ""))))) <= 1
	if !isOpen || !source.HoldsDocuments(path) || !typeField().MatchString(text) && (!isNew || filepath.Ext(path) == ".json") {
		return assist.File{}, false
	}
	e.mu.Lock()
	var p folder
	if b := e.files[path]; b != nil && e.projects[b.root] != nil {
		p = *e.projects[b.root]
	}
	e.mu.Unlock()
	if p.w == nil {
		return assist.File{}, false
	}
	var t workspace.Target
	files := []string{path}
	for _, u := range slices.Backward(e.uses(path)) {
		if files = append(files, u.parts...); u.name != "" && u.root == p.opts.Dir {
			t = u.target(p.w, e.opts.Flags)
		}
	}
	known, err := p.w.Described(p.context(ctx), t)
	if err != nil { // It is a mark of the project's.
		return assist.File{}, false
	}
	if kinds := e.kindsIn(ctx, files, p.w.Options().Overlay); len(kinds) > 0 {
		known = known.Preferring(kinds)
	}
	return assist.File{Name: path, Text: text, Known: known}, true
}

// kindsIn returns those of the CRDs and XRDs in some files.
func (e *Editor) kindsIn(ctx context.Context, files []string, overlay document.Overlay) (all []*schemas.Kind) {
	for _, path := range dataFiles(files, overlay) {
		now := defined{stamp: workspace.StampOf(path), unsaved: overlay[path]}
		held, _ := e.defined.Get(path)
		if last, ok := held.(defined); ok && last.stamp == now.stamp && last.unsaved == now.unsaved {
			all = append(all, last.kinds...)
			continue
		}
		objects.Each(ctx, setOf(ctx, []string{path}, overlay), source.DefinitionMark, source.Define, func(def *source.Definition) {
			if def != nil {
				now.kinds = append(now.kinds, def.Kinds...)
			}
		}, func(diag.List) {})
		if all = append(all, now.kinds...); ctx.Err() == nil {
			e.defined.Add(path, now)
		}
	}
	return all
}

// Neighbours returns the objects, as they are written, that a file's references may lead to: those of its jobs, and of its folder.
func (e *Editor) Neighbours(ctx context.Context, name string) (docs []*document.Document) {
	path := e.pathOf(name)
	files, isAlone := []string{path}, true
	for _, u := range e.uses(path) {
		files, isAlone = append(files, u.parts...), isAlone && u.path == path
	}
	if isAlone {
		entries, _ := os.ReadDir(filepath.Dir(path)) // It has only itself then.
		for _, entry := range entries {
			files = append(files, filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
	e.mu.Lock()
	overlay := e.overlay
	e.mu.Unlock()
	keep := func(doc *document.Document) *document.Document { return doc }
	objects.Each(ctx, setOf(ctx, dataFiles(files, overlay), overlay), "", keep, func(doc *document.Document) { docs = append(docs, doc) }, func(diag.List) {})
	return docs
}

func dataFiles(paths []string, overlay document.Overlay) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), func(path string) bool {
		return !source.HoldsDocuments(path) || overlay[path] == "" && !disk.IsFile(path)
	})
}

func setOf(ctx context.Context, files []string, overlay document.Overlay) objects.Set {
	inputs, _ := source.Inputs(ctx, files, source.Options{Overlay: overlay}) // Each is a local file.
	return objects.Of().And(inputs...)
}
