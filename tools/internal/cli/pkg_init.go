package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/tools/internal/kpt/upstream"
)

const pkgInitHelp = `Make a folder a kpt package, as kpt pkg init does.

It gets a Kptfile, a README.md and a package-context.yaml. A file that exists is
left as it is. The folder is made if need be, and gives the package its name.`

func newPkgInitCommand() *cobra.Command {
	var about kptfile.About
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a kpt package",
		Long:  pkgInitHelp,
		Example: `  # Start a package in a new folder
  weft pkg init gateway --description "The edge gateway" --keywords network,edge`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			kept, written, err := upstream.Init(dir, about)
			for _, name := range kept {
				cmd.PrintErrf("keeping %s, which exists\n", filepath.Join(dir, name))
			}
			for _, name := range written {
				cmd.PrintErrf("writing %s\n", filepath.Join(dir, name))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&about.Description, "description", "sample description", "describe the package in a short `TEXT`")
	cmd.Flags().StringSliceVar(&about.Keywords, "keywords", nil, "tag the package with `WORD,...`")
	cmd.Flags().StringVar(&about.Site, "site", "", "link to the package's page at `URL`")
	return cmd
}
