package workspace

import (
	"context"
	"slices"
	"sync"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/tools/internal/render/project"
)

// Programs stand where files can, for a command whose inputs may be in several projects.
// Goroutines can share them. They must be closed.
type Programs struct {
	Options Options
	// Stale has the warnings about each project whose programs have run. Read it once all have.
	Stale diag.List

	mu         sync.Mutex
	open       []*Workspace
	renderings []*Rendering
}

// Workspace returns that of the project which holds a path.
func (p *Programs) Workspace(path string) (*Workspace, error) {
	root, err := project.FindRoot(FolderOf(p.Options.path(path)))
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.open, func(w *Workspace) bool { return w.Project.Root == root }); i >= 0 {
		return p.open[i], nil
	}
	w, err := Open(path, p.Options)
	if err == nil {
		p.open = append(p.open, w)
	}
	return w, err
}

// Objects runs a program, and returns its objects unchecked.
func (p *Programs) Objects(ctx context.Context, file string, arguments ...string) ([]*document.Document, error) {
	w, err := p.Workspace(file)
	if err != nil {
		return nil, err
	}
	r, err := w.Run(ctx, Target{Target: project.Target{Program: file, Arguments: arguments}, onlyObjects: true})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Stale, p.renderings = append(p.Stale, w.Stale()...).Sorted(), append(p.renderings, r)
	return r.Objects, err
}

// Place is [Rendering.Place] for all that have run.
func (p *Programs) Place(ctx context.Context, found diag.List) diag.List {
	p.mu.Lock()
	renderings := slices.Clone(p.renderings)
	p.mu.Unlock()
	for _, r := range renderings {
		found = r.Place(ctx, found)
	}
	return found
}

// Close closes the workspaces.
func (p *Programs) Close() {
	for _, w := range p.open {
		w.Close()
	}
}
