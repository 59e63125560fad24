// Command weft-krm is the KRM function that runs KCL and Pkl programs and the
// catalog for kpt and kustomize. It is weft fn run without the rest of weft.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/functions/krm"
	_ "github.com/weft/weft/internal/startup" // For a quick start.
)

const usage = `Usage: weft-krm [FUNCTION] [flags] < RESOURCE_LIST

Run the KCL or Pkl program of a KCLRun, a PklRun or a ConfigMap over the
resources on stdin, and write them to stdout.

A function of the catalog runs instead if FUNCTION, the config's annotation
weft.dev/function, $WEFT_FUNCTION or the config's kind names one:

  %s

Flags:
%s`

func main() {
	os.Exit(run())
}

func run() int {
	set := pflag.NewFlagSet("weft-krm", pflag.ContinueOnError)
	set.SortFlags = false
	set.Usage = func() { fmt.Printf(usage, strings.Join(catalog.Names(), "\n  "), set.FlagUsages()) }
	schemas, flags := catalog.AddFlags(set), engines.AddFlags(set)
	parseErr := set.Parse(os.Args[1:])
	if errors.Is(parseErr, pflag.ErrHelp) {
		return 0
	}
	if parseErr == nil && set.NArg() > 1 {
		parseErr = errors.New("it takes at most the name of a function: the resources come on stdin")
	}
	config, err := flags.Config()
	opts, optsErr := schemas.Options()
	both := engines.New(engines.Options{Config: config})
	f, nameErr := catalog.Named(catalog.Env{Engines: both, Limits: config.Limits, Registry: catalog.Registries(opts)}, set.Arg(0))
	if err := errors.Join(parseErr, err, optsErr, nameErr); err != nil {
		fmt.Fprintf(os.Stderr, "weft-krm: %v\nRun 'weft-krm --help' for usage.\n", err)
		return 2
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process.
	err = krm.Process(ctx, f, os.Stdin, os.Stdout, os.Stderr)
	if err = errors.Join(err, both.Close()); err == nil {
		return 0
	}
	if !errors.Is(err, krm.ErrFailed) {
		fmt.Fprintln(os.Stderr, "weft-krm:", err)
	}
	return 1
}
