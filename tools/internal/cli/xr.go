package cli

import "github.com/spf13/cobra"

func newXRCommand() *cobra.Command {
	return newGroup("xr", "Run Crossplane compositions", newXRRenderCommand(), newXRServeCommand())
}
