// Package compare shows how a kpt package differs from its upstream, or a site of a fleet from its variant.
package compare

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/google/shlex"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/tools/internal/kpt/merge"
	"github.com/weft/weft/tools/internal/kpt/upstream"
	"github.com/weft/weft/tools/internal/kpt/variants"
)

// Types are kpt's names for what is compared.
var Types = []string{"local", "remote", "combined", "3way"}

// Options say what to compare, and how.
type Options struct {
	// Type is one of [Types]. An empty Ref is the upstream's default branch.
	Dir, Ref, Type string
	// Tool and ToolOptions, if either is set, make another program compare copies of the versions. The default is diff.
	Tool, ToolOptions string
	// Keep leaves such copies on the disk.
	Keep bool
	// Schemas is called only for a site.
	Schemas func() (registry.Options, error)
}

// A Report has no secrets.
type Report struct {
	// Diff is a unified one, or what the tool has printed.
	Diff, Stderr string
	// Kept are the folders of the copies.
	Kept []string
}

// A side is one version of a package.
type side struct {
	name string
	upstream.Tree
}

// localSide names the side that is the user's own folder.
const localSide = "local"

// A comparison is what a diff shows.
type comparison struct {
	// changes are from old to new, for a unified diff.
	changes [][2]side
	// sides are in the order in which kpt gives them to a tool.
	sides []side
}

// Package compares the package in a folder. If the tool fails, the report has what it printed.
func Package(ctx context.Context, opts Options) (report Report, err error) {
	tool, err := opts.command()
	if err != nil {
		return report, err
	}
	local, err := upstream.Read(opts.Dir)
	if err != nil {
		return report, err
	}
	with := withUpstream
	if opts.Type == "local" && local.Files[variants.StateName] != nil {
		with = withVariant
	}
	c, err := with(ctx, local, opts)
	if err == nil && (tool != nil || opts.Keep) {
		report, err = runTool(ctx, tool, c.sides, opts)
	}
	if err != nil || tool != nil {
		return report, err
	}
	for _, change := range c.changes {
		before, after := change[0], change[1]
		if len(c.changes) > 1 {
			report.Diff += fmt.Sprintf("# From %s to %s\n", before.name, after.name)
		}
		report.Diff += string(upstream.Diff(before.Edits(after.Tree), after.Files))
	}
	return report, nil
}

func withVariant(ctx context.Context, local upstream.Tree, opts Options) (comparison, error) {
	known, err := opts.Schemas()
	if err != nil {
		return comparison{}, err
	}
	before, after, err := variants.SiteEdits(ctx, local.Files, merge.Options{Registry: catalog.Registries(known)})
	if err != nil {
		return comparison{}, fmt.Errorf("%s: %w", opts.Dir, err)
	}
	unedited, site := side{"variant", upstream.Tree{Files: before}}, side{"site", upstream.Tree{Files: after}}
	return comparison{[][2]side{{unedited, site}}, []side{site, unedited}}, nil
}

func withUpstream(ctx context.Context, files upstream.Tree, opts Options) (comparison, error) {
	versions, err := upstream.NewFetcher().Compare(opts.Dir, files)
	if err != nil {
		return comparison{}, err
	}
	var origin, target upstream.Version
	if opts.Type != "combined" {
		origin, err = versions.Origin(ctx)
	}
	if opts.Type != "local" && err == nil {
		target, err = versions.Target(ctx, opts.Ref)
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
	}[opts.Type], err
}

// command returns the tool with its options, or nil if the user asks for none.
func (o Options) command() ([]string, error) {
	if o.Tool == "" && o.ToolOptions == "" {
		return nil, nil
	}
	options, err := shlex.Split(o.ToolOptions)
	if err != nil {
		return nil, diag.Usagef("the quotes of the diff tool's options are not balanced")
	}
	program, err := exec.LookPath(cmp.Or(o.Tool, "diff"))
	if err != nil {
		return nil, fmt.Errorf("cannot find the diff tool: %w", err)
	}
	return append([]string{program}, options...), nil
}

// runTool writes each side to a folder that only the user can read, and gives the folders to a command, if there is one.
func runTool(ctx context.Context, command []string, sides []side, opts Options) (report Report, err error) {
	stage, err := os.MkdirTemp("", "weft-diff-")
	if err != nil {
		return report, err
	}
	if !opts.Keep {
		defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()
	}
	var (
		secrets conceal.Set
		folders []string
	)
	for _, s := range sides {
		folder := filepath.Join(stage, s.name)
		if err := output.Apply(folder, upstream.Tree{}.Edits(s.Tree)); err != nil {
			return report, err
		}
		for name, data := range s.Files {
			secrets.AddFile(name, data)
		}
		folders = append(folders, folder)
	}
	if opts.Keep {
		report.Kept = folders
	}
	if command == nil {
		return report, nil
	}
	var stdout, stderr bytes.Buffer
	tool := exec.CommandContext(ctx, command[0], append(command[1:], folders...)...)
	tool.Stdout, tool.Stderr = &stdout, &stderr
	err = tool.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 { // The folders differ.
		err = nil
	} else if err != nil {
		err = fmt.Errorf("%s failed on %d folders: %w", filepath.Base(command[0]), len(folders), err)
	}
	names := strings.NewReplacer(filepath.Join(stage, localSide), filepath.Clean(opts.Dir), stage+string(filepath.Separator), "")
	report.Diff, report.Stderr = secrets.Hide(names.Replace(stdout.String())), secrets.Hide(names.Replace(stderr.String()))
	return report, err
}
