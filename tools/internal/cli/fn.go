package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/tools/internal/workspace"
)

const fnRunHelp = `Reads a ResourceList, a List or a YAML stream and prints the same form. Runs the
KCLRun or PklRun in it, or the catalog FUNCTION that you name. Programs see only
their own package and dependencies, unless an --allow flag is given.`

func newFnCommand() *cobra.Command {
	return newGroup("fn", "Run KRM functions",
		newFnRenderCommand(), newFnEvalCommand(), newFnSourceCommand(), newFnSinkCommand(), newFnRunCommand())
}

func newFnRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [FUNCTION]",
		Short: "Act as a KRM function for kpt or kustomize",
		Long:  fnRunHelp,
		Example: `  kpt fn eval app --exec "weft fn run" --fn-config label.yaml
  kpt fn eval app --exec "weft fn run set-labels" -- tier=web
  (cat label.yaml; echo ---; cat app.yaml) | weft fn run`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: catalog.Names(),
	}
	cmd.Flags().SortFlags = false
	function := catalog.NewCommand(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		function.Programs = workspace.Runners(cmd.ErrOrStderr())
		return function.Run(cmd.Context(), strings.Join(args, ""), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
	}
	return cmd
}
