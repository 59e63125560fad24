// Package workspace turns a project's programs and files into objects and diagnostics.
//
// A [Workspace] has the project, its schemas, warm engines, and any text that is not
// saved yet. [Workspace.Render] runs a program and checks what it yields, and
// [Workspace.Validate] checks files. Neither prints or writes, and any number of them
// can run at once. [Workspace.Do] does a job for each target of the project, unless nothing has
// changed (fresh.go), and [Diff] compares two states. trace.go leads from a finding back to the line of a program.
// An editor gets a workspace for each keystroke from [Workspace.Revised], and asks it with [Workspace.Inspect].
package workspace

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/memo"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/helm"
	"github.com/weft/weft/tools/internal/render/kustomize"
	"github.com/weft/weft/tools/internal/render/modulegen"
	"github.com/weft/weft/tools/internal/render/project"
)

// On their own machine, users' programs may take more than a function's do.
const (
	TrustedTimeout = 10 * time.Minute
	TrustedMemory  = 8 << 30
)

// Options are the same for all that a workspace does. Each may be left out.
type Options struct {
	// Dir is where relative paths begin. Empty means the current folder.
	Dir string
	// Schemas are sources as after --schema, which add to the project's. Minor is as after --k8s.
	Schemas []string
	Minor   string
	// Existing are paths and cluster: sources with what the cluster has already. Variables are those that Flux fills in.
	Existing  []string
	Variables map[string]string
	// Descriptions keeps those of built-in kinds.
	Descriptions bool
	// Stdin is read for a path or a source "-".
	Stdin io.Reader
	// Limits default to the trusted ones.
	Limits engine.Limits
	// Fetch gets the dependencies of programs.
	Fetch fetch.Client
	// Overlay stands in for programs, manifests, local charts, sources of schemas and weft.yaml.
	Overlay document.Overlay
	// Confined keeps programs to the project and its dependencies. The network is a matter of the context: see package confine.
	Confined bool
	// Log gets what programs print.
	Log io.Writer

	// reads, if set, is told of each file that a program is made of or reads.
	reads func(path string)
	// plan, if set, has the schemas and the charts to use in place of the vendored ones.
	plan *project.Plan
	// sibling, for a copy of a git ref, is the project of the working tree.
	sibling *project.Project
}

// A Workspace is a project as it was when it was opened. It must be closed.
type Workspace struct {
	*shared

	opts Options
	// minor is the version of Kubernetes that weft.yaml asks for.
	minor     string
	functions map[string]engine.Function

	existingOnce sync.Once
	existing     manifests
	// existingInputs are what the kustomizations among those have read.
	existingInputs inputs
}

// shared is what the workspaces of all targets of a project have in common.
type shared struct {
	Project *project.Project
	// Engines offer their programs Helm and Kustomize.
	Engines *engines.Engines
	// Steps offer their programs only what the Crossplane function does, and the project's models.
	Steps *engines.Engines
	// Stale is [project.Project.Stale], less what is silenced.
	Stale func() diag.List

	opened        time.Time
	memos         *memo.Store
	charts        helm.Options
	schemaSources func() ([]string, bool)
	prepared      prepared
	fingerprints  lazy.Map[string, string]
	// registries are by what their options differ in.
	registries lazy.Map[string, *trustedSchemas]
	// chartFiles are those of the charts that are loaded, and definers those of the programs that define kinds.
	chartFiles, definers inputs
	kept                 kept
}

// Open returns the workspace of the project that holds a file or a folder. It starts no process.
func Open(path string, opts Options) (*Workspace, error) {
	opts.Limits.Timeout, opts.Limits.Memory = cmp.Or(opts.Limits.Timeout, TrustedTimeout), cmp.Or(opts.Limits.Memory, TrustedMemory)
	opts.Log = cmp.Or(opts.Log, io.Discard)
	w, err := read(FolderOf(opts.path(path)), opts)
	if err == nil {
		w.startEngines()
	}
	return w, err
}

