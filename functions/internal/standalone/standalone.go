// Package standalone makes a program of one command, with the exit codes of weft.
package standalone

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/weft/weft/internal/diag"
)

// Run parses the command line into a set, whose name is the program's, calls run, and returns the exit code.
// The first interrupt cancels run, and a second ends the process.
func Run(set *pflag.FlagSet, usage string, run func(context.Context) error) int {
	set.SortFlags, set.Usage = false, func() { fmt.Print(usage, "\nFlags:\n", set.FlagUsages()) }
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	err := set.Parse(os.Args[1:])
	parsed := err == nil
	if parsed {
		err = run(ctx)
	}
	switch {
	case err == nil || errors.Is(err, pflag.ErrHelp):
		return 0
	case !parsed || errors.As(err, new(diag.UsageError)):
		fmt.Fprintf(os.Stderr, "%s: %v\nRun '%[1]s --help' for usage.\n", set.Name(), err)
		return 2
	case !errors.Is(err, diag.ErrReported):
		fmt.Fprintf(os.Stderr, "%s: %v\n", set.Name(), err)
	}
	return 1
}
