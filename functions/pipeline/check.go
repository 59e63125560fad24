package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/yamllayout"
)

// Checked is what a dry run has found.
type Checked struct {
	// Findings are the errors of a render, and the errors and warnings among its steps' results.
	Findings diag.List
	// Causes are the faults that a finding at a step only quotes, at their own places in a config or a program.
	Causes diag.List
	// Resources returns the rendered resources as YAML. It is nil unless every mutator has run.
	Resources func() ([]byte, error)
}

// Check renders the package of a Kptfile in memory, over unsaved text. It writes nothing, and starts no
// program or container: such a validator is passed over, and the steps after such a mutator are only compiled.
// The exec function weft-krm runs in this process. The relative path of a program begins at
// the package, or else at the folder of the engines.
//
// Source is told of each file and folder that the outcome depends on, and may be nil. It fails only if ctx ends.
func Check(ctx context.Context, file string, env catalog.Env, overlay document.Overlay, source func(path string)) (Checked, error) {
	if source == nil {
		source = func(string) {}
	}
	file, err := filepath.Abs(file)
	d := &dryRun{dir: filepath.Dir(file), env: env, overlay: overlay, source: source}
	var files kptfile.Files
	if err == nil {
		files, err = ReadSources(d.dir, overlay, source)
	}
	if err == nil {
		err = d.run(ctx, files)
	}
	return d.finish(err), ctx.Err()
}

// CheckFiles is [Check] for a package that is only in memory, as if it were in the absolute folder dir.
func CheckFiles(ctx context.Context, dir string, files kptfile.Files, env catalog.Env, overlay document.Overlay, source func(path string)) Checked {
	d := &dryRun{dir: dir, env: env, overlay: overlay, source: source}
	return d.finish(d.run(ctx, files))
}

// ReadSources returns a package with its unsaved text, and tells source of its files and folders.
func ReadSources(dir string, overlay document.Overlay, source func(path string)) (kptfile.Files, error) {
	source(filepath.Join(dir, kptfile.Name))
	files, err := kptfile.ReadUnsaved(dir, overlay)
	for name := range files {
		source(filepath.Join(dir, name))
		source(filepath.Join(dir, path.Dir(name)))
	}
	return files, err
}

func (d *dryRun) finish(err error) Checked {
	d.Findings = append(d.Findings, diag.Of(err)...).Map(func(found *diag.Diagnostic) {
		if found.Pos.File == "" {
			found.Pos.File = filepath.Join(d.dir, kptfile.Name)
		}
	}).Sorted()
	return d.Checked
}

// errUnknown ends a dry run at a step whose output it cannot have.
var errUnknown = errors.New("the step cannot run here")

// A dryRun is one call of [Check].
type dryRun struct {
	Checked
	dir     string
	env     catalog.Env
	overlay document.Overlay
	source  func(path string)
	// compiling means that the resources are no longer known.
	compiling bool
}

func (d *dryRun) run(ctx context.Context, files kptfile.Files) error {
	tree, err := kptfile.Open(d.dir, files)
	if err != nil {
		return err
	}
	r := New(Options{Lookup: d.lookup, Registry: d.env.Registry, AllowExec: true})
	r.dry = true
	res, err := r.Render(ctx, tree)
	for _, p := range res.packages {
		for _, f := range p.Kptfile.Functions() {
			if st := res.plan[f]; st != nil {
				d.note(res, p, st)
				d.compiling = d.compiling || st.stopsDryRun()
			}
		}
	}
	if err == nil {
		d.Resources = func() ([]byte, error) { return res.text(false, nil) }
	}
	if !d.compiling {
		return err
	}
	for _, p := range res.packages {
		for _, f := range p.Kptfile.Functions() {
			if st := res.plan[f]; !st.reached {
				d.compile(ctx, res, p, st)
			}
		}
	}
	return nil
}

func (st *step) stopsDryRun() bool {
	return errors.Is(st.failure, errUnknown) || errors.Is(st.failure, fetch.ErrOffline)
}

// passOver is what a dry run has for a program or a container.
func (st *step) passOver(context.Context, *krm.List) error {
	if st.validates {
		return nil
	}
	return errUnknown
}

// isOwnProgram reports whether a command line is the image weft-krm as a program, with no flag that changes what it does.
func isOwnProgram(args []string) bool {
	line := append([]string{path.Base(args[0])}, args[1:]...)
	return slices.Equal(line, []string{ownImage}) || slices.Equal(line, []string{"weft", "fn", "run"})
}

const ownImage = "weft-krm"

func (d *dryRun) lookup(image string) (krm.Function, bool) {
	_, ok := catalog.Lookup(d.env, image)
	return func(ctx context.Context, list *krm.List) error {
		from := func(e *engines.Engines) error {
			if d.compiling {
				e = e.Compiling()
			}
			env := d.env
			env.Engines = e.Over(d.overlay, d.source)
			f, _ := catalog.Lookup(env, image)
			return f(ctx, list)
		}
		// A render takes the current folder, which an editor does not have.
		err := from(d.env.Engines.In(d.dir))
		if errors.Is(err, fs.ErrNotExist) {
			if again := from(d.env.Engines); !errors.Is(again, fs.ErrNotExist) {
				return again
			}
		}
		return err
	}, ok
}

