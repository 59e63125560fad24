package compose

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/tools/internal/workspace"
)

// Over returns a renderer for an editor, which needs no closing. It has only the given workspace and its
// unsaved text, writes no models, and passes over a step that needs another function, a credential or the network.
// Source is told of the files that it reads, by one goroutine at a time.
func Over(w *workspace.Workspace, memory *Memory, source func(path string)) *Renderer {
	opts := w.Options()
	opts.Log = io.Discard
	return &Renderer{Options{Workspace: opts}, &shared{draft: &draft{w: w, memory: memory, tell: source}}}
}

// A draft is the state of a renderer from [Over].
type draft struct {
	w      *workspace.Workspace
	memory *Memory
	tell   func(path string)

	mu         sync.Mutex
	renderings []*workspace.Rendering
}

func (d *draft) source(path string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tell(path)
}

// drafted reads a file once, by whatever names it is asked for.
func (r *Renderer) drafted(ctx context.Context, file string, isProgram bool) ([]*document.Document, error) {
	file, _ = filepath.Abs(file) // Without a current folder, nothing can be read.
	read := r.files.Get(disk.Real(file), func() result[[]*document.Document] { return resultOf(r.draft.documents(ctx, file, isProgram)) })
	return read.value, read.err
}

// documents reads a file or runs a program, whose path is absolute.
func (d *draft) documents(ctx context.Context, file string, isProgram bool) ([]*document.Document, error) {
	if d.source(file); !isProgram {
		if text, ok := d.w.Options().Overlay.Unsaved(file); ok {
			docs, problems := document.Read(file, []byte(text))
			return docs, problems.Err()
		}
		return Read(file)
	}
	rendering, err := d.memory.run(ctx, d.w, file, d.source)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.renderings = append(d.renderings, rendering)
	return rendering.Objects, err
}

// place also makes the names of files absolute. Those that programs give begin at the workspace's folder.
func (d *draft) place(ctx context.Context, found diag.List) diag.List {
	from := func(dir string) func(*diag.Position) {
		return func(at *diag.Position) {
			if at.File != "" && !strings.Contains(at.File, "://") {
				at.File, _ = filepath.Abs(disk.Under(dir, at.File)) // Without a current folder, nothing was read.
			}
		}
	}
	found = found.Moved(from("."))
	d.mu.Lock()
	renderings := slices.Clone(d.renderings)
	d.mu.Unlock()
	for _, r := range renderings {
		found = r.Place(ctx, found)
	}
	return found.Moved(from(d.w.Options().Dir))
}

// adopt gives steps their unsaved text. The fields that they do not know are left to the check of their schema.
func (d *draft) adopt(p *steps) {
	if d == nil {
		return
	}
	p.unknown, p.draft = nil, d
	if pos := p.doc.Root.Pos(); pos.Line > 0 {
		if text, ok := d.w.Options().Overlay.Unsaved(pos.File); ok {
			p.text = []byte(text)
		}
	}
}

// HasSteps reports whether a document is a Composition or an Operation of Crossplane's.
func HasSteps(doc *document.Document) bool {
	return strings.Contains(doc.APIVersion, ".crossplane.io/") && (doc.Kind == "Composition" || IsOperation(doc))
}

// IsWellFormed reports whether a source has one Composition or Operation, whose steps can be read.
func IsWellFormed(source Source) bool {
	_, err := stepsOf(source)
	return err == nil
}

func stepsOf(source Source) (steps, error) {
	if !slices.ContainsFunc(source.Docs, IsOperation) {
		c, err := FindComposition(source.File, source.Docs)
		return cmp.Or(c, &Composition{}).steps, err
	}
	op, err := findOperation(source, nil)
	return cmp.Or(op, &operation{}).steps, err
}

// Compile checks the input and the program of each step that can run in this process, without an XR. It is for a renderer from [Over].
func (r *Renderer) Compile(ctx context.Context, source Source) (found diag.List) {
	of, err := stepsOf(source)
	if err != nil {
		return diag.Of(err)
	}
	r.draft.adopt(&of)
	functions, err := r.functions(r.draft.w, source.File, r.draft.w.Steps.Compiling())
	if err != nil {
		return diag.Of(err)
	}
	for i, s := range of.list {
		s.Credentials = nil
		p, err := Job{Runner: functions}.newPipeline(of, nil, nil)
		if err == nil {
			err = p.runStep(ctx, i, s)
		}
		// A stand-in cannot tell a fault of its input from the lack of an XR.
		if err != nil && p != nil && p.steps[0].Err != nil && !errors.Is(p.steps[0].Err, engines.ErrCompiled) {
			found = append(found, diag.Of(err)...)
		}
		if p != nil {
			found = append(found, p.notes...)
		}
	}
	return found
}

// excuses reports whether a step has failed for want of what a render would have fetched or written. The error may be nil.
func (d *draft) excuses(err error) bool {
	c := d.w.Project.Crossplane
	if err == nil || c == nil || errors.Is(err, engines.ErrCompiled) {
		return errors.Is(err, fetch.ErrOffline)
	}
	hasModels := slices.ContainsFunc(engines.Languages, func(l *engines.Language) bool { return disk.Exists(c.Models(l), l.Manifest) })
	// The fault of an import comes back as the text of a runtime.
	return errors.Is(err, fetch.ErrOffline) || !hasModels && strings.Contains(err.Error(), "weft generate")
}

// passOver lets a draft's pipeline go on without a step.
func (p *pipeline) passOver(at diag.Position, step *crossplane.Step) {
	if p.partial = true; step.Err != nil {
		p.notes = append(p.notes, diag.Diagnostic{Severity: diag.Info, Code: diag.NotEvaluated, Pos: at, Message: "not checked: " + p.secrets.Hide(step.Err.Error())})
	}
}
