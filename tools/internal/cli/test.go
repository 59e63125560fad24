package cli

import (
	"cmp"
	"errors"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/tools/internal/suite"
	"github.com/weft/weft/tools/internal/workspace"
)

const testHelp = `Runs KCL test_ lambdas, Pkl test modules, CompositionTests and OperationTests,
without Docker or a cluster. Exits 1 if a test fails or none runs.`

const testExample = `  weft test
  weft test --generate 100 --until-ready
  weft test --run subnet --output junit > report.xml`

type testFlags struct {
	pipelineRunFlags
	suite          suite.Options
	filter, output string
}

func newTestCommand() *cobra.Command {
	var f testFlags
	cmd := &cobra.Command{
		Use:     "test [PATH]...",
		Short:   "Run KCL, Pkl and composition tests",
		Long:    testHelp,
		Example: testExample,
		RunE:    f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.filter, "run", "", "run only tests whose name or file matches `REGEXP`")
	flags.IntVar(&f.suite.Generate, "generate", 0, "also try each tested Composition with `N` random valid XRs")
	flags.Uint64Var(&f.suite.Seed, "seed", 1, "random seed `N` for --generate")
	flags.BoolVar(&f.suite.UntilReady, "until-ready", false, "also reconcile each XR until ready; fail on a deletion")
	flags.BoolVar(&f.suite.Update, "update", false, "rewrite the expected output of Pkl examples")
	flags.StringVarP(&f.output, "output", "o", "text", "`FORMAT`: text or junit")
	restrict(cmd, "output", suite.Formats...)
	f.register(cmd, "stop a test after `DURATION`")
	return cmd
}

func (f *testFlags) run(cmd *cobra.Command, paths []string) (err error) {
	opts := f.suite
	if opts.Generate < 0 || opts.Generate > suite.MaxGenerated {
		return usagef("--generate must be from 0 to %d", suite.MaxGenerated)
	}
	if opts.Update && f.filter != "" {
		return usagef("--update writes all the examples of a file, so it cannot be combined with --run; give the file as PATH")
	}
	if opts.Filter, err = regexp.Compile(f.filter); err != nil {
		return usagef("--run must be a regular expression: %v", err)
	}
	if opts.Options, err = f.options(cmd); err != nil {
		return err
	}
	if len(paths) == 0 {
		paths = []string{workspace.DeclaredRoot(opts.Workspace)}
	}
	bar := newProgressBar(cmd.ErrOrStderr())
	opts.Progress = bar.Step
	report, err := suite.Run(cmd.Context(), opts, paths)
	if bar.Close(); report == nil || cmd.Context().Err() != nil {
		return err
	}
	printWarnings(cmd, report.Warnings)
	if err := cmp.Or(report.Print(cmd.OutOrStdout(), f.output, wantsColor(cmd.OutOrStdout())), err); err != nil {
		return err
	}
	switch {
	case !report.Ran() && f.filter != "":
		return errors.New("no test ran, of those that --run matches")
	case !report.Ran():
		return errors.New("no test ran; tests are *_test.k files, modules that amend pkl:test, and CompositionTests in tests/")
	}
	if cmd.PrintErrln(report.Summary()); report.Failed() {
		return diag.ErrReported
	}
	return nil
}
