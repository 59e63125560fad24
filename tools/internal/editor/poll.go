package editor

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/weft/weft/tools/internal/workspace"
)

// The disk is looked at every pollInterval, or more seldom if that would take over one part in pollShare of the time.
// Few editors tell of changes there, and none of those outside their folder.
const pollInterval, pollShare, longestWait = 300 * time.Millisecond, 50, 10 * time.Second

func (e *Editor) poll() {
	go e.every(e.lookAtInputs)
	e.every(e.lookAtLayout)
}

func (e *Editor) every(look func()) {
	for wait := pollInterval; ; {
		select {
		case <-e.ctx.Done():
			return
		case <-time.After(wait):
		}
		began := time.Now()
		look()
		wait = min(max(pollInterval, pollShare*time.Since(began)), longestWait)
	}
}

// lookAtInputs runs the jobs again whose files have changed on disk.
func (e *Editor) lookAtInputs() {
	stamps := map[string]workspace.Stamp{}
	e.mu.Lock()
	for _, u := range e.units {
		for name := range u.last.inputs {
			stamps[name] = workspace.Stamp{}
		}
	}
	e.mu.Unlock()
	for name := range stamps {
		stamps[name] = workspace.StampOf(name)
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	// An open file stands in for what is saved, but a chart or a lock is kept as it was read from there.
	changed, saved := map[string]bool{}, map[string]bool{}
	for _, u := range e.units {
		isShared := true // A run under way may be reading the map.
		for name, in := range u.last.inputs {
			if now, ok := stamps[name]; ok && now != in.stamp {
				if _, isOpen := e.overlay[in.real]; isOpen {
					saved[name] = true
				} else {
					changed[in.real], changed[name] = true, true
				}
				if isShared {
					u.last.inputs, isShared = maps.Clone(u.last.inputs), false
				}
				u.last.inputs[name] = input{in.real, now}
			}
		}
	}
	reshapes := func(w *workspace.Workspace) bool {
		return slices.ContainsFunc(w.Basis(), func(path string) bool { return changed[path] || saved[path] })
	}
	if len(changed)+len(saved) > 0 {
		e.apply(slices.Collect(maps.Keys(changed)), reshapes)
	}
	// Patience may have run out.
	if e.isBusy() {
		e.arrange()
		e.tell()
	}
}

// lookAtLayout finds the projects and the kustomizations that have come or gone.
func (e *Editor) lookAtLayout() {
	e.mu.Lock()
	paths, reaches := slices.Collect(maps.Keys(e.files)), slices.Collect(maps.Keys(e.indexes))
	e.mu.Unlock()
	places, indexes := map[string]place{}, map[string]index{}
	for _, path := range paths {
		places[path] = placeOf(path)
	}
	for _, reach := range reaches {
		indexes[reach] = indexOf(reach)
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	hasMoved := false
	for path, now := range places {
		if b := e.files[path]; b != nil && b.place != now {
			b.place, hasMoved = now, true
		}
	}
	for reach, now := range indexes {
		e.overlaid(now)
		if old := e.indexes[reach]; old != nil && !reflect.DeepEqual(old, now) {
			e.indexes[reach], hasMoved = now, true
		}
	}
	if hasMoved {
		e.forgetTops()
		e.arrange()
		e.tell()
	}
}
