package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/weft/weft/tools/internal/kpt/outline"
)

const pkgTreeHelp = `Draw the packages, resources and other files of a folder, as kpt pkg tree does.

A resource is shown with its file, kind, namespace and name. Other files are
shown by name, unless they or one of their folders begin with a dot.`

func newPkgTreeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tree [DIR]",
		Short: "List the resources and files of a kpt package",
		Long:  pkgTreeHelp,
		Example: `  # See what a package holds
  weft pkg tree edge`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := outline.Of(append(args, ".")[0])
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), text)
			}
			return err
		},
	}
}
