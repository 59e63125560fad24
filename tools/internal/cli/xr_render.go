package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/tools/internal/composition/compose"
)

const xrRenderHelp = `Inputs are YAML, KCL or Pkl, and the XR and its composed resources are validated.
KCL, Pkl, auto-ready and environment-configs steps need no Docker. Start any other
function yourself with --insecure, and pass --function-address.`

const xrRenderExample = `  weft xr render xr.yaml composition.pkl --xrd xrd.pkl
  weft xr render xr.yaml composition.yaml -o observed.yaml -r
  weft xr render operation.yaml --watched-resource app.yaml`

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
	cmd.Flags().StringArrayVar(&f.addresses, "function-address", nil, "call a running function at `NAME=ADDRESS` (repeatable)")
	f.judgeFlags.register(cmd)
	cmd.Flags().Lookup("strict").Usage = "fail on a missing schema, or if Crossplane would delete or drop data"
	f.registerLimits(cmd, time.Minute, timeoutUsage, "memory `SIZE` limit per program")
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
		Short:   "Run a Composition or Operation locally, like crossplane render",
		Long:    xrRenderHelp,
		Example: xrRenderExample,
		Args:    takes(1, 3, "xr render takes XR and COMPOSITION, or OPERATION, and perhaps FUNCTIONS"),
		RunE:    f.render,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.files.XRD, "xrd", "", "XRD `FILE` with the XR's schema and defaults")
	flags.StringArrayVarP(&f.files.Observed, "observed-resources", "o", nil, "`PATH` of existing composed resources (repeatable)")
	flags.StringArrayVarP(&f.files.Required, "required-resources", "e", nil, "`PATH` of objects that steps may require (repeatable)")
	flags.StringArrayVar(&f.extra, "extra-resources", nil, "older name of --required-resources `PATH`")
	flags.StringVarP(&f.files.OpenAPI, "required-schemas", "s", "", "`DIR` of OpenAPI v3 JSON that steps may require")
	flags.StringArrayVar(&f.files.ContextFiles, "context-files", nil, "set context `KEY=FILE`, in JSON or YAML (repeatable)")
	flags.StringArrayVar(&f.files.ContextValues, "context-values", nil, "set context `KEY=VALUE`, in JSON or YAML (repeatable)")
	flags.StringArrayVar(&f.files.Credentials, "function-credentials", nil, "`PATH` of Secrets for step credentials (repeatable)")
	flags.StringVarP(&f.files.Watched, "watched-resource", "w", "", "`FILE` with the object that a WatchOperation watches")
	flags.BoolVar(&f.untilReady, "until-ready", false, "reconcile with simulated status until ready; fail on a deletion")
	flags.StringArrayVarP(&f.annotations, "function-annotations", "a", nil, "annotate all FUNCTIONS with `KEY=VALUE` (repeatable)")
	flags.BoolVarP(&f.include.Results, "include-function-results", "r", false, "also print the steps' results")
	flags.BoolVarP(&f.include.Context, "include-context", "c", false, "also print the context")
	flags.BoolVarP(&f.include.FullXR, "include-full-xr", "x", false, "print the XR with its metadata and spec")
	flags.BoolVar(&f.files.Unchecked, "no-validate", false, "skip validation")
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
