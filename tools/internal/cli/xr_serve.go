package cli

import (
	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/crossplane/server"
)

const xrServeHelp = `Runs the program of a KCLInput or a Pkl input, over mutual TLS. Programs see only
their own package and dependencies, unless an --allow flag is given.`

func newXRServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Serve the Crossplane composition function",
		Long:    xrServeHelp,
		Example: `  weft xr serve --insecure --address localhost:9443   # for crossplane render`,
		Args:    cobra.NoArgs,
	}
	cmd.Flags().SortFlags = false
	flags := server.AddFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return flags.Run(cmd.Context(), cmd.ErrOrStderr()) }
	return cmd
}
