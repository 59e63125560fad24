package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/tools/internal/render/isolate"
	"github.com/weft/weft/tools/internal/render/manifest"
	"github.com/weft/weft/tools/internal/render/modulegen"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/render/rendered"
	"github.com/weft/weft/tools/internal/render/standin"
)

// A Rendering is what a target has yielded.
type Rendering struct {
	// Manifests are in the program's order, and Objects are the same with each List opened.
	Manifests []*document.Node
	Objects   []*document.Document
	// Files are a Pkl program's output.files.
	Files []output.File
	// Findings are the warnings, and the errors that the check has found.
	Findings diag.List
	// Summary is that of the check.
	Summary diag.Summary

	// dir is the folder of the target's output. If it is shared, only Files go there.
	dir    string
	shared bool
	inputs *inputs
	// judged has the verdicts of the check, whose findings end Findings.
	judged []diag.Verdict

	// read is set for plain manifests, and the rest for a program.
	read     *manifests
	engine   engine.Engine
	request  engine.Request
	output   *engine.Output
	standIns *standin.Set
	computed document.Computed
	// wholeCalls are made when a finding is traced through one.
	wholeCalls lazy.Map[*engine.Call, wholeCall]
	// valueSecrets are found for the first finding.
	valueSecrets func() *conceal.Set
}

// ErrInvalid is the error of a rendering whose findings say why the cluster would not take it.
var ErrInvalid = errors.New("the cluster would refuse the objects")

// Render runs a target and checks its objects. The rendering is never nil, as it has warnings even after an error.
func (w *Workspace) Render(ctx context.Context, t Target) (*Rendering, error) {
	r, err := w.Run(ctx, t)
	r.Findings = r.Findings.Silenced(w.Project.Config.Ignore)
	if err == nil {
		err = r.checkNotEmpty(t)
	}
	if err == nil && t.Unchecked && len(r.Findings.Errors()) > 0 {
		r.Findings, err = r.Findings.Warnings(), r.Findings.Errors()
	}
	if err != nil || t.Unchecked {
		return r, err
	}
	known, err := w.schemasOf(ctx, r)
	if err != nil {
		return r, err
	}
	if r.judged, r.Summary, err = w.check(ctx, r, known, objects.Set{}, check.Options{Strict: t.Strict}); err != nil {
		return r, err
	}
	r.Summary.Errors += len(r.Findings.Errors())
	if r.Findings = append(r.Findings, w.placeAll(ctx, r, r.judged)...); r.Summary.Errors > 0 {
		return r, ErrInvalid
	}
	return r, nil
}

func (r *Rendering) checkNotEmpty(t Target) error {
	if t.AllowEmpty || len(r.Objects) > 0 || rendered.HoldsObject(r.Files) {
		return nil
	}
	what, remedy := "the program yields", "give --allow-empty"
	if t.Path != "" {
		what = "there is"
	}
	if t.Name != "" {
		remedy = "give the target allowEmpty: true"
	}
	return diag.List{{
		Code: diag.NoManifest, Pos: diag.Position{File: cmp.Or(t.Program, t.Path)},
		Message: what + " no manifest, which would delete all that it made before; if that is meant, " + remedy,
	}}
}

// Run only runs a program, and picks the manifests out of what it yields, or reads those at a path. The rendering is never nil.
func (w *Workspace) Run(ctx context.Context, t Target) (*Rendering, error) {
	if err := w.admitTarget(ctx, t); err != nil {
		return w.newRendering(t), err
	}
	if t.Path != "" {
		return w.read(ctx, t)
	}
	r, err := w.run(ctx, t, w.memos != nil)
	// Any failure may be due to a stand-in, unless it is one at a limit.
	if !r.standIns.IsEmpty() && err != nil && ctx.Err() == nil && !errors.Is(err, engine.ErrTimeout) {
		r, err = w.run(ctx, t, false)
	}
	w.explainStep(t, err)
	return r, err
}

func (w *Workspace) newRendering(t Target) *Rendering {
	return &Rendering{dir: w.opts.path(cmp.Or(t.Output, ".")), shared: t.Output == "", inputs: new(inputs)}
}

