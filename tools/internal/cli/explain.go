package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/weft/weft/tools/internal/render/describe"
	"github.com/weft/weft/tools/internal/workspace"
)

const explainHelp = `KIND may be plural, in any case, and followed by its group. Leave list indexes
and map keys out of the path.`

const explainExample = `  weft explain Deployment.spec.template.spec.containers.envFrom
  weft explain Certificate.spec.issuerRef --schema crds/
  weft explain HTTPRoute --schema cluster: --recursive`

func newExplainCommand() *cobra.Command {
	var (
		f          schemaFlags
		apiVersion string
		recursive  bool
	)
	cmd := &cobra.Command{
		Use:     "explain KIND[.FIELD...]",
		Short:   "Show the type, description and rules of a kind or field",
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
	cmd.Flags().StringVar(&apiVersion, "api-version", "", "`GROUP/VERSION` to show (default: the most stable)")
	cmd.Flags().BoolVarP(&recursive, "recursive", "r", false, "list all nested fields, without descriptions")
	return cmd
}
