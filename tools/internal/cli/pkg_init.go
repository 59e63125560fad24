package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/tools/internal/kpt/upstream"
)

const pkgInitHelp = `Writes a Kptfile, a README.md and a package-context.yaml. Existing files are kept.`

func newPkgInitCommand() *cobra.Command {
	var about kptfile.About
	cmd := &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Start a package, like kpt pkg init",
		Long:    pkgInitHelp,
		Example: `  weft pkg init gateway --description "The edge gateway" --keywords network,edge`,
		Args:    cobra.MaximumNArgs(1),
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
	cmd.Flags().StringVar(&about.Description, "description", "sample description", "short `TEXT` about the package")
	cmd.Flags().StringSliceVar(&about.Keywords, "keywords", nil, "comma-separated `WORDS`")
	cmd.Flags().StringVar(&about.Site, "site", "", "`URL` of the package's page")
	return cmd
}
