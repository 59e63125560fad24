// Package pipeline renders kpt packages that are in memory.
//
// A [Renderer] first plans: it finds the function of every step and compiles
// every expression (plan.go), so that a mistake costs no work. Then each step
// selects resources, builds its config (config.go) and calls a krm.Function
// (step.go). Functions in this process share nodes; only a program or a
// container is sent text (process.go). Where a resource belongs travels with it
// in kpt's annotations (place.go), and [Result.Files] turns those back into
// files. Nothing here writes to a package.
//
// [Renderer.Evaluate] runs a single step over a folder or over stdin (source.go), and [Check]
// is a dry run for an editor (check.go).
package pipeline

import (
	"cmp"
	"context"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/registry"
)

// The defaults, which are kpt's.
const (
	defaultImagePrefix = "ghcr.io/kptdev/krm-functions-catalog"
	DefaultTimeout     = 5 * time.Minute
)

// The annotations of the root Kptfile that steer a render.
const (
	breadthFirstKey  = "kpt.dev/bfs-rendering"
	saveOnFailureKey = "kpt.dev/save-on-render-failure"
)

// Options say how functions are found and what they may do.
type Options struct {
	// Lookup returns the function that stands for an image in this process. It may be nil.
	Lookup func(image string) (krm.Function, bool)
	// Registry returns the schemas for some items. If it is nil, functions get none.
	Registry func(ctx context.Context, items []*yaml.RNode) (*registry.Registry, error)

	AllowExec, AllowNetwork bool
	// Wasm says that images and exec files hold WebAssembly. Only those that Lookup knows can run then.
	Wasm bool
	// ImagePrefix is put before an image that has no slash.
	ImagePrefix string
	// PullPolicy is always, missing or never. Empty leaves it to the container engine.
	PullPolicy string
	// Env, Mounts and User are for containers, in the engine's forms. The default user is nobody.
	// With a mount, every image runs in a container.
	Env, Mounts []string
	User        string
	// Timeout bounds each step. Zero means [DefaultTimeout].
	Timeout time.Duration
	// Log gets progress and results. It may be nil.
	Log io.Writer
	// Truncate shows only the first lines of a function's stderr in Log.
	Truncate bool
}

// A Renderer renders packages. It is safe for concurrent use if its options are.
type Renderer struct {
	opts    Options
	engine  func() (string, error)
	schemas schemaCache
	// dry is set for [Check].
	dry bool
}

// New returns a renderer, which must be closed.
func New(opts Options) *Renderer {
	opts.Log, opts.Timeout = cmp.Or(opts.Log, io.Discard), cmp.Or(opts.Timeout, DefaultTimeout)
	return &Renderer{opts: opts, engine: sync.OnceValues(findEngine)}
}

// Close removes the temporary files.
func (r *Renderer) Close() error { return r.schemas.close() }

// Registry returns the schemas that functions get for some items. The options must have one.
func (r *Renderer) Registry(ctx context.Context, items []*yaml.RNode) (*registry.Registry, error) {
	return r.opts.Registry(ctx, items)
}

// Mutate returns the files of a package after its mutators alone, which tells what its pipeline writes.
func (r *Renderer) Mutate(ctx context.Context, dir string, files kptfile.Files) (kptfile.Files, error) {
	tree, err := kptfile.Open(dir, files)
	if err != nil {
		return nil, err
	}
	for _, p := range tree.Root.All() {
		p.Kptfile.Pipeline.Validators = nil
	}
	result, err := r.Render(ctx, tree)
	if err != nil {
		return nil, err
	}
	return result.Files()
}

// A Result is a rendered package.
type Result struct {
	// Steps reports on each function that was reached, in order.
	Steps []Report
	// Partial means that a step failed, and that the package asks to have the work
	// of the earlier ones saved. [Result.Files] has that work.
	Partial bool

	tree *kptfile.Tree
	// root is the absolute form of the tree's folder.
	root     string
	packages []*kptfile.Package
	// items holds each package's own resources, by its package-path annotation.
	items   map[string][]*yaml.RNode
	plan    map[*kptfile.Function]*step
	secrets conceal.Set
	memory  map[any]any
	// flat marks what [source] returns, and received also what [receive] does.
	flat, received bool
}

// A Report says what one function did, in the form of kpt's results file.
type Report struct {
	Image    string        `yaml:"image,omitempty"`
	Exec     string        `yaml:"exec,omitempty"`
	Stderr   string        `yaml:"stderr,omitempty"`
	ExitCode int           `yaml:"exitCode"`
	Skipped  bool          `yaml:"skipped,omitempty"`
	Results  []diag.Result `yaml:"results,omitempty"`
	// Pos is where the step is written, and Slips are warnings of what is probably misspelt there.
	Pos   diag.Position `yaml:"-"`
	Slips diag.List     `yaml:"-"`
}

