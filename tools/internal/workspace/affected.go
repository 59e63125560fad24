package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/tools/internal/render/project"
)

// Affected returns the errors that a project's own objects and chart values would have with the schemas and charts
// of a plan. Those are its targets', or else its main program's and its files'. What it cannot run is not among them.
func Affected(ctx context.Context, root string, plan *project.Plan) diag.List {
	after := errorsOf(ctx, root, plan)
	if len(after) == 0 {
		return nil
	}
	gist := func(d diag.Diagnostic) string {
		return fmt.Sprintf("%q", []string{d.Target, d.Object.String(), d.Field, d.Message})
	}
	wasSo := map[string]bool{}
	for _, d := range errorsOf(ctx, root, nil) {
		wasSo[gist(d)] = true
	}
	// A local definition counts as soon as it is edited, so its errors were there before.
	return after.Filter(func(d diag.Diagnostic) bool {
		return !wasSo[gist(d)] || slices.ContainsFunc(plan.Breaking, func(b project.Break) bool {
			return b.Kind != nil && b.Kind.Name == d.Object.Kind && b.Kind.Group == schemas.Group(d.Object.APIVersion)
		})
	}).Merged()
}

func errorsOf(ctx context.Context, root string, plan *project.Plan) (found diag.List) {
	w, err := Open(".", Options{Dir: project.Shown(root), plan: plan})
	if err != nil {
		return nil
	}
	defer w.Close()
	targets, _ := w.Targets(nil, Target{}) // No name is asked for.
	if len(targets) == 0 {
		_, _ = w.Validate(ctx, Files{Paths: []string{"."}}, func(v diag.Verdict) { found = append(found, v.Findings...) }) // The caller looks at ctx.
		if program := programAt(w.opts.path(".")); program != "" {
			program, _ = filepath.Rel(w.opts.Dir, program) // It is in there.
			targets = []Target{{Target: project.Target{Program: program, AllowEmpty: true}}}
		}
	}
	for _, o := range w.Do(ctx, Validate, targets, func(int, int) {}) {
		if found = append(found, o.Findings()...); o.Target.Name == "" && len(o.Findings().Errors()) == 0 {
			found = append(found, diag.Of(o.Err)...)
		}
	}
	return found.Errors()
}
