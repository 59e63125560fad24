package cli

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/startup"
	"github.com/weft/weft/tools/internal/kpt/variants"
)

const pkgVariantsHelp = `Writes a rendered package to DIR/REPO/PACKAGE for each variant; the other objects
in the files stand in for the cluster. Run it again to merge upstream changes and
keep local edits. A failure or conflict writes nothing: see "weft help conflicts".`

type pkgVariantsFlags struct {
	options       variants.Options
	pipeline      pipelineFlags
	conflicts     conflictFlags
	repos         []string
	print, dryRun bool
}

func newPkgVariantsCommand() *cobra.Command {
	var f pkgVariantsFlags
	cmd := &cobra.Command{
		Use:   "variants FILE... -o DIR",
		Short: "Expand PackageVariants and PackageVariantSets without Porch",
		Long:  pkgVariantsHelp,
		Example: `  weft pkg variants fleet.yaml sites.yaml -o sites
  weft pkg variants fleet.yaml sites.yaml --print-variants`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.options.Dir, "output", "o", "", "write the packages to `DIR`")
	flags.StringArrayVar(&f.repos, "repo", nil, "upstream repository as `NAME=FROM`: a folder, URL or git::PATH (repeatable)")
	flags.BoolVar(&f.print, "print-variants", false, "only print the PackageVariants")
	flags.BoolVar(&f.options.Prune, "prune", false, "delete or orphan the packages that no variant names")
	flags.BoolVar(&f.options.Force, "force", false, "prune even with local edits, or if a target selects nothing")
	flags.BoolVar(&f.dryRun, "dry-run", false, "write nothing; print a diff")
	flags.BoolVar(&f.options.KeepGoing, "keep-going", false, "write the other packages if some fail or conflict")
	f.conflicts.register(cmd)
	f.pipeline.register(cmd)
	return cmd
}

func (f *pkgVariantsFlags) run(cmd *cobra.Command, names []string) error {
	switch {
	case f.options.Dir == "" && !f.print:
		return usagef("name the folder for the packages with -o, or pass --print-variants")
	case f.options.Force && !f.options.Prune:
		return usagef("--force applies only to --prune")
	}
	repos := map[string]string{}
	for _, repo := range f.repos {
		name, address, _ := strings.Cut(repo, "=")
		if name == "" || address == "" || strings.Contains(name, ":") {
			return usagef("--repo takes NAME=DIR, NAME=URL or NAME=git::PATH")
		}
		repos[name] = address
	}
	// Little outlives a variant, so the heap is small and would be collected often.
	startup.CollectLessOften()
	f.options.Sources = variants.NewSources(repos)
	in, err := variants.ReadFiles(names, cmd.InOrStdin())
	if err != nil {
		return err
	}
	printWarnings(cmd, in.Warnings())
	if f.print {
		text, err := in.Print(cmd.Context(), f.options.Sources)
		if err == nil {
			_, err = io.WriteString(cmd.OutOrStdout(), text)
		}
		return err
	}
	outcomes, err := f.plan(cmd, in)
	if err != nil {
		return errors.Join(f.report(cmd, outcomes), err)
	}
	return f.finish(cmd, outcomes)
}

func (f *pkgVariantsFlags) plan(cmd *cobra.Command, in *variants.Input) (outcomes []variants.Outcome, err error) {
	bar := newProgressBar(cmd.ErrOrStderr())
	defer bar.Close()
	err = f.pipeline.withRenderer(cmd, nil, func(r *pipeline.Renderer) (err error) {
		opts := f.options
		opts.Renderer, opts.Merge, opts.Progress = r, f.conflicts.options(r), bar.Step("Rendering variants")
		outcomes, err = variants.Make(cmd.Context(), in, opts)
		return err
	})
	return outcomes, err
}