// Render runs the pipelines of a package and its subpackages. It does not change
// the tree. After an error the result is not nil, but only its Steps may be used,
// unless it is Partial.
func (r *Renderer) Render(ctx context.Context, tree *kptfile.Tree) (*Result, error) {
	res := &Result{tree: tree, packages: tree.Root.All(), items: map[string][]*yaml.RNode{}, memory: map[any]any{}}
	var err error
	if res.root, err = filepath.Abs(tree.Dir); err != nil {
		return res, err
	}
	if res.plan, err = r.plan(res.packages); err != nil {
		return res, err
	}
	if err := res.load(); err != nil {
		return res, err
	}
	order := childrenFirst(tree.Root)
	if res.asks(breadthFirstKey) {
		order = byLevel(tree.Root)
	}
	for _, p := range order {
		if err := r.renderPackage(ctx, res, p); err != nil {
			return res, err
		}
	}
	return res, nil
}

func (res *Result) asks(annotation string) bool {
	return strings.EqualFold(res.tree.Root.Kptfile.Metadata.Annotations[annotation], "true")
}

func (res *Result) load() error {
	var problems diag.List
	for _, p := range res.packages {
		dir := res.dirOf(p)
		for _, name := range p.Names {
			stream := res.tree.Streams[name]
			for i, item := range stream.Items() {
				err := kptfile.CheckResource(item, name)
				if err == nil || res.flat {
					err = checkNotes(item)
				}
				if err != nil {
					pos := diag.Position{File: filepath.Join(res.tree.Dir, name), Line: item.YNode().Line}
					problems.Addf(pos, "", "%v; if the file holds no resources, list it in .krmignore", err)
					continue
				}
				place{dir, strings.TrimPrefix(name, p.Path+"/"), i}.mark(item)
				setNotes(item, bookkeeping.Indent, indentOf(stream.IsWide(i)))
				res.items[dir] = append(res.items[dir], item)
			}
		}
	}
	return problems.Err()
}

func (res *Result) dirOf(p *kptfile.Package) string { return filepath.Join(res.root, p.Path) }

// scopeOf returns that of a package's pipeline, still without items. In a dry run, every finding needs a line of a file.
func (res *Result) scopeOf(p *kptfile.Package, dry bool) *scope {
	s := &scope{dir: res.dirOf(p), dirs: map[string]bool{}, secrets: &res.secrets, memory: res.memory}
	s.read = func(name string) []*yaml.RNode {
		if name = path.Join(p.Path, name); slices.Contains(p.Names, name) {
			return res.tree.Streams[name].Items()
		}
		return nil
	}
	s.inConfig = func(st *step, field string) diag.Position { return res.inConfig(p, st, field) }
	s.written = func(st *step) engines.Enclosure {
		name, line := path.Join(p.Path, st.ConfigPath), 1
		if st.ConfigPath == "" {
			name, line = path.Join(p.Path, kptfile.Name), st.Pos.Line
		}
		in := engines.Enclosure{File: filepath.Join(res.tree.Dir, name), Text: res.tree.Files[name], Line: line}
		if dry {
			in.Field = func(field string) diag.Position { return s.inConfig(st, field) }
		}
		return in
	}
	return s
}

func (r *Renderer) renderPackage(ctx context.Context, res *Result, p *kptfile.Package) error {
	functions := p.Kptfile.Functions()
	if len(functions) == 0 {
		return nil
	}
	s := res.scopeOf(p, r.dry)
	for _, sub := range p.All() {
		dir := res.dirOf(sub)
		s.items, s.dirs[dir] = append(s.items, res.items[dir]...), true
		delete(res.items, dir)
	}
	r.logf("Package %q:\n", filepath.ToSlash(filepath.Join(filepath.Base(res.root), p.Path)))
	for _, f := range functions {
		var before []*yaml.RNode // A function in this process may fail halfway through its edits.
		if res.asks(saveOnFailureKey) {
			for _, item := range s.items {
				before = append(before, item.Copy())
			}
		}
		report, err := r.runStep(ctx, s, res.plan[f])
		if res.Steps = append(res.Steps, report); err != nil {
			// kpt finds a wrong configPath before any step runs.
			configured := f.ConfigPath == "" || len(s.read(f.ConfigPath)) == 1
			res.Partial = res.asks(saveOnFailureKey) && configured && ctx.Err() == nil
			res.keep(before)
			return err
		}
	}
	res.keep(s.items)
	return nil
}

// keep hands each item back to its package.
func (res *Result) keep(items []*yaml.RNode) {
	for _, item := range items {
		dir := note(item, bookkeeping.Package)
		res.items[dir] = append(res.items[dir], item)
	}
}

func childrenFirst(p *kptfile.Package) []*kptfile.Package {
	var all []*kptfile.Package
	for _, sub := range p.Subpackages {
		all = append(all, childrenFirst(sub)...)
	}
	return append(all, p)
}

func byLevel(p *kptfile.Package) []*kptfile.Package {
	all := []*kptfile.Package{p}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].Subpackages...)
	}
	return slices.Clip(all)
}
