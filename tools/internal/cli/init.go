package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/tools/internal/render/project"
)

const initHelp = `Start a project in the current folder, or in a new one called NAME. It gets a
weft.yaml with the newest version of Kubernetes, the language's own manifest, a
first program, and the knit modules that call Helm and Kustomize. A file that is
there already stays, but the manifest gains lines for those of Weft's libraries
that programs import.`

func newInitCommand() *cobra.Command {
	var lang, version string
	cmd := &cobra.Command{
		Use:     "init [NAME]",
		Short:   "Start a project",
		Long:    initHelp,
		Example: "  # Start a KCL project here\n  weft init\n\n  # Start a Pkl project in a new folder\n  weft init platform --lang pkl",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if version != "" && !project.IsRelease(version) {
				return usagef("--version must be a version such as 0.1.0, not %q", version)
			}
			p, plan, err := project.Init(cmd.Context(), append(args, ".")[0], engines.LanguageNamed(lang), version)
			if err != nil {
				return err
			}
			changed, err := plan.Apply(cmd.Context())
			if err == nil {
				cmd.PrintErrf("Started the project %s: %s written\n", filepath.Base(p.Root), diag.Count(changed, "file"))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&lang, "lang", "", "write programs in `LANGUAGE`, kcl or pkl (default: kcl, unless the folder has a Pkl project)")
	cmd.Flags().StringVar(&version, "version", "", "give a new kcl.mod this `VERSION` (default: 0.0.1)")
	restrict(cmd, "lang", engines.KCL.Name, engines.Pkl.Name)
	return cmd
}
