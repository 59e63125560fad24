package cli

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/tools/internal/kpt/upstream"
)

const pkgGetHelp = `Copy a folder of a git repository as a kpt package, as kpt pkg get does.

REF is a branch, a tag or a commit, and by default the default branch. For the
folder a/b, the ref v1 means the tag a/b/v1 or a/v1 if there is one. REPO may be
a local path. If DEST is a folder that exists, the package goes inside it.

The Kptfile records where the package came from, without credentials, so that
weft pkg update or kpt pkg update can bring in later changes.`

const strategyNames = "resource-merge|fast-forward|force-delete-replace|copy-merge"

func newPkgGetCommand() *cobra.Command {
	var opts upstream.GetOptions
	cmd := &cobra.Command{
		Use:   "get REPO[.git]/DIR[@REF] [DEST]",
		Short: "Fetch a kpt package from git",
		Long:  pkgGetHelp,
		Example: `  # Fetch a version of a blueprint into the folder edge
  weft pkg get https://example.com/blueprints.git/gateway@v1 edge

  # Fetch from a local repository, and name the instance in its package context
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
	cmd.Flags().StringVar((*string)(&opts.Strategy), "strategy", "", "record `STRATEGY` for updates: "+strategyNames+" (default: the first)")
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
