package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"sync"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/kustomize"
	"github.com/weft/weft/tools/internal/render/manifest"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/render/rendered"
)

// A Target is a program, and how to render it.
type Target struct {
	// Program is a file or a folder, as [FindProgram] returns one.
	Program string
	// Arguments are NAME=VALUE, as after -D.
	Arguments []string
	// Output is the folder for a Pkl program's output.files. Empty means that of [Options].
	Output string
	// Strict refuses a kind without a schema, and a broken link.
	Strict bool
	// Unchecked leaves out the check, and AllowEmpty lets there be no object.
	Unchecked, AllowEmpty bool
}

// A Rendering is what a program has yielded.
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

	engine   engine.Engine
	request  engine.Request
	output   *engine.Output
	computed document.Computed
}

// ErrInvalid is the error of a rendering whose findings say why the cluster would not take it.
var ErrInvalid = errors.New("the cluster would refuse the objects")

// Render runs a program and checks its objects. The rendering is never nil, as it has warnings even after an error.
func (w *Workspace) Render(ctx context.Context, t Target) (*Rendering, error) {
	r, err := w.Run(ctx, t)
	r.Findings = append(w.Project.Stale(), r.Findings...).Silenced(w.Project.Config.Ignore)
	switch {
	case err != nil:
		return r, err
	case !t.AllowEmpty && len(r.Objects) == 0 && !rendered.HoldsObject(r.Files):
		return r, diag.List{{
			Code: diag.NoManifest, Pos: diag.Position{File: t.Program},
			Message: "the program yields no manifest, which would delete all that it made before; if that is meant, give --allow-empty",
		}}
	case t.Unchecked:
		return r, nil
	default:
		return r, w.check(ctx, r, t.Strict)
	}
}

// Run only runs a program, and picks the manifests out of what it yields. The rendering is never nil.
func (w *Workspace) Run(ctx context.Context, t Target) (r *Rendering, err error) {
	r = &Rendering{dir: w.opts.path(cmp.Or(t.Output, ".")), shared: t.Output == "", computed: document.Computed{Name: t.Program}}
	r.engine = w.Engines.For(cmp.Or(engines.LanguageOf(t.Program), engines.KCL))
	if disk.IsDir(w.opts.path(t.Program)) {
		r.engine = w.Engines.For(engines.KCL)
	}
	r.request = engine.Request{File: t.Program, Dir: w.opts.Dir, Overlay: w.opts.Overlay, Fetch: w.opts.Fetch}

	var (
		mu      sync.Mutex
		sources = []string{filepath.Join(w.Project.Root, project.ConfigName), filepath.Join(w.Project.Root, project.LockName)}
	)
	req := r.request
	req.Arguments, req.Log = t.Arguments, w.opts.Log
	req.Source = func(path string) { sources = append(sources, path) }
	req.WriteFiles = func(path string, data []byte) error {
		r.Files = append(r.Files, output.File{Path: path, Data: data})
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
	if err := rendered.CheckOwn(t.Program, r.Files, sources, r.dir, r.shared); err != nil {
		return r, err
	}

	found := manifest.Collect(&r.computed, r.output.Documents)
	if len(found.Errors) > 0 {
		return r, r.Place(ctx, found.Errors)
	}
	r.Manifests, r.Objects = found.Manifests, found.Objects
	r.add(r.Place(ctx, found.Warnings))
	return r, nil
}

// add leaves out what has been said, as a program may call a function many times.
func (r *Rendering) add(warnings diag.List) {
	for _, d := range warnings {
		if !r.Findings.Has(d) {
			r.Findings = append(r.Findings, d)
		}
	}
}

func (w *Workspace) check(ctx context.Context, r *Rendering, strict bool) error {
	set := objects.Of(r.Objects...).And(manifestFiles(r.Files)...)
	known, warnings, err := w.TrustedSchemas(ctx)
	if r.add(warnings.Silenced(w.Project.Config.Ignore)); err != nil {
		return err
	}
	archives, err := r.engine.Bundled(ctx, r.request, archive.FileName)
	if err != nil {
		return fmt.Errorf("cannot find the schemas that %s imports (--no-validate does without them): %w", r.request.File, err)
	}
	known = known.With(nil)
	for _, a := range archives {
		err = errors.Join(err, known.AddArchive(a.Place, a.Data))
	}
	if err != nil {
		return err
	}

	var found diag.List
	existing, err := w.Existing(ctx, known)
	if err != nil {
		return err
	}
	checker := w.Checker(known, check.Options{Existing: existing, Strict: strict, Distinct: true})
	if r.Summary, err = checker.Run(ctx, set, objects.Set{}, func(v diag.Verdict) { found = append(found, v.Findings...) }); err != nil {
		return err
	}
	if r.Findings = append(r.Findings, w.existing.place(r.Place(ctx, found))...); r.Summary.Errors > 0 {
		return ErrInvalid
	}
	return nil
}

// manifestFiles returns the YAML among a program's files, but for the patches of a kustomization there.
func manifestFiles(files []output.File) (inputs []source.Input) {
	isPatch := map[string]bool{}
	for _, f := range files {
		if kustomize.IsFile(f.Path, func() ([]byte, error) { return f.Data, nil }) {
			for _, patch := range kustomize.Patches(f.Data) {
				isPatch[path.Join(path.Dir(f.Path), patch)] = true
			}
		}
	}
	for _, f := range files {
		if ext := path.Ext(f.Path); (ext == ".yaml" || ext == ".yml") && !isPatch[path.Clean(f.Path)] {
			inputs = append(inputs, source.Bytes(f.Path, f.Data))
		}
	}
	return inputs
}
