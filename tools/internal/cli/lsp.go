package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/startup"
	"github.com/weft/weft/tools/internal/editor"
	"github.com/weft/weft/tools/internal/lsp"
)

const lspHelp = `Your editor starts it, beside the KCL or Pkl server. It shows Weft's findings in
KCL, Pkl and YAML as you type. Without --trust, programs read only their project
and its dependencies, and nothing uses the network.`

const lspExample = `  weft lsp --trust ~/work`

func newLSPCommand() *cobra.Command {
	var (
		f       targetFlags
		trusted []string
	)
	cmd := &cobra.Command{
		Use:     "lsp",
		Short:   "Run the language server",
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
	cmd.Flags().StringArrayVar(&trusted, "trust", nil, "run programs under `DIR` without the sandbox (repeatable)")
	f.limits.Memory = engine.DefaultMemory
	f.registerForAll(cmd, engine.DefaultTimeout)
	// Some clients add this to every server's command line.
	cmd.Flags().Bool("stdio", false, "")
	cobra.CheckErr(cmd.Flags().MarkHidden("stdio"))
	return cmd
}
