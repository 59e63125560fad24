package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/audit"
	"github.com/weft/weft/tools/internal/render/helm"
	"github.com/weft/weft/tools/internal/render/knit"
	"github.com/weft/weft/tools/internal/render/kustomize"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/report"
)

// On their own machine, users' programs may take more than a function's do.
const trustedTimeout, trustedMemory = 10 * time.Minute, 8 << 30

// A rendering is one run of a program, with what its project offers it.
type rendering struct {
	cmd     *cobra.Command
	flags   renderFlags
	file    string
	project *project.Project
	engine  engine.Engine
	// close ends the engine. It may be called again, and then waits for the first call.
	close func()
	// registry is opened when Kustomize or validation first needs it.
	registry func() (*registry.Registry, error)
	tracer   *report.Tracer
	// failedBuild is the last error of kustomize.build, of which an engine keeps only the text.
	failedBuild atomic.Pointer[error]
}

func newRendering(cmd *cobra.Command, target string, f renderFlags) (*rendering, error) {
	file, lang, err := findProgram(target)
	if err != nil {
		return nil, err
	}
	dir := file
	if !isDir(file) {
		dir = filepath.Dir(file)
	}
	p, err := project.Find(dir)
	if err != nil {
		return nil, err
	}
	r := &rendering{cmd: cmd, flags: f, file: file, project: p}
	r.registry = sync.OnceValues(func() (*registry.Registry, error) { return f.openIn(cmd, p) })
	warn := func(message string) {
		printWarnings(cmd, diag.List{{Pos: diag.Position{File: file}, Message: message}})
	}
	r.tracer = report.NewTracer(file, p.Root, lang.Extension(), project.Shown)
	build := kustomize.Function(kustomize.Options{Root: p.Root, Pins: p.Lock, Registry: r.registry, Warn: warn})
	all := engines.New(engines.Options{Config: engine.Config{
		Limits:    engine.Limits{Timeout: f.timeout, Memory: f.memory},
		Libraries: knit.Libraries(lang.Name),
		Functions: map[string]engine.Function{
			"helm.template": helm.Function(helm.Options{
				Root: p.Root, Load: p.LoadChart, KubeVersion: cmp.Or(string(f.minor), p.Config.K8s),
				Warn: warn, Note: func(message string) { cmd.PrintErrln("note:", message) },
			}),
			"kustomize.build": func(ctx context.Context, call engine.Call) (engine.Value, error) {
				manifests, err := build(ctx, call)
				if err != nil {
					r.failedBuild.Store(&err)
				}
				return manifests, err
			},
		},
	}})
	r.engine = all.For(lang)
	r.close = sync.OnceFunc(func() { _ = all.Close() }) // The result does not depend on it.
	return r, nil
}

// run returns the program's documents, and the files that it asks for.
func (r *rendering) run() (docs []engine.Value, files []output.File, err error) {
	stderr := r.cmd.ErrOrStderr()
	var sources []string
	docs, err = r.engine.Run(r.cmd.Context(), engine.Request{
		File: r.file, Arguments: r.flags.arguments, Log: stderr, Color: wantsColor(stderr),
		WriteFiles: func(path string, data []byte) error {
			files = append(files, output.File{Path: path, Data: data})
			return nil
		},
		Source: func(path string) { sources = append(sources, path) },
	})
	if err == nil {
		err = r.checkFiles(files, sources)
	}
	if failed := (*engine.ProgramError)(nil); errors.As(err, &failed) {
		failed.Report += r.tracer.Note(r.clues(failed.Report)...)
	}
	return docs, files, err
}

// aboutObject matches a message that begins with a place, a kind and a name.
var aboutObject = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^.*?\.pkl\S*: [A-Z]\w* ([^:]+): `) })

// clues returns the texts that a failure is about, if its report does not show where they are.
func (r *rendering) clues(failure string) []string {
	if err := r.failedBuild.Load(); err != nil {
		return kustomize.Clues(*err)
	}
	// A value that is refused in a shared file often comes from one environment's.
	message, excerpt, _ := strings.Cut(failure, "\n")
	if _, value, ok := strings.Cut(message, `, got "`); ok && !strings.Contains(excerpt, `"`+value) {
		return []string{`"` + value}
	}
	// Pkl's stack has no line of an object that lacks a field or breaks a rule, but its name leads there.
	if found := aboutObject().FindStringSubmatch(message); found != nil {
		if clue := "name = " + strconv.Quote(found[1]); !strings.Contains(excerpt, clue) {
			return []string{clue}
		}
	}
	return nil
}

// validate judges the very bytes that would be printed or written.
func (r *rendering) validate(stream []byte, files []output.File) error {
	var inputs []source.Input
	if len(stream) > 0 {
		inputs = append(inputs, source.Bytes(r.file, stream))
	}
	for _, f := range files {
		if ext := path.Ext(f.Path); ext == ".yaml" || ext == ".yml" {
			inputs = append(inputs, source.Bytes(f.Path, f.Data))
		}
	}
	if len(inputs) == 0 {
		return nil
	}
	ctx := r.cmd.Context()
	known, err := r.registry()
	if err != nil {
		return err
	}
	archives, err := r.engine.Bundled(ctx, engine.Request{File: r.file}, archive.FileName)
	if err != nil {
		return fmt.Errorf("cannot find the schemas that %s imports (--no-validate does without them): %w", r.file, err)
	}
	// The worker is done, and its memory is better used here.
	go r.close()
	for _, a := range archives {
		err = errors.Join(err, known.AddArchive(a.Place, a.Data))
	}
	if err != nil {
		return err
	}
	out := report.New(r.cmd.ErrOrStderr(), report.ForProgram(r.file, stream, r.tracer))
	job := audit.Job{Inputs: inputs, Registry: known, Strict: r.flags.strict, AllowPatches: !r.flags.strict}
	if err := errors.Join(job.Run(ctx, out), out.Close()); err != nil {
		return err
	}
	if out.Summary.Errors > 0 {
		return fmt.Errorf("nothing was printed: checked %s", out.Summary)
	}
	return nil
}

// A memoryFlag is a number of bytes, written as a quantity.
type memoryFlag struct{ bytes *int64 }

func newMemoryFlag(bytes *int64) memoryFlag {
	*bytes = trustedMemory
	return memoryFlag{bytes}
}

func (m memoryFlag) Type() string   { return "size" }
func (m memoryFlag) String() string { return engine.FormatMemory(*m.bytes) }

func (m memoryFlag) Set(text string) (err error) {
	*m.bytes, err = engine.ParseMemory(text)
	return err
}
