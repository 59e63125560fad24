package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/output"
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
	output, resolve, results string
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
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write to `stdout|unwrap|DIR` and not in place")
	flags.StringVar(&f.resolve, "resolve", "", "only write a copy with values for its expressions to the new `DIR`")
	flags.StringVar(&f.results, "results-dir", "", "write results.yaml to `DIR`")
	f.register(cmd)
	return cmd
}

func (f *fnRenderFlags) check() error {
	if f.resolve != "" && f.output != "" {
		return usagef("--resolve and --output cannot be used together")
	}
	if target := cmp.Or(f.resolve, f.output); f.resolve != "" || target != "stdout" && target != "unwrap" {
		if _, err := os.Lstat(target); err == nil {
			return fmt.Errorf("%s exists already; name a new folder", target)
		}
	}
	return nil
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

func (f *fnRenderFlags) writeResults(result *pipeline.Result, failed bool) error {
	if f.results == "" {
		return nil
	}
	code := 0
	if failed {
		code = 1
	}
	data, err := result.Report(code)
	if err != nil {
		return err
	}
	return output.Replace(filepath.Join(f.results, "results.yaml"), data)
}

func (f *fnRenderFlags) write(stdout io.Writer, tree *kptfile.Tree, result *pipeline.Result) error {
	if format := map[string]func() ([]byte, error){"stdout": result.ResourceList, "unwrap": result.Stream}[f.output]; format != nil {
		data, err := format()
		if err == nil {
			_, err = stdout.Write(data)
		}
		return err
	}
	get := result.Files
	if f.resolve != "" {
		get = result.Resolved
	}
	files, err := get()
	if err != nil {
		return err
	}
	if f.resolve == "" && f.output == "" {
		if edits := tree.Files.Edits(files); len(edits) > 0 {
			return output.Apply(tree.Dir, edits)
		}
		return nil
	}
	if f.resolve == "" { // Like kpt, write only resources.
		maps.DeleteFunc(files, func(name string, _ []byte) bool { return tree.Files[name] != nil && tree.Streams[name] == nil })
	}
	edits := kptfile.Files{}.Edits(files)
	for i, e := range edits {
		if info, err := os.Stat(filepath.Join(tree.Dir, e.Path)); err == nil {
			edits[i].Mode = info.Mode().Perm()
		}
	}
	return output.Apply(cmp.Or(f.resolve, f.output), edits)
}
