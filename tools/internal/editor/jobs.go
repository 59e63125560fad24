package editor

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/tools/internal/composition/draft"
	"github.com/weft/weft/tools/internal/kpt/variants"
	"github.com/weft/weft/tools/internal/render/kustomize"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

// A job is one thing to check in the project at root. It has a path, but for a target of weft.yaml, which has a name.
type job struct {
	root       string
	sort       sort
	path, name string
}

// A sort says which command's findings a job gives.
type sort int

const (
	// settings are weft.yaml and the schemas.
	settings sort = iota
	// target is as weft render of a target, or of a project's main program.
	target
	// manifests is as weft validate of a file, which may be a kustomization.
	manifests
	// program is as weft render of a file that may be only a library.
	program
	// part is a program that cannot run by itself, so it is only compiled.
	part
	// composition is as weft xr render of the Compositions of a file, with each XR that the project has for them.
	composition
	// kptPackage is as weft fn render.
	kptPackage
	// fleet is as weft pkg variants of a file with sets or variants, and the others of its folder.
	fleet
)

// patience is how long a file waits to learn whether a slow target covers it, and an outdated mark for its job.
const patience = 2 * time.Second

// arrange starts the jobs that the open files call for, and ends all others.
func (e *Editor) arrange() {
	wanted, reaches := map[job]bool{}, map[string]bool{}
	want := func(jobs ...job) {
		for _, j := range jobs {
			if wanted[j] = true; e.units[j] == nil {
				e.folder(j.root)
				e.units[j] = &unit{job: j}
				e.renew(e.units[j])
			}
		}
	}
	hasProgram, isSurveyed := map[string]bool{}, map[string]bool{}
	for path, b := range e.files {
		hasProgram[b.root] = hasProgram[b.root] || isProgram(path)
	}
	for root := range hasProgram {
		want(e.projectJobs(root, hasProgram[root])...)
		isSurveyed[root] = e.isSurveyed(root)
	}
	var ofProjects []*unit
	for j := range wanted {
		ofProjects = append(ofProjects, e.units[j])
	}
	for path, b := range e.files {
		for _, j := range e.ownJobs(path, b, ofProjects, reaches) {
			if e.units[j] != nil || isSurveyed[b.root] {
				want(j, job{root: j.root, sort: settings})
			}
		}
	}
	for j, u := range e.units {
		if !wanted[j] {
			u.halt()
			delete(e.units, j)
		}
	}
	for root, p := range e.projects {
		if !wanted[job{root: root, sort: settings}] {
			p.close()
			delete(e.projects, root)
		}
	}
	for reach := range e.indexes {
		if !reaches[reach] {
			delete(e.indexes, reach)
			e.forgetTops()
		}
	}
}

// projectJobs returns those that a project has whichever of its files is open. A folder that is no project has a main program only beside another.
func (e *Editor) projectJobs(root string, hasProgram bool) []job {
	jobs, w := []job{{root: root, sort: settings}}, e.folder(root).w
	if w == nil {
		return jobs
	}
	if u := e.units[jobs[0]]; u != nil {
		for _, file := range u.last.pipelines {
			jobs = append(jobs, job{root: root, sort: composition, path: file})
		}
	}
	for _, t := range w.Defaults(workspace.Target{}) {
		if t.Name != "" {
			jobs = append(jobs, job{root: root, sort: target, name: t.Name})
		} else if (hasProgram || w.Project.Declared) && e.runsAlone(t.Program) {
			jobs = append(jobs, job{root: root, sort: target, path: t.Program})
		}
	}
	return jobs
}

// runsAlone reports whether a project's main program is no function's, and no folder of loose files.
func (e *Editor) runsAlone(path string) bool {
	if disk.IsDir(path) {
		return disk.Exists(path, "kcl.yaml") || project.HasEntries(path)
	}
	text, _ := e.textOf(path)
	return !needsInputs(path, text)
}

