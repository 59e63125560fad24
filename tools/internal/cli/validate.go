package cli

import (
	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/startup"
	"github.com/weft/weft/tools/internal/workspace"
)

const validateHelp = `PATH is a YAML or JSON file, a folder, a kustomization, a URL or - for stdin.
Without one, it runs and checks the targets in weft.yaml. Exits 1 on any error;
a kind with no schema is only a warning, unless you pass --strict.`

const validateExample = `  weft validate deploy/ --schema crds/
  helm template ./chart | weft validate - --k8s 1.34
  weft validate apps/prod --existing cluster:prod --substitute DOMAIN=example.org`

type validateFlags struct {
	targetFlags
	old    []string
	output string
}

func newValidateCommand() *cobra.Command {
	var f validateFlags
	cmd := &cobra.Command{
		Use:     "validate [PATH...]",
		Short:   "Check manifests as the API server would, without a cluster",
		Long:    validateHelp,
		Example: validateExample,
		RunE:    func(cmd *cobra.Command, paths []string) error { return runValidate(cmd, paths, f) },
	}
	f.register(cmd)
	cmd.Flags().StringArrayVar(&f.old, "old", nil, "check as updates of the objects in `PATH` (repeatable)")
	cmd.Flags().StringVarP(&f.output, "output", "o", "text", "`FORMAT`: text, json, github or sarif")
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
