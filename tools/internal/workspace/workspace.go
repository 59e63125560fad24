// Package workspace turns a project's programs and files into objects and diagnostics.
//
// A [Workspace] has the project, its schemas, warm engines, and any text that is not
// saved yet. [Workspace.Render] runs a program and checks what it yields, and
// [Workspace.Validate] checks files. Neither prints or writes, and any number of them
// can run at once. trace.go leads from a finding back to the
// line of a program.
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
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/schemas/validate/crdcheck"
	"github.com/weft/weft/tools/internal/render/helm"
	"github.com/weft/weft/tools/internal/render/knit"
	"github.com/weft/weft/tools/internal/render/kustomize"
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
	// Overlay stands in for programs, manifests, sources of schemas and weft.yaml.
	Overlay document.Overlay
	// Log gets what programs print.
	Log io.Writer
}

// A Workspace is a project as it was when it was opened. It must be closed.
type Workspace struct {
	Project *project.Project
	// Engines trust their programs, and offer them Helm and Kustomize.
	Engines *engines.Engines

	opts Options
	crds soundCRDs

	existingOnce sync.Once
	existing     manifests

	mu       sync.Mutex
	known    *registry.Registry
	warnings diag.List
}

// Open returns the workspace of the project that holds a file or a folder. It starts no process.
func Open(path string, opts Options) (*Workspace, error) {
	opts.Limits.Timeout, opts.Limits.Memory = cmp.Or(opts.Limits.Timeout, TrustedTimeout), cmp.Or(opts.Limits.Memory, TrustedMemory)
	opts.Log = cmp.Or(opts.Log, io.Discard)
	p, err := project.FindUnsaved(FolderOf(opts.path(path)), opts.Overlay)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Project: p, opts: opts, crds: soundCRDs{judge: crdcheck.Check}}
	w.Engines = engines.New(engines.Options{Dir: opts.Dir, Libraries: knit.Libraries, Config: engine.Config{
		Limits: opts.Limits,
		Functions: map[string]engine.Function{
			"helm.template":   helm.Function(helm.Options{Root: p.Root, Load: p.LoadChart, KubeVersion: w.version}),
			"kustomize.build": kustomize.Function(kustomize.Options{Root: p.Root, Pins: p.Lock, Registry: w.TrustedSchemas}),
		},
	}})
	return w, nil
}

// Close ends the engines' processes.
func (w *Workspace) Close() { _ = w.Engines.Close() } // No result depends on it.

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

func (o Options) paths(names []string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = o.path(name)
	}
	return names
}

func isCluster(name string) bool { return strings.HasPrefix(name, source.ClusterPrefix) }

// clusters returns those among the existing objects. Their kinds exist too, so they are also sources of schemas.
func (o Options) clusters() []string {
	return slices.DeleteFunc(slices.Clone(o.Existing), func(name string) bool { return !isCluster(name) })
}
