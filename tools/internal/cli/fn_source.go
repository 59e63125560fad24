package cli

import (
	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/pipeline"
)

const fnSourceHelp = `Print the resources of a folder or a file as a ResourceList, as kpt fn source does.

It reads Kptfiles and YAML and JSON files, also those of subpackages, but for
what a .krmignore hides. Each item is annotated with its file and its place
there, so that weft fn sink or kpt fn sink can write it back.`

func newFnSourceCommand() *cobra.Command {
	var (
		out    pipeline.Output
		config string
	)
	cmd := &cobra.Command{
		Use:   "source [DIR|FILE]",
		Short: "Print the resources of a folder for a function",
		Long:  fnSourceHelp,
		Example: `  # Run two functions, and write the result to a new folder
  weft fn source app |
    weft fn eval - -i set-namespace -- namespace=dev |
    weft fn eval - -i set-labels -- tier=web |
    weft fn sink dev`,
		Args: cobra.MaximumNArgs(1),
	}
	cmd.Flags().StringVarP(&out.To, "output", "o", pipeline.Wrapped, "print a ResourceList or plain YAML: `stdout|unwrap`")
	restrict(cmd, "output", pipeline.Wrapped, pipeline.Unwrapped)
	cmd.Flags().StringVar(&config, "fn-config", "", "take the list's functionConfig from `FILE`")
	refuseMetaFlag(cmd, "")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out.Stdout = cmd.OutOrStdout()
		return pipeline.PrintSource(append(args, ".")[0], config, out)
	}
	return cmd
}
