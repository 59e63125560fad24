package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/tools/internal/render/project"
)

const initHelp = `Writes weft.yaml, a kcl.mod or PklProject, a first program, and the knit modules
for Helm and Kustomize, here or in a new folder NAME. Existing files are kept.`

func newInitCommand() *cobra.Command {
	var lang, version string
	cmd := &cobra.Command{
		Use:   "init [NAME]",
		Short: "Start a project",
		Long:  initHelp,
		Example: `  weft init
  weft init platform --lang pkl`,
		Args: cobra.MaximumNArgs(1),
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
	cmd.Flags().StringVar(&lang, "lang", "", "`LANGUAGE`: kcl or pkl (default: kcl, or pkl in a Pkl project)")
	cmd.Flags().StringVar(&version, "version", "", "`VERSION` for a new kcl.mod (default: 0.0.1)")
	restrict(cmd, "lang", engines.KCL.Name, engines.Pkl.Name)
	return cmd
}
