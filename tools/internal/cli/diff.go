package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/startup"
	"github.com/weft/weft/tools/internal/composition/impact"
	"github.com/weft/weft/tools/internal/review"
	"github.com/weft/weft/tools/internal/workspace"
)

const diffHelp = `OLD and NEW are manifests, kustomizations, programs or projects. Exits 1 if the
API server would refuse an update, or a CRD or XRD now rejects objects that it
accepted. Other changes exit 0, with warnings for restarts and risky deletions.`

const diffExample = `  weft diff --base origin/main
  weft diff --base origin/main --output markdown
  weft diff crds-1.2/ crds-1.3/`

type diffFlags struct {
	targetFlags
	base, output string
}

func newDiffCommand() *cobra.Command {
	var f diffFlags
	cmd := &cobra.Command{
		Use:     "diff {OLD NEW | --base REF [PATH]}",
		Short:   "Show what a change does and what it would break",
		Long:    diffHelp,
		Example: diffExample,
		RunE:    func(cmd *cobra.Command, args []string) error { return runDiff(cmd, args, f) },
	}
	cmd.Flags().StringVar(&f.base, "base", "", "compare the working tree with this git `REF`")
	cmd.Flags().StringVarP(&f.output, "output", "o", "text", "`FORMAT`: text, json or markdown")
	restrict(cmd, "output", review.Formats...)
	f.register(cmd)
	return cmd
}

func runDiff(cmd *cobra.Command, args []string, f diffFlags) error {
	if f.base == "" && len(args) != 2 || f.base != "" && len(args) > 1 {
		return usagef("diff takes OLD and NEW, or --base REF and at most one PATH")
	}
	args = append(args, "", "")
	opts, target, err := f.options(cmd, args[:1], args[1:2])
	if err != nil {
		return err
	}
	startup.CollectLessOften()
	var old *workspace.Side
	path := args[1]
	if f.base == "" {
		old, err = workspace.OpenSide(args[0], opts, target)
	} else {
		if path = args[0]; path == "" {
			if path, err = workspace.ProjectFolder(cmd.Context(), opts); err != nil {
				return err
			}
		}
		old, err = workspace.OpenBase(cmd.Context(), f.base, path, opts, target)
	}
	if err != nil {
		return err
	}
	defer old.Close()
	now, err := workspace.OpenSide(path, opts, target)
	if err != nil {
		return err
	}
	defer now.Close()
	xrs := impact.Open(cmd.Context(), old, now, f.strict)
	defer xrs.Close()
	if err := workspace.Keep(f.names, old, now); err != nil {
		return err
	}

	bar := newProgressBar(cmd.ErrOrStderr())
	report := workspace.Diff(cmd.Context(), old, now, bar.Step("Comparing"))
	if len(f.names) == 0 {
		report.Add(xrs.Compare(cmd.Context(), bar.Step("Composing")))
	}
	bar.Close()
	if err := cmp.Or(cmd.Context().Err(), report.Print(cmd.OutOrStdout(), f.output, wantsColor(cmd.OutOrStdout()))); err != nil {
		return err
	}
	cmd.PrintErrln(report.Summary())
	if len(report.Findings.Errors()) > 0 {
		return diag.ErrReported
	}
	return nil
}
