package cli

import (
	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/pipeline"
)

const fnSinkHelp = `Write the resources on stdin to a new folder, as kpt fn sink does.

Stdin holds a ResourceList, a List or YAML documents. Each resource goes to the
file that its path annotation names, or else to [NAMESPACE/]KIND_NAME.yaml.
The folder appears with all of its files, or not at all.`

func newFnSinkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sink DIR",
		Short: "Write the resources on stdin to a new folder",
		Long:  fnSinkHelp,
		Example: `  # Split a stream into a file for each resource
  weft fn sink app < all.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "" {
				return usagef("name a new folder")
			}
			return pipeline.Sink(cmd.InOrStdin(), args[0])
		},
	}
}
