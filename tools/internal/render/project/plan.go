package project

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/helm"
)

// Options adjust [Project.Plan].
type Options struct {
	// Update asks again what every version, tag and branch stands for.
	Update bool
	// Only, if set, is the folder of the one entry to fetch anew. Others are left as they are.
	Only string
	// Login, if it has a password, is for that entry.
	Login fetch.Credential
	// Programs, if set, returns what runs the local sources that are programs, with files that are not written yet.
	Programs func(document.Overlay) source.Runners

	// Models asks for those of a Crossplane project too. Schemas stand in for its dependencies, and Stdin is read for "-".
	Models  bool
	Schemas []string
	Stdin   io.Reader
	// Sibling is another checkout, whose models may spare [Project.Prepare] the fetching.
	Sibling *Project
}

// A Plan is every file that a project should have.
type Plan struct {
	// Warnings include the limits of the generated packages.
	Warnings diag.List
	// Moved has a line for each pin that changes.
	Moved    []string
	Breaking []Break

	project  *Project
	opts     Options
	lock     *Lock
	packages map[string][]gen.File // By folder. One without files is removed.
	// edits are single files, by absolute path.
	edits map[string][]byte
	// renewals and charts are what the packages are to hold, the latter by folder.
	renewals []source.Renewal
	charts   map[string]*helm.Chart
	// sharesMeta is set once a package takes ObjectMeta from the project's k8s.
	sharesMeta bool
	// importsK8s means that a program imports that package as a library, and so may want any kind.
	importsK8s bool
	// programs run with the libraries that are planned.
	programs source.Runners
}

func (p *Project) newPlan(opts Options) *Plan {
	plan := &Plan{
		project: p, opts: opts, charts: map[string]*helm.Chart{}, packages: map[string][]gen.File{}, edits: map[string][]byte{},
		lock: &Lock{Version: formatVersion, Packages: map[string]Locked{}, Remotes: p.Lock.Remotes, Dependencies: p.Lock.Dependencies},
	}
	plan.readyPrograms()
	return plan
}

// Plan fetches and generates. It writes nothing to the project.
func (p *Project) Plan(ctx context.Context, opts Options) (*Plan, error) {
	plan := p.newPlan(opts)
	if err := plan.libraries(ctx); err != nil {
		return nil, err
	}
	if opts.Models && !p.Declared {
		return plan, plan.onlyModels(ctx)
	}
	plan.edits[p.configPath] = p.Config.text
	if opts.Update {
		for _, key := range slices.Sorted(maps.Keys(p.Lock.Remotes)) {
			plan.Moved = append(plan.Moved, key+": the next render pins it anew")
		}
		plan.lock.Remotes = nil
	}
	var errs []error
	for _, s := range p.Config.Schemas {
		if !plan.keep(s.Folder()) {
			errs = append(errs, plan.placed(s.written.Pos(), s.Folder(), s.Name, plan.schemas(ctx, s)))
		}
	}
	for _, c := range p.Config.Charts {
		if !plan.keep(c.Folder()) {
			errs = append(errs, plan.placed(c.written.Pos(), c.Folder(), c.Name, plan.chart(ctx, c)))
		}
	}
	if opts.Models {
		errs = append(errs, plan.models(ctx))
	}
	if err := errors.Join(append(errs, plan.k8s(ctx))...); err != nil {
		return nil, err
	}
	plan.library()
	return plan, plan.finish()
}

// finish adds the lock, and removes the packages that it no longer has.
func (plan *Plan) finish() (err error) {
	p := plan.project
	for folder := range p.Lock.Packages {
		if _, wanted := plan.lock.Packages[folder]; !wanted && disk.Exists(p.path(folder), output.RecordName) {
			plan.packages[folder] = nil
		}
	}
	plan.edits[p.lockPath()], err = plan.lock.encode()
	return err
}

// keep carries over the pins of a package that is not to be generated.
func (plan *Plan) keep(folder string) bool {
	locked, ok := plan.project.Lock.Packages[folder]
	if plan.opts.Only == "" || plan.opts.Only == folder || !ok {
		return false
	}
	plan.lock.Packages[folder] = locked
	return true
}

// A fieldError is about one field of an entry, which is nil if that is not written.
type fieldError struct {
	error
	field *document.Node
}

func (e fieldError) Unwrap() error { return e.error }

// placed puts an error at an entry or its field, unless it has places of its own.
func (plan *Plan) placed(pos diag.Position, folder, name string, err error) error {
	if _, ok := errors.AsType[diag.List](err); ok || err == nil {
		return err
	}
	if folder == plan.opts.Only {
		return fmt.Errorf("cannot add %s: %w", name, err) // The entry is not in the file yet.
	}
	if e, ok := errors.AsType[fieldError](err); ok && e.field != nil {
		pos = e.field.Pos()
	}
	return diag.List{{Pos: pos, Field: name, Message: err.Error()}}
}

// Changes lists the files that [Plan.Apply] would change, from the project's root.
func (plan *Plan) Changes() ([]output.Change, error) {
	var all []output.Change
	for _, folder := range slices.Sorted(maps.Keys(plan.packages)) {
		changes, err := output.Diff(Shown(plan.project.path(folder)), plan.packages[folder])
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			all = append(all, output.Change{Path: path.Join(folder, c.Path), Action: c.Action})
		}
	}
	for _, file := range slices.Sorted(maps.Keys(plan.edits)) {
		if name, _ := plan.project.relative(file); !holds(file, plan.edits[file]) {
			change := output.Change{Path: name, Action: output.Create}
			if disk.Exists(file) {
				change.Action = output.Update
			}
			all = append(all, change)
		}
	}
	return all, nil
}

// Apply writes the plan, and returns the number of files that it changed. It
// writes nothing if a user's file is in the way. Each package is replaced whole,
// and the lock is written last, so an interrupted run can be repeated.
func (plan *Plan) Apply(ctx context.Context) (int, error) {
	done, err := plan.project.takeTurn(ctx)
	if err != nil {
		return 0, err
	}
	defer done()
	if err := plan.checkUnchanged(); err != nil {
		return 0, err
	}
	if _, err := plan.Changes(); err != nil && !errors.Is(err, output.ErrInterrupted) {
		return 0, err
	}
	changed := 0
	for _, folder := range slices.Sorted(maps.Keys(plan.packages)) {
		dir := Shown(plan.project.path(folder))
		summary, err := output.Write(dir, plan.packages[folder])
		if changed += summary.Written + summary.Removed; err != nil {
			return changed, err
		}
		if plan.packages[folder] == nil {
			// The folder stays if the user has files in it.
			_, _ = os.Remove(filepath.Join(dir, output.RecordName)), os.Remove(dir)
		}
	}
	if plan.opts.Models {
		if err := plan.project.Crossplane.link(); err != nil {
			return changed, err
		}
	}
	lock := plan.project.lockPath()
	for _, file := range append(slices.DeleteFunc(slices.Sorted(maps.Keys(plan.edits)), func(file string) bool { return file == lock }), lock) {
		if data, planned := plan.edits[file]; planned && !holds(file, data) {
			if err := output.Replace(Shown(file), plan.edits[file]); err != nil {
				return changed, err
			}
			changed++
		}
	}
	return changed, nil
}

// holds allows for the line ends that git may have given a file.
func holds(file string, data []byte) bool {
	current, err := os.ReadFile(file)
	return err == nil && bytes.Equal(current, withLineEndsOf(current, data))
}
