package cli

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/tools/internal/kpt/upstream"
)

const pkgGetHelp = `REPO is a URL or a local path, and REF a branch, tag or commit. If DEST exists,
the package goes inside it.`

const strategyNames = "resource-merge|fast-forward|force-delete-replace|copy-merge"

func newPkgGetCommand() *cobra.Command {
	var opts upstream.GetOptions
	cmd := &cobra.Command{
		Use:   "get REPO[.git]/DIR[@REF] [DEST]",
		Short: "Fetch a package from git, like kpt pkg get",
		Long:  pkgGetHelp,
		Example: `  weft pkg get https://example.com/blueprints.git/gateway@v1 edge
  weft pkg get ../blueprints/gateway edge --for-deployment`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			at, err := upstream.ParseAddress(args[0])
			if err != nil {
				return usagef("%v", err)
			}
			dir, steps, err := upstream.GetInto(cmd.Context(), at, append(args, ".")[1], opts)
			if err != nil {
				return err
			}
			printSteps(cmd, dir, steps)
			cmd.PrintErrf("Fetched %d package(s).\n", len(steps))
			return nil
		},
	}
	cmd.Flags().StringVar((*string)(&opts.Strategy), "strategy", "", "update `STRATEGY`: "+strategyNames)
	restrict(cmd, "strategy", strings.Split(strategyNames, "|")...)
	cmd.Flags().BoolVar(&opts.ForDeployment, "for-deployment", false, "write the package's name to package-context.yaml")
	return cmd
}

func printSteps(cmd *cobra.Command, dir string, steps []upstream.Step) {
	for _, step := range steps {
		commits := fmt.Sprintf("%.12s", step.To.Commit)
		if step.From != "" && step.From != step.To.Commit {
			commits = fmt.Sprintf("%.12s to %s", step.From, commits)
		}
		cmd.PrintErrf("%s: %s (%s)\n", filepath.Join(dir, step.Path), upstream.Describe(step.To.Upstream), commits)
		for _, link := range step.To.Links {
			cmd.PrintErrf("warning: %s is a symbolic link upstream, and is left out\n", path.Join(step.Path, link))
		}
	}
}
