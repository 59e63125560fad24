package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/weft/weft/tools/internal/render/describe"
	"github.com/weft/weft/tools/internal/workspace"
)

const explainHelp = `Show a kind or one of its fields: its type, description and rules, what Weft
knows it to mean, and where each of those came from.

KIND may be in any case, or plural, and may be followed by its group. A path
goes through lists and maps without an index.`

const explainExample = `  # A built-in field
  weft explain Deployment.spec.template.spec.containers.envFrom

  # A custom resource, with your own augments
  weft explain Certificate.spec.issuerRef --schema crds/ --schema augments.yaml

  # Every field of a kind that a cluster serves
  weft explain HTTPRoute --schema cluster: --recursive`

func newExplainCommand() *cobra.Command {
	var (
		f          schemaFlags
		apiVersion string
		recursive  bool
	)
	cmd := &cobra.Command{
		Use:     "explain KIND[.FIELD...]",
		Short:   "Show a field's type, rules and augments",
		Long:    explainHelp,
		Example: explainExample,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return usagef("explain takes one KIND, with any fields after it, such as Deployment.spec.replicas")
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.descriptions = true
			w, err := workspace.Open(".", f.workspace(cmd))
			if err != nil {
				return err
			}
			defer w.Close()
			known, warnings, err := w.Schemas(cmd.Context())
			if err != nil {
				return err
			}
			subject, found, err := describe.Find(known, args[0], apiVersion)
			if printWarnings(cmd, append(warnings, found...)); err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), subject.Text(recursive))
			return err
		},
	}
	f.register(cmd)
	cmd.Flags().StringVar(&apiVersion, "api-version", "", "show the kind as `GROUP/VERSION` (default: its most stable version)")
	cmd.Flags().BoolVarP(&recursive, "recursive", "r", false, "list fields at every depth, without their descriptions")
	return cmd
}
