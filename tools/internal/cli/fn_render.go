package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/pipeline"
)

const fnRenderHelp = `Run the pipelines of a kpt package and its subpackages, as kpt fn render does.

The functions of kpt's catalog that Weft carries run in this process. Other
images need docker or podman, and exec functions need --allow-exec. A step may
take its inputs from CEL expressions: configMapExprs, configExprs and when.

Files change all at once, and only if every step succeeds, unless the Kptfile
has the annotation kpt.dev/save-on-render-failure: "true". Resources that no
function changes keep their bytes, and the others their comments.`

type fnRenderFlags struct {
	pipelineFlags
	output  pipeline.Output
	resolve string
}

func newFnRenderCommand() *cobra.Command {
	var f fnRenderFlags
	cmd := &cobra.Command{
		Use:   "render [DIR]",
		Short: "Run the pipelines of a kpt package",
		Long:  fnRenderHelp,
		Example: `  # Render a package in place
  weft fn render app

  # Print the resources, with the schemas of some custom ones
  weft fn render app --schema crds/ -o unwrap

  # Write a copy without expressions, which kpt can read
  weft fn render app --resolve app-for-kpt`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, append(args, ".")[0]) },
	}
	registerOutput(cmd, &f.output)
	cmd.Flags().StringVar(&f.resolve, "resolve", "", "only write a copy with values for its expressions to the new `DIR`")
	f.register(cmd)
	return cmd
}

func (f *fnRenderFlags) run(cmd *cobra.Command, dir string) error {
	if f.resolve != "" && f.output.To != "" {
		return usagef("--resolve and --output cannot be used together")
	}
	f.output.To, f.output.Resolve, f.output.Stdout = cmp.Or(f.resolve, f.output.To), f.resolve != "", cmd.OutOrStdout()
	return f.withRenderer(cmd, cmd.ErrOrStderr(), func(r *pipeline.Renderer) error {
		ran, salvaged, err := r.RenderDir(cmd.Context(), dir, f.output)
		if salvaged {
			cmd.PrintErrln("Saved the work of the steps before the failure, as the Kptfile asks.")
		} else if err == nil {
			cmd.PrintErrf("Successfully executed %d function(s).\n", ran)
		}
		return err
	})
}
