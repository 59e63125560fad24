package editor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

// IsStale reports whether weft generate would mend a finding of a file's project.
func (e *Editor) IsStale(name string) bool {
	root := rootOf(PathOf(name))
	e.mu.Lock()
	defer e.mu.Unlock()
	u := e.units[job{root: root, sort: settings}]
	if p := e.projects[root]; u == nil || p.w == nil {
		return false
	} else if p.w.Project.LacksModels() {
		return true
	}
	return slices.ContainsFunc(u.last.Findings, func(d diag.Diagnostic) bool { return d.Code == diag.StaleTypes })
}

// Generate runs weft generate for the project of a file. That reads the disk, so what it needs must be saved.
func (e *Editor) Generate(ctx context.Context, name string) error {
	root := rootOf(PathOf(name))
	e.mu.Lock()
	var p folder
	if open := e.projects[root]; open != nil {
		p = *open
	}
	overlay := e.overlay
	e.mu.Unlock()
	if p.w == nil || !project.IsDeclared(root) {
		return cmp.Or(p.fault, errors.New("the file is in no project"))
	}
	for _, path := range slices.Sorted(maps.Keys(overlay)) {
		if saved, _ := savedText(path); !bytes.Equal(document.Normalize([]byte(saved)), document.Normalize([]byte(overlay[path]))) && p.w.Reshapes(path, saved, overlay[path]) {
			return fmt.Errorf("save %s first", disk.RealName(root, path))
		}
	}
	saved, err := project.Find(root)
	ctx, refused := confine.Aside(p.context(ctx))
	if err == nil {
		err = workspace.Generate(ctx, saved, saved.Crossplane != nil)
	}
	if r := refused(); r != nil && err != nil {
		err = fmt.Errorf("it needs %s; trust the folder, or run it in a terminal", r.Need)
	}
	e.lookAtInputs()
	return diag.Of(err).Finished().Err()
}
