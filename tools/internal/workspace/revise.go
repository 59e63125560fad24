package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/tools/internal/render/project"
)

// Revised returns a workspace whose Dir is its root with other unsaved text. It shares all that has been read
// of the project, so the change must not be one that [Workspace.Reshapes] it.
func (w *Workspace) Revised(overlay document.Overlay) *Workspace {
	opts := w.opts
	opts.Overlay = overlay
	return w.with(opts, w.minor)
}

// Reopened reads the project again. Unless it fails, the result has the warm engines, and is to be closed in w's place.
func (w *Workspace) Reopened(overlay document.Overlay) (*Workspace, error) {
	opts := w.opts
	opts.Overlay = overlay
	next, err := read(w.Project.Root, opts)
	if err != nil {
		return nil, err
	}
	if next.Engines, next.Steps = w.Engines, w.Steps; next.modelsDir() != w.modelsDir() {
		w.Close()
		next.startEngines()
	}
	return next, nil
}

// modelsDir is all that the engines know of the project but its root.
func (w *Workspace) modelsDir() string {
	if c := w.Project.Crossplane; c != nil {
		return c.Models(engines.KCL)
	}
	return ""
}

// Basis returns the paths from which the project, its schemas and its charts have been read. If one changes on disk, reopen the workspace.
func (w *Workspace) Basis() []string {
	var all inputs
	for _, file := range SettingsFiles(w.Project.Root) {
		all.add(file)
	}
	for _, root := range w.schemaRoots() {
		all.addTree(root)
	}
	w.chartFiles.tell(all.add)
	w.definers.tell(all.add)
	return all.list()
}

// SettingsFiles returns those that a project is opened from. They need not exist.
func SettingsFiles(root string) []string {
	return mapped([]string{project.ConfigName, project.LockName, project.CrossplaneName, project.UpboundName}, func(name string) string { return filepath.Join(root, name) })
}

func (w *Workspace) schemaRoots() []string {
	sources, _ := w.schemaSources()
	roots := slices.Concat(sources, w.Project.LocalCharts(), w.opts.paths(w.opts.Schemas))
	for _, s := range w.Project.Config.Schemas { // One that is missing may come back.
		roots = append(roots, w.opts.paths(s.Sources)...)
	}
	return slices.DeleteFunc(roots, func(name string) bool { return !project.IsLocal(name) })
}

// Reshapes reports whether an edit of a file from one text to another can change the project or its schemas.
func (w *Workspace) Reshapes(path, old, text string) bool {
	if slices.Contains(SettingsFiles(w.Project.Root), path) || w.definers.has(path) {
		return true
	}
	counts := project.MayDefine([]byte(old)) || project.MayDefine([]byte(text)) || strings.HasPrefix(filepath.Base(path), "values.")
	return slices.ContainsFunc(w.schemaRoots(), func(root string) bool {
		root = disk.Real(root)
		return root == path || counts && disk.Contains(root, path)
	})
}
