package workspace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch/cache"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/schemas/validate"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/render/rendered"
	"github.com/weft/weft/tools/internal/review"
)

// Diff says what changes from one side to another, target by target, and what that would break. It writes nothing.
func Diff(ctx context.Context, old, now *Side, progress func(done, total int)) *review.Report {
	pairs := pairsOf(old, now)
	reports := make([]*review.Report, len(pairs))
	InTurns(len(pairs), progress, func(i int) {
		reports[i] = compare(ctx, old.run(ctx, pairs[i][0], true), now.run(ctx, pairs[i][1], false))
	})
	all := &review.Report{IsPartial: len(old.notes) > 0, Findings: slices.Concat(old.notes, now.Stale())}
	for _, report := range reports {
		all.Add(report)
	}
	all.Findings = all.Findings.Silenced(now.Project.Config.Ignore)
	return all
}

// DiffWith is [Diff] between a git ref and the workspace, for some targets of weft.yaml or for one other. Dir must be the project's root.
func (w *Workspace) DiffWith(ctx context.Context, ref string, targets []Target, flags Target) (*review.Report, error) {
	var names []string
	first := targets[0]
	for _, t := range targets {
		names = append(names, t.Name)
	}
	path := "."
	if first.Name == "" {
		path, names = cmp.Or(first.Program, first.Path), nil
	}
	old, err := OpenBase(ctx, ref, path, w.opts, flags)
	if err != nil {
		return nil, err
	}
	defer old.Close()
	now := &Side{Workspace: w, targets: slices.Clone(targets)}
	if err := Keep(names, old, now); err != nil {
		return nil, err
	}
	return Diff(ctx, old, now, func(int, int) {}), ctx.Err()
}

// A state is a target as one side has it. Its rendering is empty if that side has no such target.
type state struct {
	*Workspace
	side      *Side
	target    Target
	rendering *Rendering
	objects   []review.Object
	err       error
}

func (s *Side) run(ctx context.Context, t *Target, isOld bool) (own state) {
	own = state{Workspace: s.Workspace, side: s, rendering: &Rendering{}}
	if t == nil {
		return own
	}
	if own.Workspace, own.target, own.err = s.scope(*t); own.err != nil {
		return own
	}
	own.target.onlyObjects = isOld
	if own.rendering, own.err = own.Run(ctx, own.target); own.err == nil {
		own.objects = objectsOf(ctx, own.rendering.set(), own.opts.path(t.Path))
	}
	return own
}

// objectsOf returns the manifests of a set, each with its file below a folder. The check reports what cannot be read.
func objectsOf(ctx context.Context, set objects.Set, dir string) (all []review.Object) {
	objects.Each(ctx, set, "", func(doc *document.Document) *document.Document { return doc }, func(doc *document.Document) {
		if file, err := filepath.Rel(dir, doc.Root.Pos().File); validate.IsManifest(doc.Root) {
			if err != nil || !filepath.IsLocal(file) {
				file = "."
			}
			all = append(all, review.Object{Document: doc, File: filepath.ToSlash(file)})
		}
	}, func(diag.List) {})
	return all
}

func compare(ctx context.Context, old, now state) *review.Report {
	// A target that is gone has no objects.
	if now.rendering.inputs == nil && now.err == nil {
		now.target = Target{Target: project.Target{Name: old.target.Name, AllowEmpty: true}}
	}
	target := cmp.Or(now.target.Name, old.target.Name)
	failed := func(s state, err error) *review.Report {
		return &review.Report{IsPartial: true, Findings: s.side.Named(s.labelled(s.target, diag.Of(err)))}
	}
	if old.err != nil && old.side.ref == "" {
		return failed(old, old.err)
	}
	if now.err == nil && now.target.Name != "" {
		now.err = now.rendering.checkNotEmpty(now.target)
	}
	var known *registry.Registry
	if now.err == nil {
		known, now.err = now.schemasOf(ctx, now.rendering)
	}
	if now.err != nil {
		return failed(now, now.err)
	}
	report := review.Compare(ctx, target, old.objects, now.objects, withDefinitions(known, now.objects))
	refusals, err := now.refusals(ctx, old, known, report.Changes)
	if err != nil {
		return failed(now, err)
	}
	// A template that depends on chance is a change at each run, which needs its reason.
	own := now.rendering.Findings.Filter(func(d diag.Diagnostic) bool {
		return d.Severity.Fails() || d.Severity == diag.Warning && d.Code == diag.HostFunction && len(report.Changes) > 0
	})
	now.target.Name, report.IsPartial = target, old.err != nil
	report.Findings = now.labelled(now.target, slices.Concat(old.doubts(), own, now.existing.place(now.rendering.Place(ctx, append(refusals, report.Findings...)))))
	return report
}

