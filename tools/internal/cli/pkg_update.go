package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/tools/internal/kpt/upstream"
)

const pkgUpdateHelp = `Keeps your edits, and merges lists by their keys, in custom resources too. If both
sides changed a field, it writes nothing and exits 1: see "weft help conflicts".`

type pkgUpdateFlags struct {
	options   upstream.UpdateOptions
	dryRun    bool
	pipeline  pipelineFlags
	conflicts conflictFlags
}

func newPkgUpdateCommand() *cobra.Command {
	var f pkgUpdateFlags
	cmd := &cobra.Command{
		Use:   "update [DIR][@REF]",
		Short: "Merge upstream changes into a package, like kpt pkg update",
		Long:  pkgUpdateHelp,
		Example: `  weft pkg update edge@v2 --dry-run
  weft pkg update edge@v2 --keep-local spec.replicas --on-conflict upstream`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, append(args, ".")[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&f.options.Strategy), "strategy", "", "use and save `STRATEGY`: "+strategyNames)
	restrict(cmd, "strategy", strings.Split(strategyNames, "|")...)
	flags.BoolVar(&f.dryRun, "dry-run", false, "write nothing; print a diff")
	f.conflicts.register(cmd)
	f.pipeline.register(cmd)
	return cmd
}

func (f *pkgUpdateFlags) run(cmd *cobra.Command, target string) (err error) {
	opts := f.options
	if opts.Dir, opts.To.Ref, err = splitRef(target); err != nil {
		return err
	}
	var update *upstream.Pending
	err = f.pipeline.withRenderer(cmd, nil, func(r *pipeline.Renderer) (err error) {
		opts.Merge = f.conflicts.options(r)
		opts.Pipeline = func(ctx context.Context, files kptfile.Files) (kptfile.Files, error) {
			return r.Mutate(ctx, opts.Dir, files)
		}
		update, err = upstream.Prepare(cmd.Context(), opts)
		return err
	})
	if err != nil {
		return err
	}
	printSteps(cmd, opts.Dir, update.Steps)

	var open error
	if n := f.conflicts.list(cmd, update.Conflicts); n > 0 {
		if open = undecided(n, "nothing was changed"); update.Untold != nil {
			cmd.PrintErrf("warning: the pipeline may have written some of these values, but it did not run: %v\n", update.Untold)
		}
	}
	if err := f.conflicts.Check(update.Conflicts); err != nil {
		return errors.Join(open, err)
	}
	switch {
	case len(update.Changes) == 0 && open == nil:
		cmd.PrintErrln("Already up to date.")
		return nil
	case f.dryRun:
		_, err := cmd.OutOrStdout().Write(update.Diff())
		return errors.Join(open, err)
	}
	if err := cmp.Or(open, cmd.Context().Err()); err != nil {
		return err
	}
	if err := update.Apply(); err != nil {
		return err
	}
	f.conflicts.written(cmd, update.Conflicts)
	if cmd.PrintErrf("Updated %d package(s); %d file(s) changed.\n", len(update.Steps), len(update.Changes)); update.Followed {
		cmd.PrintErrln("The upstream changed values that the pipeline wrote. Run weft fn render before you apply the package.")
	}
	return nil
}
