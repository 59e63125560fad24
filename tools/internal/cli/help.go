package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

const sourcesHelp = `A SOURCE holds CRDs, XRDs, OpenAPI documents, JSON Schemas or augments:

  FILE, DIR, -                        YAML or JSON; other documents are skipped
  FILE.k, FILE.pkl                    a program that yields them
  https://HOST/FILE                   a download
  https://HOST/REPO.git//DIR?ref=REF  a folder in git
  oci://HOST/REPO:TAG                 a Crossplane package or a Helm chart
  k8s:MINOR                           the built-in kinds
  cluster:[CONTEXT]                   a cluster's other kinds

--schema also takes a package from weft import, or a JSON Schema catalog.`

const conflictsHelp = `weft pkg update and weft pkg variants list each field that both you and the
upstream changed. Edit the field and run the command again, or pick a side:

  --keep-local WHERE, --take-upstream WHERE   for some conflicts
  --on-conflict upstream|local                for all the others

WHERE is a field such as spec.replicas, FILE:LINE, FILE:FIELD or a folder.`

// addHelp adds the topics that several commands refer to, and starts each command's help with its summary.
func addHelp(root *cobra.Command) {
	root.AddCommand(
		&cobra.Command{Use: "sources", Short: "Where schemas can come from", Long: sourcesHelp},
		&cobra.Command{Use: "conflicts", Short: "How to resolve merge conflicts in kpt packages", Long: conflictsHelp},
	)
	rest := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		// Cobra prints Short only for want of Long, and its own commands repeat the one in the other.
		if cmd.Long != "" && !strings.HasPrefix(cmd.Long, cmd.Short) {
			fmt.Fprint(cmd.OutOrStdout(), cmd.Short, "\n\n")
		}
		rest(cmd, args)
	})
}
