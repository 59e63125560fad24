package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/tools/internal/composition/compose"
)

const xrRenderHelp = `Run a Composition's pipeline for one composite resource (XR), or an Operation's,
and print the result as crossplane render does. It needs no Docker and no cluster.
The inputs may be YAML, KCL or Pkl.

KCL and Pkl steps, and a project's embedded functions, run in this process and are
trusted. function-auto-ready and function-environment-configs have stand-ins. Any
other function must be running with --insecure, at an address that
--function-address or a Development annotation in FUNCTIONS gives.

The XR gets the defaults of --xrd, or else of its kind among the schemas of the
Composition's project and --schema. It and all that is composed are judged by
those schemas. A kind without one is a warning, and so is an observed resource that
Crossplane would delete; --strict fails on both. If anything fails, nothing is printed.`

const xrRenderExample = `  # See what a new XR composes
  weft xr render xr.yaml composition.pkl --xrd xrd.pkl

  # See what follows once some resources exist, with the steps' results
  weft xr render xr.yaml composition.yaml -o observed.yaml -r

  # Play one reconcile after another, and fail if anything is deleted on the way
  weft xr render xr.yaml composition.yaml --until-ready

  # Run a WatchOperation for one object
  weft xr render operation.yaml --watched-resource app.yaml

  # Call another function that is running on this machine
  weft xr render xr.yaml composition.yaml --function-address function-go-templating=localhost:9443`

type xrRenderFlags struct {
	pipelineRunFlags
	files              compose.Files
	include            compose.Include
	extra, annotations []string
	untilReady         bool
}

// pipelineRunFlags are those of every command that runs Crossplane's pipelines.
type pipelineRunFlags struct {
	judgeFlags
	limitFlags
	addresses []string
}

func (f *pipelineRunFlags) register(cmd *cobra.Command, timeoutUsage string) {
	cmd.Flags().StringArrayVar(&f.addresses, "function-address", nil, "call a function that is running, as `NAME=ADDRESS`; may be repeated")
	f.judgeFlags.register(cmd)
	cmd.Flags().Lookup("strict").Usage = "fail if a kind has no schema, or Crossplane would delete or drop something"
	f.registerLimits(cmd, time.Minute, timeoutUsage, "stop a program if it uses more than `SIZE`")
}

func (f *pipelineRunFlags) options(cmd *cobra.Command) (opts compose.Options, err error) {
	if f.limits.Timeout <= 0 {
		return opts, usagef("--timeout must be more than zero")
	}
	if opts.Addresses, err = pairs(f.addresses, "--function-address must be NAME=ADDRESS"); err != nil {
		return opts, err
	}
	opts.Workspace, err = f.judging(cmd)
	opts.Strict, opts.Workspace.Limits = f.strict, f.limits
	return opts, err
}

func newXRRenderCommand() *cobra.Command {
	var f xrRenderFlags
	cmd := &cobra.Command{
		Use:     "render {XR COMPOSITION | OPERATION} [FUNCTIONS]",
		Short:   "Run a Composition or an Operation locally, and print the result",
		Long:    xrRenderHelp,
		Example: xrRenderExample,
		Args:    takes(1, 3, "xr render takes XR and COMPOSITION, or OPERATION, and perhaps FUNCTIONS"),
		RunE:    f.render,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.files.XRD, "xrd", "", "take the XR's defaults, schema and scope from the XRD in `FILE`")
	flags.StringArrayVarP(&f.files.Observed, "observed-resources", "o", nil, "take the composed resources that exist from `PATH`; may be repeated")
	flags.StringArrayVarP(&f.files.Required, "required-resources", "e", nil, "take the objects that steps can require from `PATH`; may be repeated")
	flags.StringArrayVar(&f.extra, "extra-resources", nil, "the older name of --required-resources `PATH`")
	flags.StringVarP(&f.files.OpenAPI, "required-schemas", "s", "", "take the schemas that steps can require from the OpenAPI v3 JSON files in `DIR`")
	flags.StringArrayVar(&f.files.ContextFiles, "context-files", nil, "set a key of the context from a JSON or YAML file, as `KEY=FILE`; may be repeated")
	flags.StringArrayVar(&f.files.ContextValues, "context-values", nil, "set a key of the context to JSON or YAML, as `KEY=VALUE`; may be repeated")
	flags.StringArrayVar(&f.files.Credentials, "function-credentials", nil, "take the Secrets of steps' credentials from `PATH`; may be repeated")
	flags.StringVarP(&f.files.Watched, "watched-resource", "w", "", "give an Operation the object in `FILE`, as a WatchOperation does")
	flags.BoolVar(&f.untilReady, "until-ready", false, "reconcile with made-up status until the XR is ready, and fail if anything is deleted")
	flags.StringArrayVarP(&f.annotations, "function-annotations", "a", nil, "annotate every function of FUNCTIONS with `KEY=VALUE`; may be repeated")
	flags.BoolVarP(&f.include.Results, "include-function-results", "r", false, "also print the steps' results")
	flags.BoolVarP(&f.include.Context, "include-context", "c", false, "also print the context")
	flags.BoolVarP(&f.include.FullXR, "include-full-xr", "x", false, "print the XR with its metadata and spec")
	flags.BoolVar(&f.files.Unchecked, "no-validate", false, "do not judge the XR or what is composed")
	f.register(cmd, "stop the pipeline after `DURATION`")
	return cmd
}

func (f *xrRenderFlags) render(cmd *cobra.Command, args []string) error {
	files := f.files
	if files.Unchecked && f.strict {
		return usagef("--no-validate cannot be combined with --strict")
	}
	if _, err := pairs(files.ContextFiles, "--context-files must be KEY=FILE"); err != nil {
		return err
	}
	if _, err := pairs(files.ContextValues, "--context-values must be KEY=VALUE"); err != nil {
		return err
	}
	opts, err := f.options(cmd)
	if err != nil {
		return err
	}
	if opts.Annotations, err = pairs(f.annotations, "--function-annotations must be KEY=VALUE"); err != nil {
		return err
	}
	files.Arguments, files.Required = args, append(files.Required, f.extra...)
	if f.untilReady {
		files.Progress = cmd.ErrOrStderr()
	}
	out, warnings, err := compose.Render(cmd.Context(), opts, files)
	if printWarnings(cmd, warnings); err != nil {
		return err
	}
	printFindings(cmd, out.Notes())
	return out.Print(cmd.OutOrStdout(), f.include)
}
