package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/startup"
	"github.com/weft/weft/tools/internal/workspace"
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
		Args:    someArgs("validate needs a PATH: a file, a folder, an https URL, or - for stdin"),
		RunE:    func(cmd *cobra.Command, paths []string) error { return runValidate(cmd, paths, f) },
	}
	f.register(cmd)
	cmd.Flags().StringArrayVar(&f.old, "old", nil, "judge objects as updates of those at `PATH`; may be repeated")
	cmd.Flags().StringVarP(&f.output, "output", "o", "text", "print findings as `FORMAT`: text, json, github or sarif")
	restrict(cmd, "output", diag.Formats...)
	return cmd
}

func runValidate(cmd *cobra.Command, paths []string, f validateFlags) error {
	printer := diag.NewPrinter(cmd.OutOrStdout(), f.output)
	readers := slices.DeleteFunc([][]string{paths, f.sources, f.old}, func(names []string) bool { return !slices.Contains(names, "-") })
	if len(readers) > 1 {
		return usagef("only one of PATH, --schema and --old can be -, as stdin can be read only once")
	}
	// Little outlives an object, so the heap is small and would be collected often.
	startup.CollectLessOften()
	var summary diag.Summary
	if w, err := workspace.Open(".", f.workspace(cmd)); err != nil {
		broken := diag.Verdict{Findings: diag.Of(err)}
		summary.Add(broken)
		printer.Print(broken)
	} else {
		defer w.Close()
		if summary, err = w.Validate(cmd.Context(), workspace.Files{Paths: paths, Old: f.old, Strict: f.strict}, printer.Print); err != nil {
			return err
		}
	}
	if err := printer.Close(summary); err != nil {
		return err
	}
	cmd.PrintErrln("Checked " + summary.String())
	if summary.Errors > 0 {
		return diag.ErrReported
	}
	return nil
}
