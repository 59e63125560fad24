package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/pkl"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

const pklReaderHelp = `Serve Helm, Kustomize and the generator of modules to the stock pkl, as an
external reader on stdin and stdout. pkl starts it, as weft init and weft
generate set up in the PklProject, so that pkl eval and pkl test work.

PROJECT is a path or a file: URI in the project. The default is the current folder.`

func newPklReaderCommand() *cobra.Command {
	return &cobra.Command{
		Use:     project.ReaderCommand + " [PROJECT]",
		Short:   "Serve Helm and Kustomize to the stock pkl",
		Long:    pklReaderHelp,
		Example: "  # Use it without a PklProject\n  pkl eval --external-resource-reader 'weft=weft pkl-reader' main.pkl",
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
