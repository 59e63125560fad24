package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

const generateHelp = `Generate every package that weft.yaml lists, from what weft.lock pins. An entry
that is new or changed is fetched and pinned, and the package of one that is gone
is removed. Each of Weft's libraries that a program imports is copied to vendored/
and declared in its kcl.mod or PklProject. If anything is wrong, nothing is written.

If a schema or a chart changes, the project is rendered against the new one, and
its objects and values that would be refused are listed on stdout. After those
come the changes of the schemas that could break a program.

In a folder with crossplane-project.yaml or upbound.yaml, it writes the models
that the project's functions and tests import, from its XRDs and dependencies.`

const generateExample = `  # Fail in CI if the committed packages are stale
  weft generate --check

  # See what newer versions would change, and then take them
  weft generate --update --check
  weft generate --update

  # Write the models of a Crossplane project, offline
  weft generate --schema ../provider-aws/package/crds`

func newGenerateCommand() *cobra.Command {
	var (
		check bool
		file  string
		opts  project.Options
	)
	cmd := &cobra.Command{
		Use:     "generate",
		Short:   "Generate all that the project imports",
		Long:    generateHelp,
		Example: generateExample,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := project.Declared(file)
			if err != nil {
				return err
			}
			if opts.Models, opts.Stdin = p.Crossplane != nil, cmd.InOrStdin(); !opts.Models && len(opts.Schemas) > 0 {
				return diag.UsageError("--schema stands in for the dependencies of a Crossplane project, and this is none; weft add schemas adds a source")
			}
			plan, err := planProject(cmd, p, opts)
			if err != nil {
				return err
			}
			if check {
				return checkPlan(cmd, plan, generateCall(file, opts))
			}
			changed, err := plan.Apply(cmd.Context())
			if err == nil {
				cmd.PrintErrf("Generated: %s changed\n", diag.Count(changed, "file"))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and fail if a file would change")
	cmd.Flags().BoolVar(&opts.Update, "update", false, "move each pin to what its version range, tag or branch now stands for")
	cmd.Flags().StringArrayVar(&opts.Schemas, "schema", nil, "take the kinds of a Crossplane project's dependencies from `SOURCE`, and fetch none; may be repeated")
	cmd.Flags().Bool("all", false, "list every change that could break a program")
	cmd.Flags().StringVarP(&file, "file", "f", "", "read `FILE` in place of weft.yaml; its paths start at the current folder")
	return cmd
}

func planProject(cmd *cobra.Command, p *project.Project, opts project.Options) (*project.Plan, error) {
	opts.Programs = workspace.RunnersOver(cmd.ErrOrStderr())
	plan, err := p.Plan(cmd.Context(), opts)
	if err != nil {
		return nil, err
	}
	printWarnings(cmd, plan.Warnings.Sorted())
	var affected diag.List
	if len(plan.Moved)+len(plan.Breaking) > 0 {
		affected = workspace.Affected(cmd.Context(), p.Root, plan)
	}
	for _, d := range affected.Finished() {
		fmt.Fprintln(cmd.OutOrStdout(), "affected:", d.Error())
	}
	for _, line := range plan.Moved {
		fmt.Fprintln(cmd.OutOrStdout(), "moved:", line)
	}
	printBreaks(cmd, plan.Breaking, affected)
	return plan, cmd.Context().Err()
}

// maxBreaks is how many changes are listed that nothing in the project is affected by.
const maxBreaks = 10

func printBreaks(cmd *cobra.Command, breaks []project.Break, affected diag.List) {
	var first, others []project.Break
	for _, b := range breaks {
		if slices.ContainsFunc(affected, b.Explains) {
			first = append(first, b)
		} else {
			others = append(others, b)
		}
	}
	shown := min(len(others), maxBreaks)
	if all, _ := cmd.Flags().GetBool("all"); all { // Only generate has the flag.
		shown = len(others)
	}
	for _, b := range append(first, others[:shown]...) {
		fmt.Fprintln(cmd.OutOrStdout(), "breaking:", b)
	}
	if shown < len(others) {
		fmt.Fprintf(cmd.OutOrStdout(), "and %s; weft generate --check --all lists them before they are taken\n", diag.Count(len(others)-shown, "more change"))
	}
}

// generateCall returns the command that makes the changes which a check has found.
func generateCall(file string, opts project.Options) string {
	words := []string{"weft generate"}
	if opts.Update {
		words = append(words, "--update")
	}
	if file != "" {
		words = append(words, "-f", file)
	}
	for _, text := range opts.Schemas {
		words = append(words, "--schema", project.WithoutCredentials(text))
	}
	return strings.Join(words, " ")
}

func checkPlan(cmd *cobra.Command, plan *project.Plan, remedy string) error {
	changes, err := plan.Changes()
	if err != nil || len(changes) == 0 {
		return err
	}
	for _, c := range changes {
		fmt.Fprintf(cmd.OutOrStdout(), "stale: %s (to %s)\n", c.Path, c.Action)
	}
	return fmt.Errorf("%s out of date; run %s", diag.Count(len(changes), "file"), remedy)
}
