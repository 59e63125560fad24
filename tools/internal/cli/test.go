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

const testHelp = `Run the tests of the project, or those at each PATH. It needs no Docker and no cluster.

These are KCL's test_ lambdas, Pkl's test modules, and CompositionTests and
OperationTests in YAML, KCL or Pkl. A test that needs a cluster is skipped.

--generate makes valid XRs from the XRD of each tested Composition. Each must
render, and compose only valid objects. One that fails is shrunk and printed.

The exit code is 1 if a test fails, or if none runs.`

const testExample = `  # Run all tests, and try each Composition with 100 more XRs
  weft test --generate 100

  # Also fail if an XR never becomes ready, or loses a resource on the way
  weft test --until-ready

  # Run some tests, and keep the results for CI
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
	flags.StringVar(&f.filter, "run", "", "run only the tests whose name or file matches `REGEXP`")
	flags.IntVar(&f.suite.Generate, "generate", 0, "also try each tested Composition with `N` XRs made from its XRD")
	flags.Uint64Var(&f.suite.Seed, "seed", 1, "make those XRs from `NUMBER`")
	flags.BoolVar(&f.suite.UntilReady, "until-ready", false, "also reconcile each XR until it is ready, and fail if anything is deleted")
	flags.BoolVar(&f.suite.Update, "update", false, "write what the examples of Pkl tests yield as what is expected")
	flags.StringVarP(&f.output, "output", "o", "text", "print as `FORMAT`: text or junit")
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
