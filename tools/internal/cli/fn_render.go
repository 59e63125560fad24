package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/pipeline"
)

const fnRenderHelp = `Edits the package and its subpackages in place if every step succeeds. Built-in
catalog functions, KCL and Pkl need no container; other images need docker or podman.`

type fnRenderFlags struct {
	pipelineFlags
	output  pipeline.Output
	resolve string
}

func newFnRenderCommand() *cobra.Command {
	var f fnRenderFlags
	cmd := &cobra.Command{
		Use:   "render [DIR]",
		Short: "Run a package's pipeline, like kpt fn render",
		Long:  fnRenderHelp,
		Example: `  weft fn render app
  weft fn render app --schema crds/ -o unwrap
  weft fn render app --resolve app-for-kpt`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, append(args, ".")[0]) },
	}
	registerOutput(cmd, &f.output)
	cmd.Flags().StringVar(&f.resolve, "resolve", "", "only copy to a new `DIR`, with CEL expressions resolved for kpt")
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
