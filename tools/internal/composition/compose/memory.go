package compose

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

// clockTick is how far the time of a file may lag.
const clockTick = 20 * time.Millisecond

// A Memory keeps what the programs of XRDs, Compositions and tests have yielded, until one of their
// files changes or their project is read again. The zero value is ready, and goroutines can share one.
type Memory struct {
	mu      sync.Mutex
	project *project.Project
	runs    map[string]*kept
}

// kept is one run of a program, with the state of each path that it has read.
type kept struct {
	*workspace.Rendering
	states map[string]string
}

// run is [workspace.Workspace.Run] for a program whose path is absolute. It tells source of the program's files.
func (m *Memory) run(ctx context.Context, w *workspace.Workspace, program string, source func(path string)) (_ *workspace.Rendering, err error) {
	overlay := w.Options().Overlay
	k := m.recall(w.Project, program)
	if k == nil || !k.holds(overlay) {
		k = &kept{states: map[string]string{}}
		isSettled, began := true, time.Now().Add(-clockTick)
		k.Rendering, err = w.Run(ctx, workspace.Target{Target: project.Target{Program: program}})
		for _, path := range sourcesOf(ctx, w, program, err == nil) {
			state, changed := stateOf(path, overlay)
			k.states[path], isSettled = state, isSettled && changed.Before(began)
		}
		if err == nil && ctx.Err() == nil && isSettled {
			m.keep(w.Project, program, k)
		}
	}
	for path := range k.states {
		source(path)
	}
	return k.Rendering, err
}

func (m *Memory) recall(p *project.Project, program string) *kept {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.project != p {
		m.project, m.runs = p, map[string]*kept{}
	}
	return m.runs[program]
}

func (m *Memory) keep(p *project.Project, program string, k *kept) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.project == p {
		m.runs[program] = k
	}
}

func (k *kept) holds(overlay document.Overlay) bool {
	for path, old := range k.states {
		if state, _ := stateOf(path, overlay); state != old {
			return false
		}
	}
	return true
}

// sourcesOf returns the paths that a program is made of. Only a run shows what one reads that is not pure.
func sourcesOf(ctx context.Context, w *workspace.Workspace, program string, mayRun bool) []string {
	var (
		mu      sync.Mutex
		paths   = []string{program}
		opts, e = w.Options(), w.Engines.For(engines.LanguageOf(program))
	)
	req := engine.Request{File: program, Dir: opts.Dir, Overlay: opts.Overlay, Fetch: opts.Fetch, Functions: w.Functions(), Source: func(path string) {
		mu.Lock()
		defer mu.Unlock()
		paths = append(paths, path)
	}}
	if facts, err := e.Inspect(ctx, req); err == nil && !facts.Pure && mayRun {
		_, _ = e.Run(ctx, req) // It has just succeeded.
	}
	return paths
}

// stateOf returns a text that changes with a file or the names in a folder, and when a saved file last did.
func stateOf(path string, overlay document.Overlay) (state string, changed time.Time) {
	if text, ok := overlay.Unsaved(path); ok {
		return "unsaved " + text, changed
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "absent", changed
	case info.IsDir():
		names, _ := fs.Glob(os.DirFS(path), "*") // The pattern is well formed.
		return fmt.Sprintf("%q", names), changed
	default:
		return fmt.Sprint(info.Size(), info.ModTime().UnixNano()), info.ModTime()
	}
}
