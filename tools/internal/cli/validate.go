package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/audit"
	"github.com/weft/weft/tools/internal/report"
)

const validateHelp = `Judge manifests as the API server would, with its own code and without a cluster:
unknown and repeated fields, defaults, the schema, list keys, metadata and CEL
rules. Every problem is reported, with its file, line, column and field.

A PATH is a YAML or JSON file, a folder of them, a URL, or - for stdin. Built-in
kinds are always known. CRDs and XRDs among the inputs count as schemas, and are
judged themselves. A SOURCE is any source of weft import, or a package that it
made. A kind with no schema is a warning, and an error under --strict. A document
with no apiVersion and no kind is skipped.

An object that is also in --old is judged as an update: rules that use oldSelf
apply, and a value that has not changed may stay invalid.

Findings go to stdout and a summary to stderr. The exit code is 1 if any finding
is an error.`

const validateExample = `  # Check a folder against some CRDs
  weft validate deploy/ --schema crds/

  # Check a chart's output against a generated package
  helm template ./chart | weft validate - --schema models

  # Check against an older Kubernetes, and against what a cluster serves
  weft validate deploy/ --k8s 1.31
  weft validate deploy/ --schema cluster:staging

  # Check a change against what the cluster holds
  kubectl get httproutes -A -o yaml | weft validate routes/ --schema crds/ --old -

  # Annotate a pull request
  weft validate deploy/ --schema crds/ --strict --output github`

type validateFlags struct {
	judgeFlags
	old    []string
	output string
}

func newValidateCommand() *cobra.Command {
	var f validateFlags
	cmd := &cobra.Command{
		Use:     "validate PATH...",
		Short:   "Judge manifests as the API server would",
		Long:    validateHelp,
		Example: validateExample,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("validate needs a PATH: a file, a folder, an https URL, or - for stdin")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, paths []string) error { return runValidate(cmd, paths, f) },
	}
	f.register(cmd)
	cmd.Flags().StringArrayVar(&f.old, "old", nil, "judge objects as updates of those at `PATH`; may be repeated")
	cmd.Flags().StringVarP(&f.output, "output", "o", "text", "print findings as `FORMAT`: text, json or github")
	// This fails only for a flag that does not exist.
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(report.Formats, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func runValidate(cmd *cobra.Command, paths []string, f validateFlags) error {
	format := report.Named(f.output)
	if format == nil {
		return usagef("--output must be text, json or github, not %q", f.output)
	}
	readers := slices.DeleteFunc([][]string{paths, f.sources, f.old}, func(names []string) bool { return !slices.Contains(names, "-") })
	if len(readers) > 1 {
		return usagef("only one of PATH, --schema and --old can be -, as stdin can be read only once")
	}
	// Little outlives an object, so the heap is small and would be collected often.
	collectLessOften()
	out := report.New(cmd.OutOrStdout(), format)
	if err := validatePaths(cmd, paths, f, out); err != nil {
		return err
	}
	if err := out.Close(); err != nil {
		return err
	}
	cmd.PrintErrln("Checked " + out.Summary.String())
	if out.Summary.Errors > 0 {
		return errReported
	}
	return nil
}

// validatePaths fails only if it is interrupted: all else is a finding.
func validatePaths(cmd *cobra.Command, paths []string, f validateFlags, out *report.Report) error {
	ctx, stdin := cmd.Context(), cmd.InOrStdin()
	inputs, unreadable := source.Inputs(ctx, paths, stdin)
	old, unreadableOld := source.Inputs(ctx, f.old, stdin)
	out.Problems(report.Error, slices.Concat(unreadable, unreadableOld)...)
	if len(inputs) == 0 && len(unreadable) == 0 {
		for _, path := range paths {
			out.Problems(report.Error, diag.Diagnostic{Pos: diag.Position{File: path}, Message: "there is no .yaml, .yml or .json file to check"})
		}
	}
	known, warnings, err := f.open(cmd)
	if err != nil {
		// Verdicts from some of the schemas would mislead.
		out.Problems(report.Error, audit.Problems(err)...)
		return ctx.Err()
	}
	out.Problems(report.Warning, warnings...)
	err = audit.Job{Inputs: inputs, Old: old, Registry: known, Strict: f.strict}.Run(ctx, out)
	// This is what a command that failed earlier in a pipeline leaves.
	if s := out.Summary; s.Valid+s.Invalid+s.Unchecked+s.Errors == 0 {
		out.Problems(report.Warning, diag.Diagnostic{Message: "the input holds no manifest"})
	}
	return err
}
