// Command weft-crossplane is the Crossplane composition function that runs KCL and
// Pkl programs. It is weft xr serve without the rest of weft.
package main

import (
	"context"
	"os"

	"github.com/spf13/pflag"

	"github.com/weft/weft/functions/crossplane/server"
	"github.com/weft/weft/functions/internal/standalone"
	"github.com/weft/weft/internal/diag"
)

const usage = `Usage: weft-crossplane [flags]

Serve the Crossplane composition function that runs the program of a KCLInput
or a Pkl input.
`

func main() {
	set := pflag.NewFlagSet("weft-crossplane", pflag.ContinueOnError)
	flags := server.AddFlags(set)
	os.Exit(standalone.Run(set, usage, func(ctx context.Context) error {
		if set.NArg() > 0 {
			return diag.Usagef("it takes no arguments")
		}
		return flags.Run(ctx, os.Stderr)
	}))
}
