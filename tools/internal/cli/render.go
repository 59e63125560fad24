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

const renderHelp = `Without FILE, it renders the targets in weft.yaml, or else main.k or main.pkl.
A program that fails or has an invalid manifest outputs nothing. Programs are
not sandboxed: they can use your files and environment.`

const renderExample = `  weft render
  weft render --target staging --watch
  weft render envs/prod.k -D replicas=3 -o rendered/prod`

type renderFlags struct {
	targetFlags
	check, watch bool
}

func newRenderCommand() *cobra.Command {
	var f renderFlags
	cmd := &cobra.Command{
		Use:               "render [FILE|DIR]",
		Short:             "Run KCL or Pkl, check the manifests, and print or write them",
		Long:              renderHelp,
		Example:           renderExample,
		Args:              takes(0, 1, "render takes one FILE or DIR"),
		ValidArgsFunction: cobra.FixedCompletions([]string{"k", "pkl"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              func(cmd *cobra.Command, args []string) error { return runRender(cmd, append(args, "")[0], f) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.target.Output, "output", "o", "", "write one file per manifest to `DIR` (targets: DIR/NAME)")
	flags.BoolVar(&f.check, "check", false, "write nothing; print a diff and fail if the output is stale")
	flags.BoolVar(&f.watch, "watch", false, "render again when a file changes")
	flags.BoolVar(&f.target.AllowEmpty, "allow-empty", false, "accept a result with no manifests, which empties DIR")
	flags.BoolVar(&f.target.Unchecked, "no-validate", false, "skip validation")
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