// surveys reports whether a job's result decides which others there are.
func (j job) surveys() bool { return j.sort == settings || j.sort == target || j.sort == composition }

// isSurveyed reports whether it is known which files a project's own jobs cover, or that is taking too long.
func (e *Editor) isSurveyed(root string) bool {
	for j, u := range e.units {
		if j.root == root && !u.isDone && j.surveys() {
			return time.Since(e.projects[root].opened) > patience
		}
	}
	return true
}

// target returns what the workspace knows a job's program or manifests as. What is set in t applies to it.
func (j job) target(w *workspace.Workspace, t workspace.Target) workspace.Target {
	switch {
	case j.name != "":
		if declared, err := w.Targets([]string{j.name}, t); err == nil {
			return declared[0]
		}
	case j.sort == manifests:
		t.Path = j.path
	default:
		t.Program = j.path
	}
	return t
}

// anchor returns the file that gets a job's findings which have none.
func (j job) anchor(w *workspace.Workspace) diag.Position {
	switch {
	case w == nil:
		return diag.Position{File: filepath.Join(j.root, project.ConfigName)}
	case j.name != "":
		t := j.target(w, workspace.Target{})
		if file := disk.Under(j.root, t.Program); disk.IsFile(file) {
			return diag.Position{File: file}
		}
		return t.Pos
	case disk.IsDir(j.path):
		return diag.Position{File: filepath.Join(j.path, engines.KCL.Manifest)}
	default:
		return diag.Position{File: cmp.Or(j.path, w.Project.ConfigFile())}
	}
}

func (j job) check(ctx context.Context, p *folder, flags workspace.Target) (r result) {
	anchor := j.anchor(p.w)
	found := workspace.Noted(ctx, anchor, func(ctx context.Context) diag.List {
		return guarded(func() diag.List {
			r = j.inspect(ctx, p, flags)
			return r.Findings
		})
	})
	r.Findings = anchored(found.Finished(), anchor, p.w)
	return r
}

func (j job) inspect(ctx context.Context, p *folder, flags workspace.Target) (r result) {
	w := p.w
	if w == nil || j.sort == settings && p.fault != nil {
		r.Findings, r.Context = diag.Of(p.fault), workspace.SettingsFiles(j.root)
		return r
	}
	// These search folders, where a new file may come beside one that they know.
	reads := func(path string) { r.Parts, r.Context = append(r.Parts, path), append(r.Context, filepath.Dir(path)) }
	switch j.sort {
	case settings:
		if r.Inspection = w.InspectProject(ctx); project.IsDeclared(j.root) {
			r.pipelines, _ = draft.Files(w) // One that cannot be listed is checked when it is opened.
		}
	case target:
		r.Inspection = w.Inspect(ctx, j.target(w, flags))
	case manifests:
		r.Inspection = w.InspectFile(ctx, j.path, flags.Strict)
	case program:
		r.Inspection = inspectProgram(ctx, w, j.target(w, flags))
	case part:
		r.Inspection = withSiblings(ctx, w, j.path, w.Compile(ctx, engines.LanguageOf(j.path), j.path))
	case composition:
		checked, _ := p.drafts.Check(ctx, w, j.path, reads) // The caller looks at ctx.
		r.Findings = checked.Findings
	case kptPackage:
		checked := p.renderPackage(ctx, j.path, reads)
		r.Findings = slices.Concat(checked.Findings, checked.Causes)
	case fleet:
		reach := kustomize.Reach(filepath.Dir(j.path), j.root)
		r.Findings = variants.Draft{File: j.path, Env: p.steps, Overlay: w.Options().Overlay, Reach: reach, Reads: reads}.Check(ctx)
	}
	return r
}

func (p *folder) renderPackage(ctx context.Context, kptfile string, reads func(path string)) pipeline.Checked {
	checked, _ := pipeline.Check(ctx, kptfile, p.steps, p.w.Options().Overlay, reads) // The caller looks at ctx.
	return checked
}
