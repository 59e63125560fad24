package cli

import (
	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/startup"
	"github.com/weft/weft/tools/internal/workspace"
)

const validateHelp = `Judge manifests as the API server would, with its own code and without a cluster:
schemas and CEL rules, the rules of built-in kinds, admission policies and Pod
Security. Selectors, ports, keys and names that do not fit other objects of the
input are warnings. Every problem is reported, with its file, line and field.

A PATH is a YAML or JSON file, a folder of them, a URL, or - for stdin. A
kustomization is built, and its result judged. CRDs, XRDs, namespaces and
policies among the inputs apply to the rest, as do those of --existing. A SOURCE
is any source of weft import, a package that it made, or a catalog of JSON
Schemas. A kind with no schema is a warning, and an error under --strict.

Without a PATH, all targets of weft.yaml are checked. That runs their programs.

An object that is also in --old is judged as an update: some fields cannot
change, and a value that has not changed may stay invalid.

Findings go to stdout and a summary to stderr. The exit code is 1 if any finding
is an error.`

const validateExample = `  # Check a folder against some CRDs
  weft validate deploy/ --schema crds/

  # Check a chart's output against a generated package
  helm template ./chart | weft validate - --schema models

  # Check against an older Kubernetes, and against what a cluster serves
  weft validate deploy/ --k8s 1.31
  weft validate deploy/ --schema cluster:staging

  # Apply a cluster's policies, and fill in a variable as Flux will
  weft validate apps/prod --existing cluster:prod --substitute DOMAIN=example.org

  # Check a change against what the cluster holds
  kubectl get httproutes -A -o yaml | weft validate routes/ --schema crds/ --old -

  # Annotate a pull request
  weft validate deploy/ --schema crds/ --strict --output github`

type validateFlags struct {
	targetFlags
	old    []string
	output string
}

func newValidateCommand() *cobra.Command {
	var f validateFlags
	cmd := &cobra.Command{
		Use:     "validate [PATH...]",
		Short:   "Judge manifests as the API server would",
		Long:    validateHelp,
		Example: validateExample,
		RunE:    func(cmd *cobra.Command, paths []string) error { return runValidate(cmd, paths, f) },
	}
	f.register(cmd)
	cmd.Flags().StringArrayVar(&f.old, "old", nil, "judge objects as updates of those at `PATH`; may be repeated")
	cmd.Flags().StringVarP(&f.output, "output", "o", "text", "print findings as `FORMAT`: text, json, github or sarif")
	restrict(cmd, "output", diag.Formats...)
	return cmd
}

func runValidate(cmd *cobra.Command, paths []string, f validateFlags) error {
	switch {
	case len(paths) > 0 && len(f.names)+len(f.target.Arguments) > 0:
		return usagef("--target and -D cannot be combined with a PATH")
	case len(paths) == 0 && len(f.old) > 0:
		return usagef("--old needs a PATH; weft diff compares targets")
	}
	printer := diag.NewPrinter(cmd.OutOrStdout(), f.output)
	opts, flags, err := f.options(cmd, paths, f.old)
	if err != nil {
		return err
	}
	// Little outlives an object, so the heap is small and would be collected often.
	startup.CollectLessOften()
	var summary diag.Summary
	if w, err := workspace.Open(".", opts); err != nil {
		broken := diag.Verdict{Findings: diag.Of(err)}
		summary.Add(broken)
		printer.Print(broken)
	} else {
		defer w.Close()
		if len(paths) > 0 {
			summary, err = w.Validate(cmd.Context(), workspace.Files{Paths: paths, Old: f.old, Strict: f.strict}, printer.Print)
		} else {
			summary, err = validateTargets(cmd, w, f, flags, printer)
		}
		if err != nil {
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

func validateTargets(cmd *cobra.Command, w *workspace.Workspace, f validateFlags, flags workspace.Target, printer *diag.Printer) (summary diag.Summary, err error) {
	targets, err := w.Targets(f.names, flags)
	if err != nil {
		return summary, err
	} else if len(targets) == 0 {
		return summary, usagef("validate needs a PATH: a file, a folder, an https URL, or - for stdin; or targets in weft.yaml")
	}
	verdicts, found := []diag.Verdict{{Findings: w.Stale()}}, w.Stale()
	for _, o := range doTargets(cmd, w, workspace.Validate, targets) {
		verdicts, found = append(verdicts, o.Verdicts...), append(found, o.Findings()...)
	}
	if err := cmd.Context().Err(); err != nil {
		return summary, err
	}
	// Only JSON lists objects. For people, what targets have in common is said once.
	if f.output != "json" {
		for i := range verdicts {
			verdicts[i].Findings = nil
		}
		verdicts = append(verdicts, diag.Verdict{Findings: found.Merged()})
	}
	for _, v := range verdicts {
		summary.Add(v)
		printer.Print(v)
	}
	return summary, nil
}
