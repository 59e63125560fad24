package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/tools/internal/format"
	"github.com/weft/weft/tools/internal/render/project"
)

const fmtHelp = `Formats the whole project by default, except generated, vendored and hidden
folders. A file that cannot be formatted safely is reported and left alone.
Pkl files need pkl 0.30 or later.`

const fmtExample = `  weft fmt
  weft fmt --check`

func newFmtCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:     "fmt [PATH...]",
		Short:   "Format KCL and Pkl files",
		Long:    fmtHelp,
		Example: fmtExample,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				root, err := project.FindRoot(".")
				if err != nil {
					return err
				}
				paths = []string{project.Shown(root)}
			}
			result, err := format.Plan(cmd.Context(), paths...)
			if err != nil {
				return err
			}
			for _, change := range result.Changes {
				if err := cmd.Context().Err(); err != nil {
					return err
				}
				if !check {
					if err := change.Write(); err != nil {
						result.Problems = append(result.Problems, diag.Of(err)...)
						continue
					}
				}
				fmt.Fprintln(cmd.OutOrStdout(), diag.Printable(change.Path))
			}
			if !check || len(result.Changes) == 0 {
				return result.Problems.Err()
			}
			printFindings(cmd, result.Problems)
			return fmt.Errorf("%s not formatted; run weft fmt", diag.Count(len(result.Changes), "file"))
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing; fail if a file would change")
	return cmd
}
