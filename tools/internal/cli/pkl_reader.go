package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/pkl"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

const pklReaderHelp = `You rarely run this: pkl starts it, through the PklProject that weft init writes.
PROJECT is a path or file: URI in the project, by default the current folder.`

func newPklReaderCommand() *cobra.Command {
	return &cobra.Command{
		Use:     project.ReaderCommand + " [PROJECT]",
		Short:   "Let pkl eval and pkl test call Helm and Kustomize",
		Long:    pklReaderHelp,
		Example: `  pkl eval --external-resource-reader 'weft=weft pkl-reader' main.pkl`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, _ := pkl.PathOf(append(args, ".")[0])
			w, err := workspace.Open(path, workspace.Options{})
			if err != nil {
				return fmt.Errorf("cannot serve pkl: %w", err)
			}
			defer w.Close()
			return pkl.ServeReader(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), w.Functions(), func(d diag.Diagnostic) {
				printFindings(cmd, diag.List{d}.Silenced(w.Project.Config.Ignore))
			})
		},
	}
}
