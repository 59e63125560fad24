package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/tools/internal/workspace"
)

const fnRunHelp = `Run a KCL or Pkl program as a KRM function, as the program weft-krm does.

Stdin holds a ResourceList whose functionConfig is a KCLRun, a PklRun or a
ConfigMap. It may also be a List or a YAML stream: then each KCLRun and PklRun
in it runs in turn over the other resources. Stdout gets the same form.

A function of the catalog, such as set-labels, runs instead if one of these
names it: FUNCTION, the config's annotation weft.dev/function, $WEFT_FUNCTION,
or the config's kind.

Resources that the program does not change come back byte for byte, and the
others keep their comments and the order of their keys. If the program fails,
all come back unchanged. A failure or a result of severity error exits with 1.

A program reads only its own package and its dependencies, and sees no
environment variable, unless a flag allows it.`

func newFnCommand() *cobra.Command {
	return newGroup("fn", "Run KRM functions", "Run functions over Kubernetes resources, as kpt and kustomize do.",
		newFnRenderCommand(), newFnEvalCommand(), newFnSourceCommand(), newFnSinkCommand(), newFnRunCommand())
}

func newFnRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [FUNCTION]",
		Short: "Run a program or a catalog function over the resources on stdin",
		Long:  fnRunHelp,
		Example: `  # Run a KCLRun over a kpt package
  kpt fn eval app --exec "weft fn run" --fn-config label.yaml

  # Run it with no orchestrator
  (cat label.yaml; echo ---; cat app.yaml) | weft fn run

  # Prefix names, and follow them into custom resources
  kpt fn eval app --exec "weft fn run ensure-name-substring --schema crds" -- prepend=dev-`,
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
