package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/tools/internal/kpt/merge"
	"github.com/weft/weft/tools/internal/kpt/variants"
)

// report prints what there is to say of the outcomes, and returns why some are not sound.
func (f *pkgVariantsFlags) report(cmd *cobra.Command, outcomes []variants.Outcome) error {
	for _, line := range variants.StepWarnings(outcomes) {
		cmd.PrintErrln(line)
	}
	var (
		conflicts, overwritten []merge.Conflict
		errs                   = []error{variants.Failures(outcomes)}
		effect                 = "nothing was changed"
	)
	if f.options.KeepGoing {
		effect = "those packages were not changed"
	}
	for _, o := range outcomes {
		conflicts, overwritten = append(conflicts, o.Conflicts...), append(overwritten, o.Overwritten...)
		if o.Action == variants.Stale {
			cmd.PrintErrf("warning: no target wants %s; --prune applies its deletion policy\n", filepath.Join(f.options.Dir, o.Folder))
		}
	}
	if n := f.conflicts.list(cmd, conflicts); n > 0 {
		errs = append(errs, undecided(n, effect))
	}
	for _, c := range overwritten {
		if c.Taken == merge.None {
			cmd.PrintErrf("%v\n  the variant or its pipeline sets this, so the local side cannot win\n", c)
		} else {
			cmd.PrintErrf("%v\n  given up, as the variant or its pipeline sets this\n", c)
		}
	}
	if n := len(merge.Undecided(overwritten)); n > 0 {
		errs = append(errs, fmt.Errorf("%d local edit(s) would be overwritten, so %s; undo them and change the template or the Kptfile instead, "+
			"or give them up with --take-upstream WHERE or --on-conflict upstream", n, effect))
	}
	return errors.Join(errs...)
}

// finish shows or writes what the flags allow of the outcomes.
func (f *pkgVariantsFlags) finish(cmd *cobra.Command, outcomes []variants.Outcome) error {
	unsound := f.report(cmd, outcomes)
	var all []merge.Conflict
	for _, o := range outcomes {
		all = append(append(all, o.Conflicts...), o.Overwritten...)
	}
	if err := f.conflicts.Check(all); err != nil {
		return errors.Join(unsound, err)
	}
	if f.dryRun {
		_, err := cmd.OutOrStdout().Write(variants.Diff(outcomes))
		return errors.Join(unsound, variants.NotReady(f.options.Dir, outcomes), err)
	}
	if unsound != nil && !f.options.KeepGoing {
		return unsound
	}
	sound := slices.DeleteFunc(slices.Clone(outcomes), func(o variants.Outcome) bool { return !o.Sound() })
	if err := variants.Write(f.options.Dir, sound); err != nil {
		return errors.Join(unsound, err)
	}
	var conflicts []merge.Conflict
	counts, givenUp := map[variants.Action]int{}, 0
	for _, o := range sound {
		counts[o.Action]++
		conflicts, givenUp = append(conflicts, o.Conflicts...), givenUp+len(o.Overwritten)
	}
	if f.conflicts.written(cmd, conflicts); givenUp > 0 {
		cmd.PrintErrf("Gave up %d local edit(s).\n", givenUp)
	}
	summary := fmt.Sprintf("%d created, %d updated, %d unchanged", counts[variants.Created], counts[variants.Updated], counts[variants.Unchanged])
	if f.options.Prune {
		summary += fmt.Sprintf(", %d deleted, %d orphaned", counts[variants.Deleted], counts[variants.Orphaned])
	}
	if unsound != nil {
		summary += fmt.Sprintf(", %d not written", len(outcomes)-len(sound))
	}
	cmd.PrintErrf("Variants: %s.\n", summary)
	return errors.Join(unsound, variants.NotReady(f.options.Dir, sound))
}
