package workspace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/tools/internal/render/helm"
	"github.com/weft/weft/tools/internal/render/kustomize"
	"github.com/weft/weft/tools/internal/render/project"
)

// admit refuses a confined program's call of Helm or Kustomize a path that is neither in the project nor in a chart of weft.yaml.
func (w *Workspace) admit(path string) error {
	return w.admitAll([]string{path})
}

func (w *Workspace) admitAll(paths []string) error {
	if !w.opts.Confined {
		return nil
	}
	roots := mapped(append(w.Project.LocalCharts(), w.Project.Root), disk.Real)
	for _, path := range paths {
		target := disk.Real(path)
		if !slices.ContainsFunc(roots, func(root string) bool { return disk.Contains(root, target) }) {
			return confine.Refuse(confine.File(project.Shown(path)), "%s is outside the project", project.Shown(path))
		}
	}
	return nil
}

// admitTarget refuses a confined target the paths that are outside the project's repository.
func (w *Workspace) admitTarget(ctx context.Context, t Target) error {
	if !w.opts.Confined || t.Name == "" {
		return nil
	}
	reach := kustomize.Reach(w.Project.Root, w.Project.Root)
	for _, path := range append([]string{cmp.Or(t.Program, t.Path)}, t.Existing...) {
		if project.IsLocal(path) && !disk.Contains(disk.Real(reach), disk.Real(disk.Under(w.Project.Root, path))) {
			return confine.Note(ctx, confine.Refuse(confine.File(path), "%s is outside the project", path))
		}
	}
	return nil
}

// loadChart returns a chart with its unsaved text. Links can lead out of a local one, so each of its files must be admitted.
func (w *Workspace) loadChart(ctx context.Context, client fetch.Client, ref helm.Ref) (*helm.Chart, error) {
	chart, err := w.charts.Load(ctx, client, ref)
	if err != nil {
		return nil, err
	}
	for _, file := range chart.Files {
		w.chartFiles.add(file)
	}
	// The first is the repository, which may be a folder of several charts.
	if err := w.admitAll(chart.Files[min(1, len(chart.Files)):]); err != nil {
		return nil, err
	}
	return chart.Over(w.opts.Overlay)
}

// Noted runs a check. If that is confined and is refused something, one note takes the place of the
// findings that quote the refusal. Without one that has a place, the note is at pos.
func Noted(ctx context.Context, pos diag.Position, check func(context.Context) diag.List) diag.List {
	ctx, refused := confine.Aside(ctx)
	found := check(ctx)
	r := refused()
	if r == nil {
		return found
	}
	note := diag.Diagnostic{Severity: diag.Info, Code: diag.NotEvaluated, Message: "not fully checked, as it needs " + r.Need + "; to allow that, trust the folder in your editor's settings"}
	found = found.Filter(func(d diag.Diagnostic) bool {
		// It has come back as the text of a runtime.
		quotes := strings.Contains(d.Message, r.Error())
		if quotes && disk.Exists(d.Pos.File) {
			note.Pos = cmp.Or(note.Pos, d.Pos)
		}
		return !quotes
	})
	note.Pos = cmp.Or(note.Pos, pos)
	return append(found, note)
}
