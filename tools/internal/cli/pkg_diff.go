package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/tools/internal/kpt/merge"
	"github.com/weft/weft/tools/internal/kpt/upstream"
	"github.com/weft/weft/tools/internal/kpt/variants"
)

const pkgDiffHelp = `Compare a kpt package with its upstream, as kpt pkg diff does.

  local     what was edited since the package was fetched (the default)
  remote    what the upstream changed between then and REF
  combined  how the package differs from the upstream at REF (the default with @REF)
  3way      local, and then remote

REF is the upstream's default branch unless given. For a folder that
weft pkg variants wrote, local shows the site's own edits, and fetches nothing.

The output is a unified diff without secrets, and without what fetching adds to
a package. The exit code is 0 whether or not anything differs.`

var diffTypes = []string{"local", "remote", "combined", "3way"}

type pkgDiffFlags struct {
	kind    string
	tool    diffTool
	schemas schemaFlags
}

// A side is one version of a package in a diff.
type side struct {
	name string
	upstream.Tree
}

// A comparison is what a diff shows.
type comparison struct {
	// changes are from old to new, for a unified diff.
	changes [][2]side
	// sides are in the order in which kpt gives them to a tool.
	sides []side
}

func newPkgDiffCommand() *cobra.Command {
	var f pkgDiffFlags
	cmd := &cobra.Command{
		Use:   "diff [DIR][@REF]",
		Short: "Show how a kpt package differs from its upstream",
		Long:  pkgDiffHelp,
		Example: `  # See the local edits of a package, or of a site of a fleet
  weft pkg diff edge

  # See what the upstream changed up to version 2
  weft pkg diff edge@v2 --diff-type remote

  # Compare all three versions in another program
  weft pkg diff edge@v2 --diff-type 3way --diff-tool meld`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, append(args, ".")[0]) },
	}
	cmd.Flags().StringVar(&f.kind, "diff-type", "", "show the changes of type `"+strings.Join(diffTypes, "|")+"`")
	f.tool.register(cmd)
	f.schemas.register(cmd)
	return cmd
}

func (f *pkgDiffFlags) run(cmd *cobra.Command, target string) error {
	dir, ref, err := splitRef(target)
	if err != nil {
		return err
	}
	kind := cmp.Or(f.kind, map[bool]string{true: "local", false: "combined"}[ref == ""])
	if !slices.Contains(diffTypes, kind) {
		return usagef("--diff-type must be local, remote, combined or 3way, not %q", kind)
	}
	tool, err := f.tool.command(cmd)
	if err != nil {
		return err
	}
	local, err := upstream.Read(dir)
	if err != nil {
		return err
	}
	var c comparison
	if kind == "local" && local.Files[variants.StateName] != nil {
		c, err = f.compareSite(cmd, dir, local.Files)
	} else {
		c, err = compareUpstream(cmd.Context(), dir, local, kind, ref)
	}
	if err != nil {
		return err
	}
	if tool != nil || f.tool.debug {
		if err := f.tool.run(cmd, tool, dir, c.sides); tool != nil || err != nil {
			return err
		}
	}
	for _, change := range c.changes {
		var text []byte
		before, after := change[0], change[1]
		if len(c.changes) > 1 {
			text = fmt.Appendf(nil, "# From %s to %s\n", before.name, after.name)
		}
		if _, err := cmd.OutOrStdout().Write(append(text, upstream.Diff(before.Edits(after.Tree), after.Files)...)); err != nil {
			return err
		}
	}
	return nil
}

func (f *pkgDiffFlags) compareSite(cmd *cobra.Command, dir string, files kptfile.Files) (comparison, error) {
	known, err := f.schemas.options(cmd)
	if err != nil {
		return comparison{}, err
	}
	before, after, err := variants.SiteEdits(cmd.Context(), files, merge.Options{Registry: catalog.Registries(known)})
	if err != nil {
		return comparison{}, fmt.Errorf("%s: %w", dir, err)
	}
	unedited, site := side{"variant", upstream.Tree{Files: before}}, side{"site", upstream.Tree{Files: after}}
	return comparison{[][2]side{{unedited, site}}, []side{site, unedited}}, nil
}

func compareUpstream(ctx context.Context, dir string, files upstream.Tree, kind, ref string) (comparison, error) {
	versions, err := upstream.NewFetcher().Compare(dir, files)
	if err != nil {
		return comparison{}, err
	}
	var origin, target upstream.Version
	if kind != "combined" {
		origin, err = versions.Origin(ctx)
	}
	if kind != "local" && err == nil {
		target, err = versions.Target(ctx, ref)
	}
	for _, t := range []upstream.Tree{versions.Local, origin.Written, origin.Fetched, target.Written, target.Fetched} {
		maps.DeleteFunc(t.Files, func(name string, _ []byte) bool { return path.Base(name) == variants.StateName })
	}
	var (
		from, to = "remote-" + path.Base(origin.Ref), "target-" + path.Base(target.Ref)
		local    = side{localSide, versions.Local}
		fetched  = side{from, origin.Fetched}
		newest   = side{to, target.Fetched}
		remote   = [2]side{{from, origin.Written}, {to, target.Written}}
	)
	return map[string]comparison{
		"local":    {[][2]side{{fetched, local}}, []side{local, fetched}},
		"remote":   {[][2]side{remote}, remote[:]},
		"combined": {[][2]side{{newest, local}}, []side{local, newest}},
		"3way":     {[][2]side{{fetched, local}, remote}, []side{local, fetched, newest}},
	}[kind], err
}
