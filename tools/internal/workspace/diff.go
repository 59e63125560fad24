package workspace

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/rendered"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/validate"
	"github.com/weft/weft/tools/internal/review"
)

// Diff says what changes from one side to another, target by target, and what that would break. It writes nothing.
func Diff(ctx context.Context, old, now *Side, progress func(done, total int)) *review.Report {
	var pairs [][2]*Target
	for i, t := range now.targets {
		pairs = append(pairs, [2]*Target{old.find(t, now), &now.targets[i]})
	}
	for i := range old.targets {
		if !slices.ContainsFunc(pairs, func(p [2]*Target) bool { return p[0] == &old.targets[i] }) {
			pairs = append(pairs, [2]*Target{&old.targets[i], nil})
		}
	}
	reports := make([]*review.Report, len(pairs))
	inTurns(len(pairs), progress, func(i int) {
		reports[i] = compare(ctx, old.run(ctx, pairs[i][0], true), now.run(ctx, pairs[i][1], false))
	})
	all := &review.Report{Findings: slices.Concat(old.notes, now.Stale())}
	for _, report := range reports {
		all.Add(report)
	}
	all.Findings = all.Findings.Silenced(now.Project.Config.Ignore)
	return all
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
	target := cmp.Or(now.target.Name, old.target.Name)
	failed := func(s state, err error) *review.Report {
		return &review.Report{Findings: s.side.named(s.labelled(s.target, diag.Of(err)))}
	}
	var notes diag.List
	switch {
	case old.err != nil && old.side.ref == "":
		return failed(old, old.err)
	case old.err != nil:
		// The change may be the repair.
		cause := failed(old, old.err).Findings[0]
		old.rendering, notes = &Rendering{}, diag.List{{
			Severity: diag.Warning, Code: diag.NotCompared, Message: "all objects count as added, as there are none to compare them with at " + old.side.ref,
			Related: []diag.Related{{Message: diag.Diagnostic{Pos: cause.Pos, Field: cause.Field, Message: strings.SplitN(cause.Message, "\n", 2)[0]}.Error()}},
		}}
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
	if len(report.Changes) > 0 {
		refusals, err := now.refusals(ctx, old, known, report.Changes)
		if err != nil {
			return failed(now, err)
		}
		report.Findings = append(refusals, report.Findings...)
	}
	report.Findings = slices.Concat(notes, now.rendering.Findings.Errors(), now.existing.place(now.rendering.Place(ctx, report.Findings)))
	now.target.Name = target
	report.Findings = now.labelled(now.target, report.Findings)
	return report
}

// refusals returns what the check finds in the new objects as updates of the old. It leaves out what was
// so before, unless that is an error in an object that changes.
func (s state) refusals(ctx context.Context, old state, known *registry.Registry, changes []review.Change) (diag.List, error) {
	findings := func(r *Rendering) (found diag.List, err error) {
		verdicts, _, err := s.check(ctx, r, known, old.rendering.set(), s.target.Strict)
		for _, v := range verdicts {
			found = append(found, v.Findings...)
		}
		return found, err
	}
	found, err := findings(s.rendering)
	if len(found) == 0 || err != nil {
		return nil, err
	}
	before, err := findings(old.rendering)
	gist := func(d diag.Diagnostic) string {
		return fmt.Sprintf("%q", []string{string(d.Code), d.Object.String(), d.Field, d.Message})
	}
	wasSo, isChanged := map[string]bool{}, map[diag.Object]bool{}
	for _, d := range before {
		wasSo[gist(d)] = true
	}
	for _, c := range changes {
		isChanged[c.Object] = true
	}
	return found.Filter(func(d diag.Diagnostic) bool {
		isOfNoObject := d.Object == diag.Object{}
		return !wasSo[gist(d)] || d.Code == diag.NoSchema || d.Severity.Fails() && (isChanged[d.Object] || isOfNoObject)
	}), err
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
