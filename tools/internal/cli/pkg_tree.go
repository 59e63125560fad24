package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/weft/weft/tools/internal/kpt/outline"
)

func newPkgTreeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "tree [DIR]",
		Short:   "List a package's resources and files, like kpt pkg tree",
		Example: `  weft pkg tree edge`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := outline.Of(append(args, ".")[0])
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), text)
			}
			return err
		},
	}
}
