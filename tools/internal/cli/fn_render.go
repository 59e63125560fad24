package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/kptfile"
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
	outputFlags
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
	f.registerOutput(cmd)
	cmd.Flags().StringVar(&f.resolve, "resolve", "", "only write a copy with values for its expressions to the new `DIR`")
	f.register(cmd)
	return cmd
}

func (f *fnRenderFlags) check() error {
	if f.resolve != "" && f.output != "" {
		return usagef("--resolve and --output cannot be used together")
	}
	if f.resolve != "" {
		return checkNew(f.resolve)
	}
	return f.checkOutput()
}

func (f *fnRenderFlags) run(cmd *cobra.Command, dir string) error {
	if err := f.check(); err != nil {
		return err
	}
	return f.withRenderer(cmd, cmd.ErrOrStderr(), func(r *pipeline.Renderer) error { return f.render(cmd, r, dir) })
}

func (f *fnRenderFlags) render(cmd *cobra.Command, renderer *pipeline.Renderer, dir string) error {
	files, err := kptfile.ReadDir(dir, f.resolve != "")
	if err != nil {
		return err
	}
	tree, err := kptfile.Open(dir, files)
	if err != nil {
		return err
	}
	result, err := renderer.Render(cmd.Context(), tree)
	// The results come first, so that failing to write them changes no file.
	if err := f.writeResults(result, err != nil); err != nil {
		return err
	}
	if result.Partial && f.output == "" && f.resolve == "" {
		if saveErr := f.write(cmd.OutOrStdout(), tree, result); saveErr != nil {
			return errors.Join(err, saveErr)
		}
		cmd.PrintErrln("Saved the work of the steps before the failure, as the Kptfile asks.")
	}
	if err != nil {
		return err
	}
	if err := f.write(cmd.OutOrStdout(), tree, result); err != nil {
		return errors.Join(err, f.writeResults(result, true))
	}
	ran := 0
	for _, step := range result.Steps {
		if !step.Skipped {
			ran++
		}
	}
	cmd.PrintErrf("Successfully executed %d function(s).\n", ran)
	return nil
}

func (f *fnRenderFlags) write(stdout io.Writer, tree *kptfile.Tree, result *pipeline.Result) error {
	if f.resolve == "" {
		return f.deliver(stdout, tree, result)
	}
	files, err := result.Resolved()
	if err != nil {
		return err
	}
	return writeCopy(f.resolve, tree, files)
}