// compile checks a step without resources, and keeps only the faults that no resource can mend.
func (d *dryRun) compile(ctx context.Context, res *Result, p *kptfile.Package, st *step) {
	s := res.scopeOf(p, true)
	config, err := st.staticConfig(s)
	if err != nil { // A step that did not run may write it.
		d.Findings = append(d.Findings, diag.Of(st.placed(err)).AsWarnings()...)
		return
	}
	// An expression may give any part of a ConfigMap, and all that is not a parameter.
	isParameter := func(e kptfile.FieldExpr) bool {
		segments, _ := splitPath(e.Path) // The plan has checked it.
		return slices.ContainsFunc(segments, func(s segment) bool { return s.key == "params" })
	}
	if st.external || len(st.ConfigMapExprs) > 0 || slices.ContainsFunc(st.ConfigExprs, func(e kptfile.FieldExpr) bool { return !isParameter(e) }) {
		return
	}
	list := &krm.List{Config: config, ConfigFile: s.written(st), Log: io.Discard, Memory: map[any]any{}}
	err = st.function(ctx, list)
	if st.failure = err; errors.As(err, new(diag.List)) || st.stopsDryRun() {
		list.AddSecrets(&res.secrets)
		if d.note(res, p, st); !st.stopsDryRun() {
			d.Findings = append(d.Findings, diag.Of(st.placed(diag.Hide(err, &res.secrets)))...)
		}
	}
}

// note adds what a step has said besides its error.
func (d *dryRun) note(res *Result, p *kptfile.Package, st *step) {
	d.Findings = append(d.Findings, st.slips...)
	for _, result := range st.results {
		if result.Severity != diag.Info {
			d.Findings = append(d.Findings, res.finding(p, st, result))
		}
	}
	causes, hasCauses := errors.AsType[diag.List](st.failure)
	switch _, isPlaced := st.failure.(diag.List); { //nolint:errorlint // A wrapper has words of its own.
	case errors.Is(st.failure, fetch.ErrOffline):
		d.Findings = append(d.Findings, diag.Diagnostic{
			Severity: diag.Info, Code: diag.NotEvaluated, Pos: st.Pos, Field: st.Field, Message: "not checked: " + res.secrets.Hide(st.failure.Error()),
		})
	case hasCauses && !isPlaced:
		d.Causes = append(d.Causes, causes.Hidden(&res.secrets).Map(func(cause *diag.Diagnostic) {
			if cause.Pos.File == "" {
				cause.Pos = res.inConfig(p, st, cause.Field)
			}
			cause.Related = append(cause.Related, diag.Related{Message: "in the step at", Pos: st.Pos})
		})...)
	}
}

// finding places a result at its field, or else at the step, if no file has that resource yet.
func (res *Result) finding(p *kptfile.Package, st *step, result diag.Result) diag.Diagnostic {
	found := diag.Diagnostic{
		Severity: result.Severity, Pos: st.Pos, Object: *cmp.Or(result.Resource, &diag.Object{}), Field: cmp.Or(result.Field, &diag.ResultField{}).Path, Message: result.Message,
	}
	if result.File == nil {
		return found
	}
	// The path begins at the resource's own package, and steps may have renamed the resource.
	var candidates []*document.Node
	for _, sub := range p.All() {
		if n := res.value(path.Join(sub.Path, result.File.Path), result.File.Index); n != nil && (found.Object.Kind == "" || n.Get("kind").Text() == found.Object.Kind) {
			candidates = append(candidates, n)
		}
	}
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(n *document.Node) bool { return n.Get("metadata", "name").Text() != found.Object.Name })
	}
	if len(candidates) == 1 {
		at, _ := candidates[0].Locate(found.Field)
		found.Pos, found.Related = at.Pos(), []diag.Related{{Message: "found by the step at", Pos: st.Pos}}
	}
	return found
}

// inConfig returns where a field of a step's config is written.
func (res *Result) inConfig(p *kptfile.Package, st *step, field string) diag.Position {
	config := res.value(path.Join(p.Path, st.ConfigPath), 0)
	if config == nil {
		return st.Pos
	}
	at, _ := config.Locate(field)
	return at.Pos()
}

// value returns a resource of a file as it was read, or nil.
func (res *Result) value(name string, index int) *document.Node {
	var items []*yaml.RNode
	if stream := res.tree.Streams[name]; stream != nil {
		items = stream.Items()
	}
	if index < 0 || index >= len(items) {
		return nil
	}
	return yamllayout.Written(filepath.Join(res.tree.Dir, name), items[index].YNode())
}
