package cli

import (
	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/crossplane/server"
)

const xrServeHelp = `Serve the Crossplane composition function, as the program weft-crossplane does.

It runs the program of a KCLInput or a Pkl input. A client needs a certificate
that ca.crt vouches for, unless --insecure is given. On an interrupt it takes no
more calls, finishes those in flight, and exits with 0.

A program reads only its own package and its dependencies, and sees no
environment variable, unless a flag allows it.`

func newXRServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the Crossplane composition function",
		Long:  xrServeHelp,
		Example: `  # Serve for crossplane render, whose Development runtime calls this address
  weft xr serve --insecure --address localhost:9443`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().SortFlags = false
	flags := server.AddFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return flags.Run(cmd.Context(), cmd.ErrOrStderr()) }
	return cmd
}
