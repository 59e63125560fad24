// Package cli is the weft command line. Each command has a file.
//
// Results go to stdout and all else to stderr.
package cli

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/tools/internal/render/isolate"
)

// The exit codes.
const (
	exitSuccess = 0
	exitFailure = 1
	exitUsage   = 2
)

// Main runs weft with the process's arguments and streams, and returns its exit
// code. The first interrupt cancels the command, and a second ends the process.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	defer isolate.Close()
	return run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// NewCommand returns the root command.
func NewCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "weft",
		Short: "Write Kubernetes configuration in typed KCL or Pkl",
		Long: `Start with "weft init". Results go to stdout and everything else to stderr.
The exit code is 0 for success, 1 for an error and 2 for wrong usage.`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate(versionLine() + "\n")
	fn, pkg := newFnCommand(), newPkgCommand()
	acceptKptFlags(root, fn, pkg)
	root.AddCommand(newInitCommand(), newAddCommand(), newGenerateCommand(), newImportCommand(), newValidateCommand(), newExplainCommand(), newRenderCommand(), newDiffCommand(), newTestCommand(), newLSPCommand(), newFmtCommand(), newConvertCommand(), fn, pkg, newXRCommand(), newPublishCommand(), newPklReaderCommand(), newVersionCommand())
	addHelp(root)
	return root
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := NewCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	// Cobra's errors have no type of their own, but all come before this hook.
	parsed := false
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		parsed = true
		return checkLogins(args)
	}
	root.SetFlagErrorFunc(withoutPassword)

	cmd, err := root.ExecuteContextC(ctx)
	secrets := secretsAmong(args)
	switch {
	case err == nil:
		return exitSuccess
	case ctx.Err() != nil:
		root.PrintErrln("weft: interrupted")
	case !parsed || errors.As(err, new(diag.UsageError)):
		root.PrintErrf("weft: %v\nRun '%s --help' for usage.\n", secrets.Error(err), cmd.CommandPath())
		return exitUsage
	default:
		printError(root, err, secrets)
	}
	return exitFailure
}

// printError prints nothing for nil.
func printError(cmd *cobra.Command, err error, secrets *conceal.Set) {
	var problems diag.List
	switch {
	case err == nil, errors.Is(err, diag.ErrReported):
	case errors.As(err, &problems):
		// These begin with their place, where editors look for it.
		switch err.(type) { //nolint:errorlint // Any other wrapper has words of its own.
		case diag.List, *engine.ProgramError:
			cmd.PrintErrln(problems.Hidden(secrets).Text(wantsColor(cmd.ErrOrStderr())))
		default:
			cmd.PrintErrln(secrets.Error(err))
		}
	default:
		cmd.PrintErrln("weft:", secrets.Error(err))
	}
}

var usagef = diag.Usagef

// takes refuses too few or too many arguments, in words that say what they are.
func takes(least, most int, refusal diag.UsageError) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return refusal
		}
		return nil
	}
}

func someArgs(refusal diag.UsageError) cobra.PositionalArgs { return takes(1, math.MaxInt, refusal) }

// newGroup returns a command that only holds others.
func newGroup(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

// printWarnings is printFindings for a list of which none is an error, whether it says so or not.
func printWarnings(cmd *cobra.Command, warnings diag.List) { printFindings(cmd, warnings.AsWarnings()) }

func printFindings(cmd *cobra.Command, found diag.List) {
	if len(found) > 0 {
		cmd.PrintErrln(found.Hidden(new(conceal.Set)).Text(wantsColor(cmd.ErrOrStderr())))
	}
}
