package cli

import (
	"cmp"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/tools/internal/kpt/compare"
)

const pkgDiffHelp = `Shows your edits (local) by default, or the package against REF (combined) if
one is given. Use remote for the upstream's changes, and 3way for both sides.
Exits 0 even if they differ.`

type pkgDiffFlags struct {
	options compare.Options
	schemas schemaFlags
}

func newPkgDiffCommand() *cobra.Command {
	var f pkgDiffFlags
	cmd := &cobra.Command{
		Use:   "diff [DIR][@REF]",
		Short: "Compare a package with its upstream, like kpt pkg diff",
		Long:  pkgDiffHelp,
		Example: `  weft pkg diff edge
  weft pkg diff edge@v2 --diff-type remote
  weft pkg diff edge@v2 --diff-type 3way --diff-tool meld`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, append(args, ".")[0]) },
	}
	cmd.Flags().StringVar(&f.options.Type, "diff-type", "", "`TYPE`: "+strings.Join(compare.Types, ", "))
	restrict(cmd, "diff-type", compare.Types...)
	cmd.Flags().StringVar(&f.options.Tool, "diff-tool", "", "compare with `PROGRAM` ($KPT_EXTERNAL_DIFF)")
	cmd.Flags().StringVar(&f.options.ToolOptions, "diff-tool-opts", "", "`OPTIONS` for the diff tool ($KPT_EXTERNAL_DIFF_OPTS)")
	cmd.Flags().BoolVar(&f.options.Keep, "debug", false, "keep the compared copies and print their path")
	f.schemas.register(cmd)
	return cmd
}

func (f *pkgDiffFlags) run(cmd *cobra.Command, target string) (err error) {
	opts := f.options
	if opts.Dir, opts.Ref, err = splitRef(target); err != nil {
		return err
	}
	opts.Type = cmp.Or(opts.Type, map[bool]string{true: "local", false: "combined"}[opts.Ref == ""])
	if !cmd.Flags().Changed("diff-tool") {
		opts.Tool = os.Getenv("KPT_EXTERNAL_DIFF")
	}
	if !cmd.Flags().Changed("diff-tool-opts") {
		opts.ToolOptions = os.Getenv("KPT_EXTERNAL_DIFF_OPTS")
	}
	opts.Schemas = func() (registry.Options, error) { return f.schemas.options(cmd) }
	report, err := compare.Package(cmd.Context(), opts)
	if len(report.Kept) > 0 {
		cmd.PrintErrf("Kept %s\n", strings.Join(report.Kept, " "))
	}
	cmd.PrintErr(report.Stderr)
	_, writeErr := io.WriteString(cmd.OutOrStdout(), report.Diff)
	return cmp.Or(err, writeErr)
}
