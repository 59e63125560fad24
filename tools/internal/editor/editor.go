// Package editor keeps the findings of the files that an editor has open up to date. It knows no protocol.
//
// Each open file brings in its project, and with it some jobs (jobs.go): the project's targets, and a
// check of the file by itself if none of those covers it (alone.go). A job runs again when a file that it
// has read changes, in the editor or on disk (unit.go, poll.go). [Editor.Next] gives the findings of
// all jobs, by file (marks.go).
package editor

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"k8s.io/utils/lru"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/tools/internal/workspace"
)

// Options are the same for all projects.
type Options struct {
	// Workspace must have absolute paths. Its Dir, Overlay and Confined are set for each project.
	Workspace workspace.Options
	// Flags has the arguments of all programs, and whether checks are strict.
	Flags workspace.Target
	// Trusted are the folders whose projects are not confined.
	Trusted []string
}

// An Editor has the open files. Goroutines can share one. It must be closed.
type Editor struct {
	opts Options
	ctx  context.Context //nolint:containedctx // Jobs outlive the calls that start them.
	stop context.CancelFunc
	// news has an item if there may be something for [Editor.Next] to tell.
	news chan struct{}
	// defined has the kinds of files, by path.
	defined *lru.Cache
	// paths has that of each open file, by the editor's name for it.
	paths sync.Map

	mu       sync.Mutex
	files    map[string]*buffer // By [PathOf].
	overlay  document.Overlay   // It is replaced, and never changed.
	projects map[string]*folder // By root.
	units    map[job]*unit
	indexes  map[string]index // By reach.
	shown    map[string]Marks
	// isAnnounced means that Next has told of the last end of all work.
	isAnnounced bool
}

// A buffer is an open file.
type buffer struct {
	// name is as the editor gave it, and target where a link leads.
	name, target string
	text         string
	version      int32
	// mark is a byte order mark that counts, though the editor leaves it out of the text.
	mark string
	place
	look
	// tops are the jobs of the kustomizations that use it, if hasTops.
	tops    []job
	hasTops bool
}

// New returns an editor that has no file open.
func New(ctx context.Context, opts Options) *Editor {
	e := &Editor{
		opts: opts, news: make(chan struct{}, 1), defined: lru.New(maxDefined), isAnnounced: true,
		files: map[string]*buffer{}, projects: map[string]*folder{}, units: map[job]*unit{}, indexes: map[string]index{}, shown: map[string]Marks{},
	}
	e.ctx, e.stop = context.WithCancel(ctx)
	go e.poll()
	return e
}

// PathOf returns the one name that a file has here, however its folder is reached.
func PathOf(name string) string {
	return filepath.Join(disk.Real(filepath.Dir(name)), filepath.Base(name))
}

// pathOf is [PathOf], but an open file keeps the path that it was opened at, even if a link on the way is gone.
func (e *Editor) pathOf(name string) string {
	held, _ := e.paths.Load(name)
	if path, ok := held.(string); ok {
		return path
	}
	return PathOf(name)
}

// Edit opens a file, or gives one that is open a new text.
func (e *Editor) Edit(name, text string, version int32) {
	path := e.pathOf(name)
	e.mu.Lock()
	defer e.mu.Unlock()
	old, existed := e.textOf(path)
	if e.files[path] == nil {
		e.paths.Store(name, path)
		e.files[path] = &buffer{name: name, target: disk.Real(path), place: placeOf(path), text: text, mark: hiddenMark(path, text)}
		for _, x := range e.indexes {
			x.addAbove(path, e.textOf)
		}
	}
	b := e.files[path]
	b.text, b.version, b.look = text, version, lookOf(path, text)
	e.revise(path, b.target, old, text, !existed)
}

// Forget closes a file, so that what is on disk counts again.
func (e *Editor) Forget(name string) {
	path := e.pathOf(name)
	e.mu.Lock()
	defer e.mu.Unlock()
	if b := e.files[path]; b != nil {
		delete(e.files, path)
		e.paths.Delete(name)
		saved, exists := e.textOf(path)
		e.revise(path, b.target, b.mark+b.text, saved, !exists)
	}
}

