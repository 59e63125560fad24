package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/startup"
	"github.com/weft/weft/tools/internal/review"
	"github.com/weft/weft/tools/internal/workspace"
)

const renderHelp = `Run a KCL (.k) or Pkl (.pkl) program, check its manifests, and print them as a
YAML stream or write one file for each. If anything fails, nothing is printed or
written. Without a FILE, all targets of weft.yaml are rendered, each to its own
folder, and one that fails stops no other. Without targets, the program is main.k
or main.pkl, here or at the project's root.

A manifest is an object with an apiVersion and a kind. A program may yield one,
a list or stream of them, or top-level variables that hold them in lists and
maps of any depth. If it has a list called items, only that list is rendered.
Order is kept, and a manifest that is reached twice is printed once. It is an
error if items has no value or, without --allow-empty, if there is no manifest.

Nulls and empty lists are skipped. Any other value that is not a manifest is
left out with a warning: to silence it, make the variable private (_name in KCL,
local or hidden in Pkl). Such a value is an error if it stands in items, in a
stream or in a list beside manifests, if it has metadata and lacks only its
apiVersion or its kind, or if the program yields nothing else.

The manifests are judged as weft validate judges them, unless --no-validate is
given. Schemas are the built-in ones, then those of --schema, of CRDs and XRDs
among the manifests, of the project, and of the generated packages that the program
imports. Two manifests that differ but name one object are an error.

With -o, each manifest goes to DIR/[NAMESPACE_]KIND[.GROUP]_NAME.yaml. Files that
an earlier render wrote there and that are no longer wanted are removed, and no
others.

The program is trusted: it can read the environment, and read and write files.
Pkl's output.files are written to DIR, or else from the current folder, and named
on stderr. None may replace a source of the program. What a program prints or
traces goes to stderr. KCL needs nothing installed, and Pkl needs the pkl command,
at PKL_EXEC or on PATH.`

const renderExample = `  # Render the project
  weft render

  # Render one target whenever a file changes
  weft render --target staging --watch

  # Write those of one environment to a folder
  weft render envs/prod.k -D replicas=3 -o rendered/prod

  # Fail in CI if that folder is stale, and show how
  weft render envs/prod.k -D replicas=3 -o rendered/prod --check`

type renderFlags struct {
	targetFlags
	check, watch bool
}