// read is [Open] without the engines.
func read(dir string, opts Options) (*Workspace, error) {
	opened := time.Now()
	p, err := project.FindUnsaved(dir, opts.Overlay)
	if err != nil {
		return nil, err
	}
	s := &shared{Project: p, opened: opened, memos: memo.Open(), schemaSources: sync.OnceValues(p.SchemaSources), kept: newKept()}
	s.Stale = sync.OnceValue(func() diag.List { return slices.Clip(p.Stale().Silenced(p.Config.Ignore)) })
	s.charts = helm.Options{Root: p.Root, Load: helm.Once(p.LoadChart), Kinds: sync.OnceValue(p.Kinds), Memos: s.memos}
	if opts.plan != nil {
		s.charts.Load = helm.Once(opts.plan.LoadChart)
	}
	return s.with(opts, p.Config.K8s), nil
}

func (w *Workspace) startEngines() {
	config := engine.Config{Limits: w.opts.Limits}
	if w.opts.Confined {
		config.Sandbox = &engine.Sandbox{Read: []string{w.Project.Root}}
	}
	w.Steps = engines.New(engines.Options{Libraries: w.models, Config: config})
	config.Functions = w.functions
	w.Engines = engines.New(engines.Options{Dir: w.opts.Dir, Libraries: w.libraries, Config: config})
}

const helmTemplate = "helm.template"

func (s *shared) with(opts Options, minor string) *Workspace {
	w, charts := &Workspace{shared: s, opts: opts, minor: minor}, s.charts
	charts.KubeVersion, charts.Overlay, charts.Admit, charts.Load = w.version, opts.Overlay, w.admit, helm.Once(w.loadChart)
	charts.Limits = opts.Limits
	w.functions = map[string]engine.Function{
		helmTemplate:      helm.Function(charts),
		"kustomize.build": kustomize.Function(w.KustomizeOptions()),
		modulegen.Name:    modulegen.Function,
	}
	return w
}

// Functions are those that programs can call, by name.
func (w *Workspace) Functions() map[string]engine.Function { return w.functions }

// KustomizeOptions are those with which programs build.
func (w *Workspace) KustomizeOptions() kustomize.Options {
	return kustomize.Options{Root: w.Project.Root, Limits: w.opts.Limits, Pins: w.Project.Lock, Fetch: w.opts.Fetch, Registry: w.TrustedSchemas, Overlay: w.opts.Overlay, Admit: w.admit}
}

// Options returns those that the workspace was opened with.
func (w *Workspace) Options() Options { return w.opts }

// Close ends the engines' processes.
func (w *Workspace) Close() { _, _ = w.Engines.Close(), w.Steps.Close() } // No result depends on it.

// FolderOf returns a path if it is a folder, and else the folder that it is in.
func FolderOf(path string) string {
	if disk.IsDir(path) {
		return path
	}
	return filepath.Dir(path)
}

func (o Options) path(name string) string {
	if o.Dir == "" || name == "-" || filepath.IsAbs(name) || !project.IsLocal(name) {
		return name
	}
	return filepath.Join(o.Dir, name)
}

// absolute is [Options.path] for a path that is to be used from another folder.
func (o Options) absolute(name string) string {
	if path, err := filepath.Abs(o.path(name)); err == nil && name != "-" && project.IsLocal(name) {
		return path
	}
	return name
}

// Anchored returns the options with schemas and existing objects that can be found from any folder.
func (o Options) Anchored() Options {
	o.Schemas, o.Existing = mapped(o.Schemas, o.absolute), mapped(o.Existing, o.absolute)
	return o
}

func (o Options) paths(names []string) []string { return mapped(names, o.path) }

func mapped(names []string, change func(string) string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = change(name)
	}
	return names
}

func isCluster(name string) bool { return strings.HasPrefix(name, source.ClusterPrefix) }

// clusters returns those among the existing objects. Their kinds exist too, so they are also sources of schemas. Confined work does without them.
func (o Options) clusters() []string {
	return slices.DeleteFunc(slices.Clone(o.Existing), func(name string) bool { return !isCluster(name) || o.Confined })
}
