package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/tools/internal/composition/compose"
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
	limitFlags
	options                       compose.Options
	include                       compose.Include
	extra, annotations, addresses []string
}

func newXRRenderCommand() *cobra.Command {
	var f xrRenderFlags
	cmd := &cobra.Command{
		Use:     "render XR COMPOSITION [FUNCTIONS]",
		Short:   "Run a Composition locally, and print what it composes",
		Long:    xrRenderHelp,
		Example: xrRenderExample,
		Args:    takes(2, 3, "xr render takes XR, COMPOSITION and perhaps FUNCTIONS"),
		RunE:    f.render,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.options.XRD, "xrd", "", "take the XR's defaults, schema and scope from the XRD in `FILE`")
	flags.StringArrayVarP(&f.options.Observed, "observed-resources", "o", nil, "take the composed resources that exist from `PATH`; may be repeated")
	flags.StringArrayVarP(&f.options.Required, "required-resources", "e", nil, "take the objects that steps can require from `PATH`; may be repeated")
	flags.StringArrayVar(&f.extra, "extra-resources", nil, "the older name of --required-resources `PATH`")
	flags.StringVarP(&f.options.OpenAPI, "required-schemas", "s", "", "take the schemas that steps can require from the OpenAPI v3 JSON files in `DIR`")
	flags.StringArrayVar(&f.options.ContextFiles, "context-files", nil, "set a key of the context from a JSON or YAML file, as `KEY=FILE`; may be repeated")
	flags.StringArrayVar(&f.options.ContextValues, "context-values", nil, "set a key of the context to JSON or YAML, as `KEY=VALUE`; may be repeated")
	flags.StringArrayVar(&f.options.Credentials, "function-credentials", nil, "take the Secrets of steps' credentials from `PATH`; may be repeated")
	flags.StringArrayVar(&f.addresses, "function-address", nil, "call a function that is running, as `NAME=ADDRESS`; may be repeated")
	flags.StringArrayVarP(&f.annotations, "function-annotations", "a", nil, "annotate every function of FUNCTIONS with `KEY=VALUE`; may be repeated")
	flags.BoolVarP(&f.include.Results, "include-function-results", "r", false, "also print the steps' results")
	flags.BoolVarP(&f.include.Context, "include-context", "c", false, "also print the context")
	flags.BoolVarP(&f.include.FullXR, "include-full-xr", "x", false, "print the XR with its metadata and spec")
	f.register(cmd)
	flags.BoolVar(&f.options.Unchecked, "no-validate", false, "do not judge the XR or what is composed")
	f.registerLimits(cmd, time.Minute, "stop the pipeline after `DURATION`", "stop a program if it uses more than `SIZE`")
	return cmd
}

func (f *xrRenderFlags) render(cmd *cobra.Command, args []string) (err error) {
	opts := f.options
	if opts.Unchecked && f.strict {
		return usagef("--no-validate cannot be combined with --strict")
	}
	if f.limits.Timeout <= 0 {
		return usagef("--timeout must be more than zero")
	}
	if _, err := pairs(opts.ContextFiles, "--context-files must be KEY=FILE"); err != nil {
		return err
	}
	if _, err := pairs(opts.ContextValues, "--context-values must be KEY=VALUE"); err != nil {
		return err
	}
	if opts.Annotations, err = pairs(f.annotations, "--function-annotations must be KEY=VALUE"); err != nil {
		return err
	}
	if opts.Addresses, err = pairs(f.addresses, "--function-address must be NAME=ADDRESS"); err != nil {
		return err
	}
	opts.XR, opts.Composition, opts.Functions = args[0], args[1], args[2:]
	opts.Required = append(opts.Required, f.extra...)
	opts.Strict = f.strict
	if opts.Workspace, err = f.judging(cmd); err != nil {
		return err
	}
	opts.Workspace.Limits = f.limits
	out, warnings, err := compose.Render(cmd.Context(), opts)
	if printWarnings(cmd, warnings); err != nil {
		return err
	}
	return out.Print(cmd.OutOrStdout(), f.include)
}
