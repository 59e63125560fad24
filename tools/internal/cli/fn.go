package cli

import (
	"errors"
	"strings"

	"github.com/weft/weft/tools/internal/workspace"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/functions/krm"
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
	cmd := &cobra.Command{
		Use:   "fn",
		Short: "Run KRM functions",
		Long:  "Run functions over Kubernetes resources, as kpt and kustomize do.",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newFnRenderCommand(), newFnEvalCommand(), newFnSourceCommand(), newFnSinkCommand(), newFnRunCommand())
	return cmd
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
	schemas, flags := catalog.AddFlags(cmd.Flags()), engines.AddFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		config, err := flags.Config()
		opts, optsErr := schemas.Options()
		opts.Programs = workspace.Runners(cmd.ErrOrStderr())
		both := engines.New(engines.Options{Config: config})
		f, nameErr := catalog.Named(catalog.Env{Engines: both, Limits: config.Limits, Registry: catalog.Registries(opts)}, strings.Join(args, ""))
		if err := errors.Join(err, optsErr, nameErr); err != nil {
			return usagef("%v", err)
		}
		err = krm.Process(cmd.Context(), f, cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		if errors.Is(err, krm.ErrFailed) {
			err = errReported
		}
		return errors.Join(err, both.Close())
	}
	return cmd
}
