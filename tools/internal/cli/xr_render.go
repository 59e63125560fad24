package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/tools/internal/composition/compose"
	"github.com/weft/weft/tools/internal/render/manifest"
	"github.com/weft/weft/tools/internal/render/project"
)

const xrRenderHelp = `Run a Composition's pipeline for one composite resource (XR), and print the XR
and its composed resources as crossplane render does. It needs no Docker and no
cluster. The Composition and the XRD may be YAML, KCL or Pkl.

Steps with a KCLInput or Pkl input run in this process. They are trusted, and
their relative paths start at the Composition's folder. function-auto-ready has a
stand-in. Any other function must be running with --insecure, at an address that
--function-address or a Development annotation in FUNCTIONS gives.

The XR gets the defaults of --xrd, or else of its kind among the schemas of the
Composition's project and --schema. It and all that is composed are judged by
those schemas. A kind without one is a warning. If anything fails, nothing is printed.`

const xrRenderExample = `  # See what a new XR composes
  weft xr render xr.yaml composition.pkl --xrd xrd.pkl

  # See what follows once some resources exist, with the steps' results
  weft xr render xr.yaml composition.yaml -o observed.yaml -r

  # Call another function that is running on this machine
  weft xr render xr.yaml composition.yaml --function-address function-go-templating=localhost:9443`

type xrRenderFlags struct {
	judgeFlags
	include                                             compose.Include
	xrd, openAPI                                        string
	observed, required, extra, credentials              []string
	contextFiles, contextValues, annotations, addresses []string
	noValidate                                          bool
	timeout                                             time.Duration
	memory                                              int64
	origins                                             compose.Origins
	// projects has the roots of those whose stale types have been reported.
	projects []string
}

func newXRRenderCommand() *cobra.Command {
	var f xrRenderFlags
	cmd := &cobra.Command{
		Use:     "render XR COMPOSITION [FUNCTIONS]",
		Short:   "Run a Composition locally, and print what it composes",
		Long:    xrRenderHelp,
		Example: xrRenderExample,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 || len(args) > 3 {
				return usagef("xr render takes XR, COMPOSITION and perhaps FUNCTIONS, not %s", count(len(args), "argument"))
			}
			return f.verify()
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return f.origins.Trace(f.render(cmd, args[0], args[1], args[2:]))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.xrd, "xrd", "", "take the XR's defaults, schema and scope from the XRD in `FILE`")
	flags.StringArrayVarP(&f.observed, "observed-resources", "o", nil, "take the composed resources that exist from `PATH`; may be repeated")
	flags.StringArrayVarP(&f.required, "required-resources", "e", nil, "take the objects that steps can require from `PATH`; may be repeated")
	flags.StringArrayVar(&f.extra, "extra-resources", nil, "the older name of --required-resources `PATH`")
	flags.StringVarP(&f.openAPI, "required-schemas", "s", "", "take the schemas that steps can require from the OpenAPI v3 JSON files in `DIR`")
	flags.StringArrayVar(&f.contextFiles, "context-files", nil, "set a key of the context from a JSON or YAML file, as `KEY=FILE`; may be repeated")
	flags.StringArrayVar(&f.contextValues, "context-values", nil, "set a key of the context to JSON or YAML, as `KEY=VALUE`; may be repeated")
	flags.StringArrayVar(&f.credentials, "function-credentials", nil, "take the Secrets of steps' credentials from `PATH`; may be repeated")
	flags.StringArrayVar(&f.addresses, "function-address", nil, "call a function that is running, as `NAME=ADDRESS`; may be repeated")
	flags.StringArrayVarP(&f.annotations, "function-annotations", "a", nil, "annotate every function of FUNCTIONS with `KEY=VALUE`; may be repeated")
	flags.BoolVarP(&f.include.Results, "include-function-results", "r", false, "also print the steps' results")
	flags.BoolVarP(&f.include.Context, "include-context", "c", false, "also print the context")
	flags.BoolVarP(&f.include.FullXR, "include-full-xr", "x", false, "print the XR with its metadata and spec")
	f.register(cmd)
	flags.BoolVar(&f.noValidate, "no-validate", false, "do not judge the XR or what is composed")
	flags.DurationVar(&f.timeout, "timeout", time.Minute, "stop the pipeline after `DURATION`")
	flags.Var(newMemoryFlag(&f.memory), "max-memory", "stop a program if it uses more than `SIZE`")
	return cmd
}

func (f *xrRenderFlags) verify() error {
	if f.noValidate && f.strict {
		return usagef("--no-validate cannot be combined with --strict")
	}
	if f.timeout <= 0 {
		return usagef("--timeout must be more than zero")
	}
	malformed := func(pair string) bool { return strings.Index(pair, "=") < 1 }
	switch {
	case slices.ContainsFunc(f.contextFiles, malformed):
		return usagef("--context-files must be KEY=FILE")
	case slices.ContainsFunc(f.contextValues, malformed):
		return usagef("--context-values must be KEY=VALUE")
	case slices.ContainsFunc(f.annotations, malformed):
		return usagef("--function-annotations must be KEY=VALUE")
	case slices.ContainsFunc(f.addresses, malformed):
		return usagef("--function-address must be NAME=ADDRESS")
	}
	return nil
}

func splitPairs(pairs []string) map[string]string {
	m := make(map[string]string)
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		m[key] = value
	}
	return m
}

