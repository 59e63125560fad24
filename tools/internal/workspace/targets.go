package workspace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/review"
)

// A Target is a program or some plain manifests, and how to render them. One that has a name is
// from weft.yaml. The paths of any other start where those of [Options] do, and its Program is as [FindProgram] returns one.
type Target struct {
	project.Target
	// Strict refuses a kind without a schema, and a broken link. Unchecked leaves out the check.
	Strict, Unchecked bool

	// onlyObjects means that no one will look at its findings.
	onlyObjects bool
}

// OpenTargets opens the program at a path. For an empty one, it opens the targets of the project, or else its main program.
func OpenTargets(path string, names []string, opts Options, flags Target) (w *Workspace, targets []Target, err error) {
	if path == "" {
		if w, err = Open(".", opts); err != nil {
			return nil, nil, err
		}
		if targets, err = w.Targets(names, flags); err == nil && len(targets) > 0 {
			return w, targets, nil
		}
		if w.Close(); err != nil {
			return nil, nil, err
		}
	}
	if flags.Program, err = FindProgram(path, opts); err != nil {
		return nil, nil, diag.UsageError(err.Error() + targetHint(path, opts))
	}
	w, err = Open(flags.Program, opts)
	return w, []Target{flags}, err
}

// targetHint is for a path that is no program, but the name or the manifests of a target.
func targetHint(path string, opts Options) string {
	if p, err := project.Find(opts.path(".")); err == nil {
		for _, t := range p.Config.Targets {
			if t.Name == path || t.Path != "" && disk.Real(disk.Under(p.Root, t.Path)) == disk.Real(opts.path(path)) {
				return "; for the target of weft.yaml, give --target " + t.Name
			}
		}
	}
	return ""
}

// Targets returns those of the project that have one of some names, or all. What is set in flags applies to each.
func (w *Workspace) Targets(names []string, flags Target) (targets []Target, err error) {
	var all []string
	for _, declared := range w.Project.Config.Targets {
		if all = append(all, declared.Name); len(names) == 0 || slices.Contains(names, declared.Name) {
			targets = append(targets, Target{Target: declared, Strict: flags.Strict, Unchecked: flags.Unchecked})
		}
	}
	for i := range targets {
		t := &targets[i]
		t.Arguments, t.AllowEmpty = slices.Concat(t.Arguments, flags.Arguments), t.AllowEmpty || flags.AllowEmpty
		if flags.Output == "" {
			continue
		}
		if t.Output = w.opts.absolute(flags.Output); len(names) != 1 {
			t.Output = filepath.Join(t.Output, t.Name)
		}
	}
	return targets, checkNames(names, all)
}

func checkNames(names, all []string) error {
	for _, name := range names {
		if !slices.Contains(all, name) {
			return diag.Usagef("%s has no target %q%s", project.ConfigName, name, suggest.Hint(name, all))
		}
	}
	return nil
}

// scope returns the workspace as a target of weft.yaml sees it: from the project's root, and with its own cluster.
func (w *Workspace) scope(t Target) (*Workspace, Target, error) {
	if t.Name == "" {
		return w, t, nil
	}
	opts, root := w.opts, project.Shown(w.Project.Root)
	if filepath.Clean(opts.Dir) != root {
		opts = opts.Anchored()
	}
	opts.Dir = root
	opts.Existing, opts.Variables = slices.Concat(t.Existing, opts.Existing), maps.Clone(t.Substitute)
	maps.Copy(opts.Variables, w.opts.Variables)
	scoped := w.with(opts, cmp.Or(t.K8s, w.minor))

	fail := func(field, message string) (*Workspace, Target, error) {
		return scoped, t, diag.List{{Pos: t.Pos, Field: field, Message: message}}
	}
	hint := func(path string) string { return disk.Hint(opts.path(path), "", disk.Within(root)) }
	if t.Path != "" {
		if project.IsLocal(t.Path) && !disk.Leads(opts.path(t.Path)) {
			return fail("path", t.Path+" does not exist"+hint(t.Path))
		}
		if t.Output != "" && disk.Contains(disk.Real(opts.path(t.Path)), disk.Real(opts.path(t.Output))) {
			return fail("path", "the output is inside it, so each render would read the last")
		}
		return scoped, t, nil
	}
	found := programAt(opts.path(t.Program))
	if found == "" || !disk.IsDir(found) && !isProgram(found) {
		return fail("program", t.Program+" is no .k or .pkl file, nor a folder with one"+hint(t.Program))
	}
	if found != opts.path(t.Program) {
		t.Program = filepath.Join(t.Program, filepath.Base(found))
	}
	return scoped, t, nil
}

// A Job is what to do with a target.
type Job int

// The jobs.
const (
	// Write saves its manifests, or returns them if it has no folder.
	Write Job = iota
	// Compare says how its folder differs from them.
	Compare
	// Validate only checks them.
	Validate
)

