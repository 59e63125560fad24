package cli

import "github.com/spf13/cobra"

func newXRCommand() *cobra.Command {
	return newGroup("xr", "Run Crossplane compositions", "Run the KCL and Pkl steps of Crossplane compositions, in a cluster or locally.",
		newXRRenderCommand(), newXRServeCommand())
}
