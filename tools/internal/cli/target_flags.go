package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/tools/internal/workspace"
)

// targetFlags are those of every command that runs a project's targets.
type targetFlags struct {
	judgeFlags
	limitFlags
	names  []string
	target workspace.Target
}

func (f *targetFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.names, "target", nil, "only the target `NAME` (repeatable)")
	f.registerForAll(cmd, workspace.TrustedTimeout)
}

// registerForAll leaves out the choice of targets.
func (f *targetFlags) registerForAll(cmd *cobra.Command, timeout time.Duration) {
	cmd.Flags().StringArrayVarP(&f.target.Arguments, "argument", "D", nil, "`NAME=VALUE` for KCL option() or Pkl read(\"prop:\") (repeatable)")
	f.judgeFlags.register(cmd)
	f.registerVariables(cmd)
	f.registerLimits(cmd, timeout, "stop a program after `DURATION`", "memory `SIZE` limit per program")
}

// options is [judgeFlags.judging], and also returns what the flags set for each target.
func (f *targetFlags) options(cmd *cobra.Command, inputs ...[]string) (opts workspace.Options, target workspace.Target, err error) {
	if _, err := pairs(f.target.Arguments, "-D must be NAME=VALUE"); err != nil {
		return opts, target, err
	}
	opts, err = f.judging(cmd, inputs...)
	opts.Limits, f.target.Strict = f.limits, f.strict
	return opts, f.target, err
}

// doTargets is [workspace.Workspace.Do] with a bar on a terminal.
func doTargets(cmd *cobra.Command, w *workspace.Workspace, job workspace.Job, targets []workspace.Target) []*workspace.Outcome {
	bar := newProgressBar(cmd.ErrOrStderr())
	defer bar.Close()
	return w.Do(cmd.Context(), job, targets, bar.Step("Targets"))
}
