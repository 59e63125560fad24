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

const generateHelp = `Follows weft.yaml and the pins in weft.lock, and reports what a changed schema or
chart would break. In a Crossplane project, it writes the models that functions
and tests import.`

const generateExample = `  weft generate --check            # fail in CI if stale
  weft generate --update --check   # preview newer versions
  weft generate --update`

func newGenerateCommand() *cobra.Command {
	var (
		check bool
		file  string
		opts  project.Options
	)
	cmd := &cobra.Command{
		Use:     "generate",
		Short:   "Regenerate the project's types and vendored files",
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
	cmd.Flags().BoolVar(&check, "check", false, "write nothing; fail if a file would change")
	cmd.Flags().BoolVar(&opts.Update, "update", false, "move each pin to the latest of its range, tag or branch")
	cmd.Flags().StringArrayVar(&opts.Schemas, "schema", nil, "read Crossplane dependencies from `SOURCE`, offline (repeatable)")
	cmd.Flags().Bool("all", false, "list every change that could break a program")
	cmd.Flags().StringVarP(&file, "file", "f", "", "use `FILE` as the weft.yaml of the current folder")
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