func (f *xrRenderFlags) render(cmd *cobra.Command, xrFile, compositionFile string, functionFiles []string) error {
	job, functions, err := f.readSurroundings(functionFiles)
	if err != nil {
		return err
	}
	docs, err := f.documents(cmd, compositionFile)
	if err != nil {
		return err
	}
	if job.Composition, err = compose.FindComposition(compositionFile, docs); err != nil {
		return err
	}
	dir := compositionFile
	if !isDir(dir) {
		dir = filepath.Dir(dir)
	}
	known, err := f.readXR(cmd, xrFile, dir, &job)
	if err != nil {
		return err
	}
	programs := job.Composition.Programs(dir)
	out, err := f.runIn(cmd, dir, job, functions)
	if err != nil {
		return programs.Blame(err)
	}
	if !f.noValidate {
		if err := f.settle(cmd, known.Judge(cmd.Context(), out, programs)); err != nil {
			return err
		}
	}
	return out.Print(cmd.OutOrStdout(), f.include)
}

// readSurroundings reads what stands in for the cluster.
func (f *xrRenderFlags) readSurroundings(functionFiles []string) (job compose.Job, functions *compose.Functions, err error) {
	read := func(paths ...string) []*document.Document {
		docs, failure := compose.Read(paths...)
		err = errors.Join(err, failure)
		return docs
	}
	job.Context, err = compose.ReadContext(f.contextFiles, f.contextValues)
	job.Observed, job.Required, job.Secrets = read(f.observed...), read(slices.Concat(f.required, f.extra)...), read(f.credentials...)
	declared := read(functionFiles...)
	if err == nil && f.openAPI != "" {
		job.OpenAPI, err = compose.ReadOpenAPI(f.openAPI)
	}
	functions = &compose.Functions{Addresses: splitPairs(f.addresses), Handles: crossplane.Handles}
	return job, functions, errors.Join(err, functions.Declare(declared, splitPairs(f.annotations)))
}

// readXR gives the job its XR, defaulted and judged, and returns the schemas of the project at dir.
func (f *xrRenderFlags) readXR(cmd *cobra.Command, file, dir string, job *compose.Job) (*compose.Schemas, error) {
	docs, err := f.documents(cmd, file)
	if err != nil {
		return nil, err
	}
	if len(docs) != 1 {
		return nil, fmt.Errorf("%s must hold one XR, not %d", file, len(docs))
	}
	if job.XR, err = compose.ObjectOf(docs[0]); err != nil {
		return nil, err
	}
	p, err := project.Find(dir)
	if err != nil {
		return nil, err
	}
	known := &compose.Schemas{Strict: f.strict}
	if known.Registry, err = f.openIn(cmd, p); err != nil {
		return nil, err
	}
	if f.xrd != "" {
		definitions, err := f.documents(cmd, f.xrd)
		if err != nil {
			return nil, err
		}
		if err := known.Define(f.xrd, definitions, job.XR); err != nil {
			return nil, err
		}
		if err := compose.Misnamed(definitions...).Err(); err != nil && !f.noValidate {
			return nil, err
		}
	}
	if job.Legacy, err = known.Default(job.XR); err != nil || f.noValidate {
		return known, err
	}
	return known, f.settle(cmd, known.JudgeXR(cmd.Context(), docs[0]))
}

// documents reads a file, or runs it if it is a program.
func (f *xrRenderFlags) documents(cmd *cobra.Command, file string) ([]*document.Document, error) {
	if engines.LanguageOf(file) == nil {
		return compose.Read(file)
	}
	r, err := newRendering(cmd, file, renderFlags{judgeFlags: f.judgeFlags, timeout: f.timeout, memory: f.memory})
	if err != nil {
		return nil, err
	}
	defer r.close()
	if !slices.Contains(f.projects, r.project.Root) {
		f.projects = append(f.projects, r.project.Root)
		printWarnings(cmd, r.project.Stale())
	}
	values, _, err := r.run()
	if err != nil {
		return nil, err
	}
	found, err := manifest.Collect(file, values)
	if err != nil {
		return nil, err
	}
	stream, err := engine.FormatYAML(found.Manifests)
	if err != nil {
		return nil, err
	}
	docs, problems := f.origins.Read(file, stream, r.tracer.Note)
	if len(problems) > 0 {
		return nil, problems
	}
	return docs, nil
}

// runIn runs the pipeline with dir as the current folder, which is where the
// engines resolve a step's source, project and dependencies.
func (f *xrRenderFlags) runIn(cmd *cobra.Command, dir string, job compose.Job, functions *compose.Functions) (out *compose.Outcome, err error) {
	before, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if err := os.Chdir(dir); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.Chdir(before)) }()
	both := engines.New(engines.Options{Config: engine.Config{Limits: engine.Limits{Timeout: f.timeout, Memory: f.memory}}})
	defer both.Close() //nolint:errcheck // The result does not depend on it.
	functions.Own = crossplane.New(crossplane.Options{Engines: both, Output: cmd.ErrOrStderr()}).RunFunction
	job.Runner = functions
	ctx, cancel := context.WithTimeout(cmd.Context(), f.timeout)
	defer cancel()
	out, err = job.Run(ctx)
	err = f.origins.Trace(err)
	for _, e := range out.Events {
		if e.Severity == compose.Warning {
			printWarnings(cmd, diag.List{{Message: e.Message}})
		}
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("stopped after %s (--timeout): %w", f.timeout, err)
	}
	return out, err
}

func (f *xrRenderFlags) settle(cmd *cobra.Command, found compose.Findings) error {
	if err := cmd.Context().Err(); err != nil {
		return err
	}
	printWarnings(cmd, f.origins.Problems(found.Warnings))
	if len(found.Errors) > 0 {
		return found.Errors
	}
	return nil
}