// mayCallHost guesses whether a program uses Helm or Kustomize. The engines say what it imports only when it has run.
func (w *Workspace) mayCallHost(t Target) bool {
	if len(w.Project.Config.Charts) > 0 {
		return true
	}
	text, _ := disk.ReadRegular(w.opts.path(t.Program)) // A folder has no text.
	return bytes.Contains(text, []byte("knit"))
}

func (w *Workspace) run(ctx context.Context, t Target, withStandIns bool) (r *Rendering, err error) {
	if w.mayCallHost(t) {
		isolate.Warm(w.opts.Limits)
	}
	r = w.newRendering(t)
	r.valueSecrets = sync.OnceValue(r.findValueSecrets)
	r.standIns, r.computed.Name = new(standin.Set), t.Program
	r.engine = w.Engines.For(cmp.Or(engines.LanguageOf(t.Program), engines.KCL))
	if disk.IsDir(w.opts.path(t.Program)) {
		r.engine = w.Engines.For(engines.KCL)
	}
	r.request = engine.Request{File: t.Program, Dir: w.opts.Dir, Overlay: w.opts.Overlay, Fetch: w.opts.Fetch}

	var (
		mu      sync.Mutex
		refused []refusal
	)
	req := r.request
	req.Arguments, req.Functions = t.Arguments, map[string]engine.Function{}
	req.Source, req.Volatile = r.inputs.add, func() { r.inputs.volatile.Store(true) }
	defer r.inputs.tell(w.opts.reads)
	req.Log = noticedLog{w.opts.Log, req.Volatile}
	for name, function := range w.functions {
		if withStandIns && name != modulegen.Name { // That gives no manifests.
			function = r.standIns.Wrap(function)
		}
		req.Functions[name] = func(ctx context.Context, call engine.Call) (*document.Node, error) {
			if args, keywords := call.Args, call.Keywords; !t.onlyObjects {
				call.Refuse = func(route document.Route, d diag.Diagnostic) {
					mu.Lock()
					defer mu.Unlock()
					refused = append(refused, refusal{d, args, keywords, route})
				}
			}
			return function(ctx, call)
		}
	}
	req.WriteFiles = func(path string, data []byte) error {
		if r.Files = append(r.Files, output.File{Path: path, Data: data}); !r.standIns.IsEmpty() && bytes.Contains(data, []byte(standin.Mark)) {
			return standin.ErrSpoilt
		}
		return nil
	}
	req.Warn = func(d diag.Diagnostic) {
		if d.Severity == diag.Warning {
			d.Pos = cmp.Or(d.Pos, diag.Position{File: t.Program})
		}
		mu.Lock()
		defer mu.Unlock()
		r.add(diag.List{d})
	}
	if r.output, err = r.engine.Run(ctx, req); err != nil {
		return r, err
	}
	sources := append(r.inputs.list(), filepath.Join(w.Project.Root, project.ConfigName), filepath.Join(w.Project.Root, project.LockName))
	if err := rendered.CheckOwn(t.Program, r.Files, sources, r.dir, r.shared); err != nil {
		return r, err
	}
	docs, err := r.standIns.Restore(document.NewArray(r.output.Documents...))
	if err != nil {
		return r, err
	}

	found := manifest.Collect(&r.computed, docs.Items())
	if len(found.Errors) > 0 {
		return r, r.Place(ctx, found.Errors)
	}
	r.Manifests, r.Objects = found.Manifests, found.Objects
	r.add(r.Place(ctx, found.Warnings))
	r.add(r.placeRefusals(ctx, refused, w.Project.Root))
	return r, nil
}

// A noticedLog tells when a program prints, which it would not do again if its target were skipped.
type noticedLog struct {
	to      io.Writer
	printed func()
}

func (l noticedLog) Write(text []byte) (int, error) {
	if len(text) > 0 {
		l.printed()
	}
	return l.to.Write(text)
}

// add leaves out what has been said, as a program may call a function many times.
func (r *Rendering) add(warnings diag.List) {
	for _, d := range warnings {
		if !r.Findings.Has(d) {
			r.Findings = append(r.Findings, d)
		}
	}
}
