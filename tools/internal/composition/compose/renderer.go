package compose

import (
	"context"
	"slices"
	"sync"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/tools/internal/workspace"
)

// Options are the same for all that a renderer does.
type Options struct {
	// Workspace has the schemas and the limits. Its timeout is also that of a pipeline.
	Workspace workspace.Options
	// Addresses are by function, and Annotations are for all that a file declares.
	Addresses, Annotations map[string]string
	// Strict makes errors of a kind without a schema, and of what would be lost.
	Strict bool
	// TimeoutName says where the timeout is set, if not by --timeout.
	TimeoutName string
}

// A Renderer reads the inputs of pipelines, and has the engines that run their steps. Goroutines can share one, and it must be closed.
type Renderer struct {
	Options
	*shared
}

// shared is what the copies of a renderer have in common. A copy may have another log and a shorter timeout.
type shared struct {
	programs workspace.Programs
	declared Functions
	// draft is set by [Over], and stands in for programs.
	draft *draft

	files   lazy.Map[string, result[[]*document.Document]]
	schemas lazy.Map[schemasKey, result[*Schemas]]

	mu       sync.Mutex
	warnings diag.List
}

type result[T any] struct {
	value T
	err   error
}

func resultOf[T any](value T, err error) result[T] { return result[T]{value, err} }

type schemasKey struct {
	w   *workspace.Workspace
	xrd *document.Document
}

// New returns a renderer. It starts no process.
func New(opts Options) *Renderer {
	return &Renderer{opts, &shared{programs: workspace.Programs{Options: opts.Workspace}}}
}

// Close ends the engines' processes.
func (r *Renderer) Close() { r.programs.Close() }

// Project returns the workspace of the project that holds a path, whose models are then written.
func (r *Renderer) Project(ctx context.Context, path string) (*workspace.Workspace, error) {
	if r.draft != nil {
		return r.draft.w, nil
	}
	w, err := r.programs.Workspace(path)
	if err != nil {
		return nil, err
	}
	warnings, err := w.Prepare(ctx)
	r.warn(warnings)
	return w, err
}

func (r *Renderer) warn(found diag.List) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.warnings = append(r.warnings, found.Filter(func(d diag.Diagnostic) bool { return !r.warnings.Has(d) })...)
}

// Warnings returns those about the projects, once all else is done.
func (r *Renderer) Warnings() diag.List { return slices.Concat(r.programs.Stale, r.warnings) }

// Documents reads a file, or runs it if it is a program. It does so once.
func (r *Renderer) Documents(ctx context.Context, file string) ([]*document.Document, error) {
	if engines.LanguageOf(file) != nil {
		return r.Objects(ctx, file)
	}
	if r.draft != nil {
		return r.drafted(ctx, file, false)
	}
	read := r.files.Get(file, func() result[[]*document.Document] { return resultOf(Read(file)) })
	return read.value, read.err
}

// Objects is [Renderer.Documents] for a program, which may be a folder.
func (r *Renderer) Objects(ctx context.Context, program string) ([]*document.Document, error) {
	if r.draft != nil {
		return r.drafted(ctx, program, true)
	}
	if _, err := r.Project(ctx, program); err != nil {
		return nil, err
	}
	ran := r.files.Get(program, func() result[[]*document.Document] { return resultOf(r.programs.Objects(ctx, program)) })
	return ran.value, ran.err
}

// Place moves the findings about the objects of programs to their lines.
func (r *Renderer) Place(ctx context.Context, found diag.List) diag.List {
	if r.draft != nil {
		return r.draft.place(ctx, found)
	}
	return r.programs.Place(ctx, found)
}

// A Source is the documents of a file, or some that are written inside it.
type Source struct {
	File string
	Docs []*document.Document
}

// Source reads a file, or nothing if its name is empty.
func (r *Renderer) Source(ctx context.Context, file string) (s Source, err error) {
	if s.File = file; file != "" {
		s.Docs, err = r.Documents(ctx, file)
	}
	return s, err
}

// A stage is where the pipeline of one file runs.
type stage struct {
	*Renderer
	// Unchecked judges nothing.
	Unchecked bool

	w     *workspace.Workspace
	known *Schemas
	// job has no XR and no surroundings yet.
	job Job
}

// stage prepares for the steps of a file, whose sources, projects and dependencies begin at its folder.
func (r *Renderer) stage(ctx context.Context, file string, xrd Source) (s stage, err error) {
	s = stage{Renderer: r}
	if s.w, err = r.Project(ctx, file); err != nil {
		return s, err
	}
	if s.job.Runner, err = r.functions(s.w, file, s.w.Steps); err != nil {
		return s, err
	}
	registry, warnings, err := s.w.TrustedSchemas(ctx)
	if r.warn(warnings); err != nil {
		return s, err
	}
	key := schemasKey{w: s.w}
	if len(xrd.Docs) > 0 {
		key.xrd = xrd.Docs[0]
	}
	known := r.schemas.Get(key, func() result[*Schemas] { return resultOf(newSchemas(ctx, s.w, registry, xrd.Docs, r.Strict)) })
	s.known = known.value
	return s, known.err
}

// functions returns what runs the steps of a file on some engines.
func (r *Renderer) functions(w *workspace.Workspace, file string, on *engines.Engines) (_ *Functions, err error) {
	functions := r.declared
	if r.draft != nil {
		on = on.Over(r.Workspace.Overlay, r.draft.source)
	}
	functions.Addresses, functions.Folder = r.Addresses, workspace.FolderOf(file)
	functions.Own = crossplane.Options{Engines: on, Output: r.Workspace.Log}
	if p := w.Project.Crossplane; p != nil {
		functions.Embedded, err = p.Embedded()
	}
	return &functions, err
}
