package editor

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/tools/internal/composition/draft"
	"github.com/weft/weft/tools/internal/render/kustomize"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

// A folder is a project, or the folder of a file that is in none.
type folder struct {
	opts   workspace.Options
	opened time.Time
	// w is nil until the project can be opened. While weft.yaml has a fault, it is the last that could be.
	w     *workspace.Workspace
	fault error
	// steps is for those of a Kptfile, which are confined in any folder.
	steps  catalog.Env
	drafts *draft.Checker
}

// rootOf returns that of a file's project. As on the command line, a manifest that is in none belongs to the current folder.
func rootOf(path string) string {
	root, _ := project.FindRoot(filepath.Dir(path)) // The path is absolute.
	if isProgram(path) || project.IsDeclared(root) || disk.Exists(root, engines.KCL.Manifest) || disk.Exists(root, engines.Pkl.Manifest) {
		return root
	}
	// An editor may have been started in the top folder of all, or outside the file's repository.
	if here := disk.Real("."); disk.Contains(here, root) && here != filepath.Dir(here) && disk.Contains(kustomize.Reach(root, here), here) && !slices.Contains(workspace.SettingsFiles(root), path) {
		return here
	}
	return root
}

// folder returns the project at a root, which it opens if need be.
func (e *Editor) folder(root string) *folder {
	if p := e.projects[root]; p != nil {
		return p
	}
	p := &folder{opts: e.opts.Workspace, opened: time.Now(), drafts: &draft.Checker{Strict: e.opts.Flags.Strict}}
	p.opts.Dir, p.opts.Confined = root, !slices.ContainsFunc(e.opts.Trusted, func(dir string) bool { return disk.Contains(disk.Real(dir), root) })
	p.steps.Limits = p.opts.Limits
	p.steps.Engines = engines.New(engines.Options{Dir: root, Config: engine.Config{Limits: p.opts.Limits, Sandbox: new(engine.Sandbox)}})
	p.reopen(e.overlay)
	e.projects[root] = p
	return p
}

func (p *folder) reopen(overlay document.Overlay) {
	if p.w == nil {
		opts := p.opts
		opts.Overlay = overlay
		p.w, p.fault = workspace.Open(opts.Dir, opts)
	} else if next, err := p.w.Reopened(overlay); err == nil {
		p.w, p.fault = next, nil
	} else {
		p.w, p.fault = p.w.Revised(overlay), err
	}
	if p.fault == nil {
		p.steps.Registry = catalog.Registries(p.w.SchemaOptions())
	}
}

// context returns the one that all work on the project must have.
func (p *folder) context(ctx context.Context) context.Context {
	if p.opts.Confined {
		ctx, _ = confine.With(ctx)
	}
	return ctx
}

func (p *folder) close() {
	if _ = p.steps.Engines.Close(); p.w != nil { // No result depends on it.
		p.w.Close()
	}
}
