package cli

import (
	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/pipeline"
)

const fnSinkHelp = `Each resource goes to the file in its path annotation, or else to
[NAMESPACE/]KIND_NAME.yaml.`

func newFnSinkCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "sink DIR",
		Short:   "Write stdin to a new folder, like kpt fn sink",
		Long:    fnSinkHelp,
		Example: `  weft fn sink app < all.yaml`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "" {
				return usagef("name a new folder")
			}
			return pipeline.Sink(cmd.InOrStdin(), args[0])
		},
	}
}