func newRenderCommand() *cobra.Command {
	var f renderFlags
	cmd := &cobra.Command{
		Use:               "render [FILE|DIR]",
		Short:             "Run a program or the project's targets, and print or write the manifests",
		Long:              renderHelp,
		Example:           renderExample,
		Args:              takes(0, 1, "render takes one FILE or DIR"),
		ValidArgsFunction: cobra.FixedCompletions([]string{"k", "pkl"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              func(cmd *cobra.Command, args []string) error { return runRender(cmd, append(args, "")[0], f) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.target.Output, "output", "o", "", "write a file for each manifest to `DIR`, or for targets to DIR/NAME")
	flags.BoolVar(&f.check, "check", false, "write nothing; print how DIR differs, and fail if it does")
	flags.BoolVar(&f.watch, "watch", false, "render again whenever a file changes")
	flags.BoolVar(&f.target.AllowEmpty, "allow-empty", false, "succeed if there is no manifest, and so empty DIR")
	flags.BoolVar(&f.target.Unchecked, "no-validate", false, "do not judge the manifests")
	f.register(cmd)
	cobra.CheckErr(cmd.MarkFlagDirname("output"))
	return cmd
}

func runRender(cmd *cobra.Command, path string, f renderFlags) error {
	switch {
	case f.target.Unchecked && f.strict:
		return usagef("--no-validate cannot be combined with --strict")
	case path != "" && len(f.names) > 0:
		return usagef("--target cannot be combined with a FILE or DIR")
	}
	startup.CollectLessOften()
	for {
		began := time.Now()
		outcomes, err := render(cmd, path, f)
		if !f.watch || errors.As(err, new(diag.UsageError)) {
			return err
		}
		if cmd.Context().Err() == nil {
			printError(cmd, err, new(conceal.Set))
			cmd.PrintErrln("Waiting for a change")
			workspace.AwaitChange(cmd.Context(), cmp.Or(path, "."), outcomes, began)
		}
		if cmd.Context().Err() != nil {
			return nil //nolint:nilerr // An interrupt is how a watch ends.
		}
	}
}

func render(cmd *cobra.Command, path string, f renderFlags) ([]*workspace.Outcome, error) {
	opts, flags, err := f.options(cmd)
	if err != nil {
		return nil, err
	}
	w, targets, err := workspace.OpenTargets(path, f.names, opts, flags)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	job := workspace.Write
	if f.check {
		// A target without a folder is only checked.
		if job = workspace.Compare; !slices.ContainsFunc(targets, func(t workspace.Target) bool { return t.Output != "" }) {
			return nil, usagef("--check needs -o DIR, the folder to compare with, or a target with an output")
		}
	}
	outcomes := doTargets(cmd, w, job, targets)
	if err := cmd.Context().Err(); err != nil {
		return nil, err
	}
	found := w.Stale()
	for _, o := range outcomes {
		found = append(found, o.Findings()...)
	}
	printFindings(cmd, found.Merged())
	if f.check {
		return outcomes, cmp.Or(printStaleness(cmd, outcomes), failureOf(outcomes))
	}
	return outcomes, printRendered(cmd, outcomes)
}

// printRendered prints no manifest unless all targets have succeeded, as what is missing from a stream may get pruned.
func printRendered(cmd *cobra.Command, outcomes []*workspace.Outcome) error {
	var streams [][]byte
	for _, o := range outcomes {
		if o.Err != nil {
			continue
		}
		if o.Dir != "" {
			cmd.PrintErrf("Rendered %s into %s\n", filesSummary(o.Written), o.Dir)
		} else if len(o.Stream) > 0 {
			streams = append(streams, o.Stream)
		}
		for _, file := range o.Files {
			cmd.PrintErrf("Wrote %s\n", filepath.Join(o.Dir, file))
		}
	}
	err := failureOf(outcomes)
	for i := 0; err == nil && i < len(streams); i++ {
		if i > 0 {
			streams[i] = append([]byte("---\n"), streams[i]...)
		}
		if _, err := cmd.OutOrStdout().Write(streams[i]); err != nil {
			return fmt.Errorf("cannot print the manifests: %w", err)
		}
	}
	return err
}

func printStaleness(cmd *cobra.Command, outcomes []*workspace.Outcome) error {
	var all review.Report
	for _, o := range outcomes {
		all.Add(o.Report)
	}
	err := all.Print(cmd.OutOrStdout(), "text", wantsColor(cmd.OutOrStdout()))
	for _, o := range outcomes {
		_, _ = cmd.OutOrStdout().Write(o.Rest) // The command fails anyway.
	}
	return err
}

// failureOf sums up the outcomes that have failed. The findings of those with a name have been printed.
func failureOf(outcomes []*workspace.Outcome) error {
	var failed, parts []string
	for _, o := range outcomes {
		switch {
		case o.Err == nil:
		case errors.Is(o.Err, workspace.ErrOutdated):
			parts = append(parts, o.Dir+" is out of date")
		case o.Target.Name != "":
			failed = append(failed, o.Target.Name)
		case errors.Is(o.Err, workspace.ErrInvalid):
			return fmt.Errorf("nothing was printed: checked %s", o.Summary)
		default:
			return o.Err
		}
	}
	if len(failed) > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s failed: %s", len(failed), diag.Count(len(outcomes), "target"), strings.Join(failed, ", ")))
	}
	if len(parts) == 0 {
		return nil
	}
	return errors.New(strings.Join(parts, "; "))
}
