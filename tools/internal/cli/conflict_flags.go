package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/tools/internal/kpt/choices"
	"github.com/weft/weft/tools/internal/kpt/merge"
)

// conflictFlags are those of the commands that merge.
type conflictFlags struct {
	choices.Choices
	rest merge.Side
}

func (f *conflictFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Local, "keep-local", nil, "keep the local value in conflicts at `WHERE` (repeatable)")
	flags.StringArrayVar(&f.Upstream, "take-upstream", nil, "take the upstream value in conflicts at `WHERE` (repeatable)")
	flags.StringVar((*string)(&f.rest), "on-conflict", "", "`SIDE` that wins other conflicts: upstream or local")
	restrict(cmd, "on-conflict", string(merge.Upstream), string(merge.Local))
}

func (f *conflictFlags) options(r *pipeline.Renderer) merge.Options {
	return merge.Options{OnConflict: f.rest, Choose: f.Choose, Registry: r.Registry}
}

// list prints conflicts, and notes the undecided ones. It returns their number.
func (f *conflictFlags) list(cmd *cobra.Command, conflicts []merge.Conflict) int {
	for _, c := range conflicts {
		switch {
		case c.Taken == merge.Local && choices.MergedByHand(c):
			cmd.PrintErrln(diag.Diagnostic{Pos: diag.Position{File: c.File, Line: c.Line}, Field: c.Field, Message: "kept as you merged it by hand"})
		case c.Taken != merge.None:
			cmd.PrintErrf("%v\n  decided for the %s side\n", c, c.Taken)
		case c.Concealed():
			cmd.PrintErrf("%v\n  a secret is decided by a flag, also after an edit\n", c)
		default:
			cmd.PrintErrln(c)
		}
	}
	choices.Remember(cmd.Context(), conflicts)
	return len(merge.Undecided(conflicts))
}

// written sums up the conflicts of a merge that has been written, and forgets them.
func (f *conflictFlags) written(cmd *cobra.Command, conflicts []merge.Conflict) {
	for _, side := range []merge.Side{merge.Upstream, merge.Local} {
		if taken := slices.DeleteFunc(slices.Clone(conflicts), func(c merge.Conflict) bool { return c.Taken != side || choices.MergedByHand(c) }); len(taken) > 0 {
			cmd.PrintErrf("Took the %s side in %d conflict(s).\n", side, len(taken))
		}
	}
	choices.Forget(cmd.Context(), conflicts)
}

// undecided is the error for n conflicts, given what they have kept from changing.
func undecided(n int, effect string) error {
	return fmt.Errorf("%d conflict(s), so %s; edit those fields, or choose with --keep-local WHERE, --take-upstream WHERE or --on-conflict upstream|local", n, effect)
}
