package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/tools/internal/format"
	"github.com/weft/weft/tools/internal/render/project"
)

const fmtHelp = `Format .k and .pkl files, and PklProject, with the languages' own formatters, and
name those that change. Without a PATH, it does the project that the current
folder is in, or else that folder. Generated, vendored and hidden folders are left
alone, and no program is run. Pkl files need pkl 0.30 or later.

A file stays as it is, and is reported, if it has a syntax error, or if the
formatter would lose a comment or change its meaning. The others are still done.`

const fmtExample = `  # Format the project
  weft fmt

  # Fail in CI if a file is not formatted
  weft fmt --check`

func newFmtCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:     "fmt [PATH...]",
		Short:   "Format the project's own KCL and Pkl",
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
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and fail if a file would change")
	return cmd
}
