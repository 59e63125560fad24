package cli

import "github.com/spf13/cobra"

func newPkgCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pkg",
		Short: "Fetch, update and fan out kpt packages",
		Long:  "Fetch kpt packages from git and keep them up to date, merging by schema.",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newPkgInitCommand(), newPkgGetCommand(), newPkgTreeCommand(), newPkgUpdateCommand(), newPkgVariantsCommand())
	return cmd
}
