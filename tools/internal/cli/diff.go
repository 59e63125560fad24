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

const diffHelp = `Show what a change does, object by object and field by field, and what it would
break. It needs no cluster.

OLD and NEW are files or folders of manifests, kustomizations, programs, or
projects. With --base, the project's targets, or else PATH, are compared as they
are at a git ref and as they are now. So is what a project's Compositions make of
the XRs of its examples and tests.

It is an error if the server would refuse an update, or if a CRD or an XRD no
longer takes an object that it took. Such an object is shown. It is a warning if
pods restart, or if a composed resource, a volume claim, a namespace or a CRD is
removed. Secrets show only which keys changed.

The exit code is 1 if there is an error, and 0 if there are only changes.`

const diffExample = `  # Review the working tree against the main branch
  weft diff --base origin/main

  # The same, as a comment for a pull request
  weft diff --base origin/main --output markdown

  # See what a release of some CRDs would break
  weft diff crds-1.2/ crds-1.3/`

type diffFlags struct {
	targetFlags
	base, output string
}

func newDiffCommand() *cobra.Command {
	var f diffFlags
	cmd := &cobra.Command{
		Use:     "diff {OLD NEW | --base REF [PATH]}",
		Short:   "Show what a change does, and what it would break",
		Long:    diffHelp,
		Example: diffExample,
		RunE:    func(cmd *cobra.Command, args []string) error { return runDiff(cmd, args, f) },
	}
	cmd.Flags().StringVar(&f.base, "base", "", "compare with the project at the git `REF`")
	cmd.Flags().StringVarP(&f.output, "output", "o", "text", "print as `FORMAT`: text, json or markdown")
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
