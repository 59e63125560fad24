package editor

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/worker"
	"github.com/weft/weft/tools/internal/workspace"
)

// grace is how long a run may take before an edit cancels it. That costs its warm worker, so a quick one is left to end.
const grace = 300 * time.Millisecond

// A unit is a job with its last result.
type unit struct {
	job
	last   result
	isDone bool
	// run is nil unless it is under way. Since is when the last result ceased to hold.
	run   *run
	since time.Time
	// preview is the last that could be made.
	preview atomic.Pointer[[]byte]
}

// A result is what a job has found. Its findings name files as [PathOf] does.
type result struct {
	workspace.Inspection
	// inputs are by the names that they were read by, and reached has their real paths. That is true for a part.
	inputs  map[string]input
	reached map[string]bool
	// pipelines are the files of a project with Compositions.
	pipelines []string
}

type input struct {
	real  string
	stamp workspace.Stamp
}

type run struct {
	began  time.Time
	cancel context.CancelFunc
	// changed has the paths that have changed meanwhile.
	changed    map[string]bool
	isOutdated bool
	deadline   *time.Timer
}

// mayHaveRead takes any program for an input of a run that failed early.
func (r *result) mayHaveRead(path string) bool {
	_, isInput := r.reached[path]
	return isInput || r.IsPartial && isProgram(path)
}

func (u *unit) dependsOn(path string) bool { return path == u.path || u.last.mayHaveRead(path) }

func isProgram(path string) bool { return engines.LanguageOf(path) != nil }

// note tells a unit of some changed paths, or that everything has changed.
func (e *Editor) note(u *unit, changed []string, all bool) {
	if u.run != nil {
		for _, path := range changed {
			u.run.changed[path] = true
		}
		// What a run reads is known only when it ends, and one that loops never does.
		if slices.ContainsFunc(changed, isProgram) {
			e.limit(u)
		}
	}
	if all || slices.ContainsFunc(changed, u.dependsOn) {
		e.renew(u)
	}
}

// renew runs a unit again, once any run under way has ended.
func (e *Editor) renew(u *unit) {
	if u.run == nil {
		u.since = time.Now()
		e.start(u)
		return
	}
	u.run.isOutdated = true
	e.limit(u)
}

// limit starts a unit anew if its run outlasts the grace.
func (e *Editor) limit(u *unit) {
	if r := u.run; r.deadline == nil {
		r.deadline = time.AfterFunc(time.Until(r.began.Add(grace)), func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			if u.run == r {
				e.start(u)
			}
		})
	}
}

func (u *unit) halt() {
	if u.run == nil {
		return
	}
	if u.run.cancel(); u.run.deadline != nil {
		u.run.deadline.Stop()
	}
	u.run = nil
}

func (e *Editor) start(u *unit) {
	u.halt()
	p, last := *e.projects[u.root], u.last
	ctx, cancel := context.WithCancel(worker.WithOwner(p.context(e.ctx), fmt.Sprint(u.job)))
	r := &run{began: time.Now(), cancel: cancel, changed: map[string]bool{}}
	u.run, e.isAnnounced = r, false
	go func() {
		now := u.check(ctx, &p, e.opts.Flags)
		now.settle(last, r.began)
		e.mu.Lock()
		defer e.mu.Unlock()
		if u.run == r && ctx.Err() == nil {
			e.finish(u, now)
		}
	}()
}

func (e *Editor) finish(u *unit, now result) {
	r := u.run
	for path := range r.changed {
		r.isOutdated = r.isOutdated || now.mayHaveRead(path)
	}
	if r.isOutdated {
		e.start(u)
		return
	}
	u.halt()
	if u.last, u.isDone = now, true; u.surveys() {
		e.arrange()
	}
	e.tell()
}

// settle looks at the inputs of a run. One that has failed early is taken to have the parts of the last too.
func (r *result) settle(last result, began time.Time) {
	if r.IsPartial {
		r.Parts = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Parts, last.Parts))))
	}
	r.inputs, r.reached = map[string]input{}, map[string]bool{}
	// A file system's clock lags by its tick.
	from, to := began.Add(-10*time.Millisecond).UnixNano(), time.Now().UnixNano()
	for i, name := range slices.Concat(r.Parts, r.Context) {
		in := input{stamp: workspace.StampOf(name)}
		if old, ok := last.inputs[name]; ok && old.stamp == in.stamp {
			in.real = old.real
		} else if in.real = disk.Real(name); from < in.stamp.Modified && in.stamp.Modified <= to {
			in.stamp.Size = -1 // It may have been read before that write, so the next poll must see a change.
		}
		r.inputs[name], r.reached[in.real] = in, r.reached[in.real] || i < len(r.Parts)
	}
}

// guarded turns a panic into a finding, as one fault must not end the server.
func guarded(check func() diag.List) (found diag.List) {
	defer func() {
		if cause := recover(); cause != nil {
			found = diag.List{{Code: diag.NotEvaluated, Message: fmt.Sprintf("Weft has failed at this check: %v", cause)}}
		}
	}()
	return check()
}
