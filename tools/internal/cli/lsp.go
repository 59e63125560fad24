package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/startup"
	"github.com/weft/weft/tools/internal/editor"
	"github.com/weft/weft/tools/internal/lsp"
)

const lspHelp = `Run the language server on stdin and stdout. Your editor starts it.

It marks what weft render, validate, fn render and xr render would say of the
text that you are typing, in KCL, Pkl and YAML. In YAML it also completes and
explains fields. It runs beside the languages' own servers.

Programs can read only their project and its dependencies, and nothing uses the
network, unless the project is in a folder that --trust names.`

const lspExample = `  # In an editor's settings
  weft lsp --trust /home/me/work`

func newLSPCommand() *cobra.Command {
	var (
		f       targetFlags
		trusted []string
	)
	cmd := &cobra.Command{
		Use:     "lsp",
		Short:   "Show mistakes in an editor, as you type",
		Long:    lspHelp,
		Example: lspExample,
		Args:    takes(0, 0, "lsp takes no argument"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, flags, err := f.options(cmd)
			switch {
			case err != nil:
				return err
			case slices.Contains(slices.Concat(opts.Schemas, opts.Existing), "-"):
				return usagef("no input can be -, as stdin carries the editor's messages")
			}
			startup.CollectLessOften()
			opts = opts.Anchored()
			opts.Stdin, opts.Log = nil, nil
			return lsp.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), buildVersion(), editor.Options{Workspace: opts, Flags: flags, Trusted: trusted})
		},
	}
	cmd.Flags().StringArrayVar(&trusted, "trust", nil, "let the programs in `DIR` do all that they can under weft render; may be repeated")
	f.limits.Memory = engine.DefaultMemory
	f.registerForAll(cmd, engine.DefaultTimeout)
	// Some clients add this to every server's command line.
	cmd.Flags().Bool("stdio", false, "")
	cobra.CheckErr(cmd.Flags().MarkHidden("stdio"))
	return cmd
}
