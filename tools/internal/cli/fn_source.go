package cli

import (
	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/pipeline"
)

const fnSourceHelp = `Reads Kptfiles, YAML and JSON, including subpackages. Honours .krmignore.`

func newFnSourceCommand() *cobra.Command {
	var (
		out    pipeline.Output
		config string
	)
	cmd := &cobra.Command{
		Use:     "source [DIR|FILE]",
		Short:   "Print a folder as a ResourceList, like kpt fn source",
		Long:    fnSourceHelp,
		Example: `  weft fn source app | weft fn eval - -i set-labels -- tier=web | weft fn sink web`,
		Args:    cobra.MaximumNArgs(1),
	}
	cmd.Flags().StringVarP(&out.To, "output", "o", pipeline.Wrapped, "`FORMAT`: stdout (a ResourceList) or unwrap (YAML)")
	restrict(cmd, "output", pipeline.Wrapped, pipeline.Unwrapped)
	cmd.Flags().StringVar(&config, "fn-config", "", "function config `FILE`")
	refuseMetaFlag(cmd, "")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out.Stdout = cmd.OutOrStdout()
		return pipeline.PrintSource(append(args, ".")[0], config, out)
	}
	return cmd
}