// Text returns that of an open file.
func (e *Editor) Text(name string) (text string, isOpen bool) {
	path := e.pathOf(name)
	e.mu.Lock()
	defer e.mu.Unlock()
	if b := e.files[path]; b != nil {
		return b.text, true
	}
	return "", false
}

// Name returns what the editor calls a file, which may be through a link.
func (e *Editor) Name(name string) string {
	path := e.pathOf(name)
	e.mu.Lock()
	defer e.mu.Unlock()
	if b := e.files[path]; b != nil {
		return b.name
	}
	return path
}

// Saved runs the jobs again that may depend on more than their files.
func (e *Editor) Saved() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for path, b := range e.files {
		if was := b.mark; hiddenMark(path, b.text) != was {
			b.mark = hiddenMark(path, b.text)
			e.revise(path, b.target, was+b.text, b.mark+b.text, false)
		}
	}
	for _, u := range e.units {
		if u.last.IsVolatile || u.last.IsPartial {
			e.renew(u)
		}
	}
}

// Close ends all jobs and processes.
func (e *Editor) Close() {
	e.stop()
	e.mu.Lock()
	defer e.mu.Unlock()
	clear(e.files)
	e.arrange()
}

func (e *Editor) textOf(path string) (text string, exists bool) {
	if b := e.files[path]; b != nil {
		return b.text, true
	}
	return savedText(path)
}

// savedText reads no pipe or device, which would block.
func savedText(path string) (text string, exists bool) {
	if !disk.IsFile(path) {
		return "", false
	}
	data, err := document.ReadFile(path)
	return string(data), err == nil
}

// hiddenMark returns the byte order mark of a saved Pkl file if its text lacks it. Editors keep it on saving, and Pkl refuses it.
func hiddenMark(path, text string) string {
	if engines.LanguageOf(path) == engines.Pkl && !strings.HasPrefix(text, document.BOM) {
		if saved, _ := savedText(path); strings.HasPrefix(saved, document.BOM) {
			return document.BOM
		}
	}
	return ""
}

// revise follows a change of the open files. It is a change of the folder too if the file has come or gone with it.
func (e *Editor) revise(path, target, old, text string, movesFolder bool) {
	e.overlay = document.Overlay{}
	for path, b := range e.files {
		e.overlay[path], e.overlay[b.target] = b.mark+b.text, b.mark+b.text
	}
	var changed []string
	if old != text || movesFolder {
		changed = []string{path, target}
	}
	if movesFolder {
		changed = append(changed, filepath.Dir(path))
	}
	e.apply(changed, func(w *workspace.Workspace) bool { return len(changed) > 0 && w.Reshapes(target, old, text) })
}

// apply gives each project the overlay, reopens those that a change reshapes, and runs the jobs that it bears on.
func (e *Editor) apply(changed []string, reshapes func(*workspace.Workspace) bool) {
	isReopened := map[string]bool{}
	for root, p := range e.projects {
		isSetting := func(file string) bool { return slices.Contains(changed, file) }
		if isReopened[root] = slices.ContainsFunc(workspace.SettingsFiles(root), isSetting) || p.w != nil && reshapes(p.w); isReopened[root] {
			p.reopen(e.overlay)
		} else if p.w != nil {
			p.w = p.w.Revised(e.overlay)
		}
	}
	for _, x := range e.indexes {
		for _, path := range slices.DeleteFunc(slices.Clone(changed), func(path string) bool { return !isKustomization(path) }) {
			x.update(path, e.textOf)
			e.forgetTops()
		}
	}
	before := maps.Clone(e.units)
	e.arrange()
	for j, u := range before {
		if e.units[j] == u {
			e.note(u, changed, isReopened[j.root])
		}
	}
	e.isAnnounced = false
	e.tell()
}

func (e *Editor) tell() {
	select {
	case e.news <- struct{}{}:
	default:
	}
}
