// Command weft-krm is the KRM function that runs KCL and Pkl programs and the
// catalog for kpt and kustomize. It is weft fn run without the rest of weft.
package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/functions/internal/standalone"
	"github.com/weft/weft/internal/diag"
	_ "github.com/weft/weft/internal/startup" // For a quick start.
)

const usage = `Usage: weft-krm [FUNCTION] [flags] < RESOURCE_LIST

Run the KCL or Pkl program of a KCLRun, a PklRun or a ConfigMap over the
resources on stdin, and write them to stdout.

A function of the catalog runs instead if FUNCTION, the config's annotation
weft.dev/function, $WEFT_FUNCTION or the config's kind names one:

  %s
`

func main() {
	set := pflag.NewFlagSet("weft-krm", pflag.ContinueOnError)
	function := catalog.NewCommand(set)
	os.Exit(standalone.Run(set, fmt.Sprintf(usage, strings.Join(catalog.Names(), "\n  ")), func(ctx context.Context) error {
		if set.NArg() > 1 {
			return diag.Usagef("it takes at most the name of a function: the resources come on stdin")
		}
		return function.Run(ctx, set.Arg(0), os.Stdin, os.Stdout, os.Stderr)
	}))
}
