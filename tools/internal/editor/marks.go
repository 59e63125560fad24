package editor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/tools/internal/workspace"
)

// maxMarks is how many findings one file shows.
const maxMarks = 500

// Marks are all the findings in one file.
type Marks struct {
	// Name is the editor's own for a file that is open. Text and Version are set only for such a file.
	Name     string
	IsOpen   bool
	Text     string
	Version  int32
	Findings diag.List
}

// Next waits until the marks of some files have changed, or all jobs have ended after a change. Then each
// open file has had marks for its version. It is for one goroutine, and fails only if ctx ends.
func (e *Editor) Next(ctx context.Context) (changed []Marks, isIdle bool, err error) {
	for len(changed) == 0 && !isIdle {
		select {
		case <-ctx.Done():
			return nil, false, ctx.Err()
		case <-e.news:
		}
		e.mu.Lock()
		isIdle = !e.isAnnounced && !e.isBusy()
		changed, e.isAnnounced = e.changedMarks(), e.isAnnounced || isIdle
		e.mu.Unlock()
	}
	return changed, isIdle, nil
}

// Shown returns the marks that [Editor.Next] gave last for a file.
func (e *Editor) Shown(name string) Marks {
	path := e.pathOf(name)
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.shown[path]
}

func (e *Editor) isBusy() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(e.units)), func(u *unit) bool { return u.run != nil })
}

func (e *Editor) changedMarks() (changed []Marks) {
	found, isAwaited := map[string]diag.List{}, map[string]bool{}
	// A job that reaches a link's target names that.
	known := map[string]string{}
	for path, b := range e.files {
		found[path], known[b.target] = nil, path
	}
	for path := range e.shown {
		found[path] = nil
	}
	for _, u := range e.sortedUnits() {
		for _, d := range u.last.Findings {
			switch path := cmp.Or(known[d.Pos.File], d.Pos.File); {
			case u.run == nil:
				found[path] = append(found[path], d)
			case time.Since(u.since) < patience: // Its old marks are better left for the editor to move with the text.
				isAwaited[path] = true
			}
		}
	}
	isBusy := e.isBusy()
	for _, path := range slices.Sorted(maps.Keys(found)) {
		old, now := e.shown[path], Marks{Name: path, Findings: merged(found[path])}
		if b := e.files[path]; b != nil {
			now.Name, now.IsOpen, now.Text, now.Version = b.name, true, b.text, b.version
		}
		isSame := old.Findings.Error() == now.Findings.Error()
		if isAwaited[path] || isSame && (isBusy || old.IsOpen == now.IsOpen && old.Version == now.Version && old.Text == now.Text) {
			continue
		}
		if old.Name != now.Name && len(old.Findings) > 0 {
			changed = append(changed, Marks{Name: old.Name})
		}
		if changed, e.shown[path] = append(changed, now), now; !now.IsOpen && len(now.Findings) == 0 {
			delete(e.shown, path)
		}
	}
	return changed
}

func (e *Editor) sortedUnits() []*unit {
	return slices.SortedFunc(maps.Values(e.units), func(a, b *unit) int {
		return cmp.Or(cmp.Compare(a.sort, b.sort), cmp.Compare(a.root, b.root), cmp.Compare(a.name, b.name), cmp.Compare(a.path, b.path))
	})
}

// merged says once what several jobs have found, with all their targets.
func merged(found diag.List) (all diag.List) {
	slices.SortStableFunc(found, diag.Diagnostic.Compare)
	for _, d := range found {
		switch last := len(all) - 1; {
		// A composition says of its XR what the XR's own check does, but names no object.
		case last >= 0 && all[last].Pos == d.Pos && all[last].Field == d.Field && all[last].Message == d.Message && all[last].Object == diag.Object{} && d.Object != diag.Object{}:
			all[last] = d
		case last < 0 || all[last].Compare(d) != 0:
			all = append(all, d)
		case d.Target != "" && all[last].Target != "" && !slices.Contains(strings.Split(all[last].Target, ", "), d.Target):
			all[last].Target += ", " + d.Target
		}
	}
	if len(all) > maxMarks {
		all[maxMarks] = diag.Diagnostic{Severity: diag.Info, Code: diag.Limit, Pos: all[maxMarks].Pos, Message: diag.Count(len(all)-maxMarks, "more finding") + " from here on; weft validate lists all"}
		all = all[:maxMarks+1]
	}
	return all
}

// anchored names each file as [PathOf] does. A finding whose place is no file, such as a template in an archive, goes to the anchor.
func anchored(found diag.List, anchor diag.Position, w *workspace.Workspace) diag.List {
	paths := map[string]string{"": ""}
	pathOf := func(file string) string {
		if _, ok := paths[file]; !ok {
			if paths[file] = ""; disk.IsFile(file) || w != nil && w.Options().Overlay[PathOf(file)] != "" {
				paths[file] = PathOf(file)
			}
		}
		return paths[file]
	}
	return found.Map(func(d *diag.Diagnostic) {
		if pathOf(d.Pos.File) == "" && PathOf(d.Pos.File) != PathOf(anchor.File) {
			if d.Pos.File != "" {
				d.Related = append(d.Related, diag.Related{Message: "in", Pos: d.Pos})
			}
			d.Pos, d.Width, d.Fix = anchor, 0, diag.Fix{}
		}
		d.Pos.File = PathOf(d.Pos.File)
		for i, r := range d.Related {
			d.Related[i].Pos.File = cmp.Or(pathOf(r.Pos.File), r.Pos.File)
		}
	})
}