// doubts returns why the state of a ref may not be what was there.
func (s state) doubts() diag.List {
	if s.err != nil {
		cause := s.side.Named(s.labelled(s.target, diag.Of(s.err)))[0]
		return diag.List{{
			Code: diag.NotCompared, Message: "cannot tell what the change would break, as the objects of " + s.side.ref + " cannot be made",
			Related: []diag.Related{{Message: diag.Diagnostic{Pos: cause.Pos, Field: cause.Field, Message: strings.SplitN(cause.Message, "\n", 2)[0]}.Error()}},
		}}
	}
	if s.side.ref == "" || s.rendering.inputs == nil {
		return nil
	}
	for _, path := range s.rendering.inputs.list() {
		if resolved := disk.Real(path); disk.Contains(s.side.top, resolved) && !disk.Contains(s.side.scratch, resolved) && !isCached(resolved) && disk.Exists(resolved) {
			return diag.List{{Code: diag.NotCompared, Pos: diag.Position{File: project.Shown(resolved)}, Message: "is reached by an absolute path or link, so its version at " + s.side.ref + " is not read"}}
		}
	}
	return nil
}

// refusals returns what the check finds in the new objects as updates of the old. It leaves out what the
// old side had with its own schemas and cluster, unless that is an error in an object that changes.
func (s state) refusals(ctx context.Context, old state, known *registry.Registry, changes []review.Change) (diag.List, error) {
	isRemade := map[objects.ID]bool{}
	for _, o := range s.objects {
		isRemade[objects.IDOf(objects.Named(o.Root))] = review.IsRemade(o.Root)
	}
	var replaced []*document.Document
	for _, o := range old.objects {
		if !isRemade[objects.IDOf(objects.Named(o.Root))] {
			replaced = append(replaced, o.Document)
		}
	}
	opts := check.Options{Strict: s.target.Strict, OldVariables: map[string]string{}}
	findings := func(of state, known *registry.Registry) (found diag.List, err error) {
		verdicts, _, err := of.check(ctx, of.rendering, known, objects.Of(replaced...), opts)
		for _, v := range verdicts {
			found = append(found, v.Findings...)
		}
		return found, err
	}
	if len(old.objects) > 0 {
		maps.Copy(opts.OldVariables, old.opts.Variables)
	}
	found, err := findings(s, known)
	if len(found) == 0 || err != nil || len(old.objects) == 0 {
		return found, err
	}
	var before diag.List
	if known, err := old.schemasOf(ctx, old.rendering); err == nil {
		before, _ = findings(old, known) // Without them, more is reported.
	}
	gist := func(d diag.Diagnostic) string {
		return fmt.Sprintf("%q", []string{string(d.Code), d.Object.String(), d.Field, d.Message})
	}
	wasSo, isChanged := map[string]bool{}, map[diag.Object]bool{{}: len(changes) > 0}
	for _, d := range before {
		wasSo[gist(d)] = true
	}
	for _, c := range changes {
		isChanged[c.Object] = true
	}
	return found.Filter(func(d diag.Diagnostic) bool {
		return !wasSo[gist(d)] || (d.Severity.Fails() || d.Code == diag.NoSchema) && isChanged[d.Object]
	}), nil
}

// withDefinitions adds the kinds that some objects define, for those of them that are of such a kind.
func withDefinitions(known *registry.Registry, all []review.Object) *registry.Registry {
	used := map[string]bool{}
	for _, o := range all {
		used[o.Kind] = true
	}
	var kinds []*schemas.Kind
	for _, o := range all {
		if used[o.Root.Get("spec", "names", "kind").Text()] {
			if def := source.Define(o.Document); def != nil {
				kinds = append(kinds, def.Kinds...)
			}
		}
	}
	return known.Preferring(kinds)
}

// compareFolder says how a target's folder differs from its files: by objects, and for the rest as a unified diff.
func (w *Workspace) compareFolder(ctx context.Context, r *Rendering, files []output.File) (report *review.Report, rest []byte, err error) {
	stale, err := rendered.Compare(r.dir, files)
	if err != nil || stale == nil {
		return nil, nil, err
	}
	// Without its schemas, a list's items are matched by their names.
	known, _, err := w.TrustedSchemas(ctx)
	if err != nil {
		if known, _, err = registry.Open(ctx, registry.Options{}); err != nil {
			return nil, nil, err
		}
	}
	after := objectsOf(ctx, objects.Of(stale.New...), r.dir)
	report = review.Compare(ctx, "", objectsOf(ctx, objects.Of(stale.Old...), r.dir), after, withDefinitions(known, after))
	report.Findings = report.Findings.Silenced(w.Project.Config.Ignore)
	return report, stale.Rest, ErrOutdated
}

// isCached reports whether a path is in Weft's cache, which a job may keep inside the repository.
func isCached(path string) bool {
	store, err := cache.Open("")
	return err == nil && disk.Contains(disk.Real(store.Area("")), path)
}
