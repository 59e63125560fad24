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

const pkgDiffHelp = `Compare a kpt package with its upstream, as kpt pkg diff does.

  local     what was edited since the package was fetched (the default)
  remote    what the upstream changed between then and REF
  combined  how the package differs from the upstream at REF (the default with @REF)
  3way      local, and then remote

REF is the upstream's default branch unless given. For a folder that
weft pkg variants wrote, local shows the site's own edits, and fetches nothing.

The output is a unified diff without secrets, and without what fetching adds to
a package. The exit code is 0 whether or not anything differs.`

type pkgDiffFlags struct {
	options compare.Options
	schemas schemaFlags
}

func newPkgDiffCommand() *cobra.Command {
	var f pkgDiffFlags
	cmd := &cobra.Command{
		Use:   "diff [DIR][@REF]",
		Short: "Show how a kpt package differs from its upstream",
		Long:  pkgDiffHelp,
		Example: `  # See the local edits of a package, or of a site of a fleet
  weft pkg diff edge

  # See what the upstream changed up to version 2
  weft pkg diff edge@v2 --diff-type remote

  # Compare all three versions in another program
  weft pkg diff edge@v2 --diff-type 3way --diff-tool meld`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, append(args, ".")[0]) },
	}
	cmd.Flags().StringVar(&f.options.Type, "diff-type", "", "show the changes of type `"+strings.Join(compare.Types, "|")+"`")
	restrict(cmd, "diff-type", compare.Types...)
	cmd.Flags().StringVar(&f.options.Tool, "diff-tool", "", "compare copies of the versions with `PROGRAM` ($KPT_EXTERNAL_DIFF)")
	cmd.Flags().StringVar(&f.options.ToolOptions, "diff-tool-opts", "", "give `OPTIONS` to that program, or else to diff ($KPT_EXTERNAL_DIFF_OPTS)")
	cmd.Flags().BoolVar(&f.options.Keep, "debug", false, "keep the copies, and say where they are")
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