// An Outcome is what came of a job.
type Outcome struct {
	Target Target
	// Verdicts have all warnings and, if the objects were refused, why. Only those of [Validate] are by object.
	Verdicts []diag.Verdict
	// Err is why the job has failed. It is [ErrInvalid] or [ErrOutdated] if other fields say so.
	Err     error
	Summary diag.Summary
	// Dir is the target's folder as messages name it, or empty. Stream has the manifests of a target without one.
	Dir     string
	Stream  []byte
	Written output.Summary
	// Files are the paths of a Pkl program's output.files.
	Files []string
	// Report and Rest say how the folder is out of date. Rest is a unified diff of what is no object.
	Report *review.Report
	Rest   []byte
	// IsFresh means that nothing has changed since the job was last done, so it was not done again.
	IsFresh bool

	// inputs returns the paths that it depends on, and whether it may depend on more. Only the cache and a watch ask.
	inputs func() (paths []string, isVolatile bool)
}

// ErrOutdated is the error of a target whose folder is not what it renders.
var ErrOutdated = errors.New("the folder is out of date")

// Findings returns those of the verdicts.
func (o *Outcome) Findings() (found diag.List) {
	for _, v := range o.Verdicts {
		found = append(found, v.Findings...)
	}
	return found
}

// Do does a job for each target, on every core, whatever comes of the others. It tells progress how many are done.
func (w *Workspace) Do(ctx context.Context, job Job, targets []Target, progress func(done, total int)) []*Outcome {
	outcomes := make([]*Outcome, len(targets))
	InTurns(len(targets), progress, func(i int) {
		scoped, t, err := w.scope(targets[i])
		o := &Outcome{Err: err, inputs: func() ([]string, bool) { return nil, true }}
		if err == nil {
			o = scoped.do(ctx, job, t)
		}
		if o.Target, outcomes[i] = t, o; t.Output != "" {
			o.Dir = scoped.opts.path(t.Output)
		}
		if t.Name != "" {
			scoped.label(o)
		}
	})
	return outcomes
}

// InTurns calls work with each number below n, as many at once as there are cores.
func InTurns(n int, progress func(done, total int), work func(i int)) {
	var (
		group errgroup.Group
		done  atomic.Int64
	)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error {
			work(i)
			progress(int(done.Add(1)), n)
			return nil
		})
	}
	_ = group.Wait() // None fails.
}

func (w *Workspace) do(ctx context.Context, job Job, t Target) *Outcome {
	if t.Name == "" || t.Output == "" && job != Validate || w.opts.plan != nil {
		o, _ := w.perform(ctx, job, t)
		return o
	}
	settings := w.settingsKey(t, job)
	if o := w.recall(t, settings); o != nil {
		return o
	}
	o, files := w.perform(ctx, job, t)
	if o.Err == nil {
		w.remember(t, settings, o, files)
	}
	return o
}

// perform also returns the files of the target's folder.
func (w *Workspace) perform(ctx context.Context, job Job, t Target) (o *Outcome, files []output.File) {
	r, err := w.Render(ctx, t)
	o = &Outcome{Err: err, Verdicts: []diag.Verdict{{Findings: r.Findings}}, Summary: r.Summary}
	read := r.inputs
	o.inputs = sync.OnceValues(func() ([]string, bool) {
		w.addSettings(read)
		return read.list(), read.volatile.Load()
	})
	for _, f := range r.Files {
		o.Files = append(o.Files, filepath.FromSlash(f.Path))
	}
	switch {
	case job == Validate:
		o.Verdicts = r.verdicts()
	case err != nil:
	case t.Output == "" && job == Compare:
	case t.Output == "":
		o.Stream, o.Err = w.print(ctx, r)
	default:
		if files, o.Err = r.folder(); o.Err == nil && job == Write {
			o.Written, o.Err = w.save(ctx, r, files)
		} else if o.Err == nil {
			o.Report, o.Rest, o.Err = w.compareFolder(ctx, r, files)
		}
	}
	return o, files
}

// label gives the findings of an outcome the name of its target, and turns a failure into findings.
func (w *Workspace) label(o *Outcome) {
	if o.Err != nil && !errors.Is(o.Err, ErrInvalid) && !errors.Is(o.Err, ErrOutdated) {
		o.Verdicts = append(o.Verdicts, diag.Verdict{Findings: diag.Of(o.Err)})
	}
	for i := range o.Verdicts {
		v := &o.Verdicts[i]
		v.Target, v.Findings = o.Target.Name, w.labelled(o.Target, v.Findings)
		w.fromHere(&v.Pos)
	}
	if o.Report != nil {
		o.Report.Findings = w.labelled(o.Target, o.Report.Findings)
		for i := range o.Report.Changes {
			o.Report.Changes[i].Target = o.Target.Name
		}
	}
}

func (w *Workspace) labelled(t Target, found diag.List) diag.List {
	return found.Moved(w.fromHere).Map(func(d *diag.Diagnostic) { d.Target = t.Name })
}

// fromHere names from the current folder a file that an engine has named from the project's root.
func (w *Workspace) fromHere(pos *diag.Position) {
	there := w.opts.path(pos.File)
	_, isUnsaved := w.opts.Overlay.Unsaved(there)
	// The current folder may have a program of the same name.
	if pos.File != "" && (isProgram(pos.File) && filepath.IsLocal(pos.File) || !disk.Exists(pos.File)) && (isUnsaved || disk.Exists(there)) {
		pos.File = there
	}
}
