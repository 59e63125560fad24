package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/tools/internal/workspace"

	"github.com/spf13/cobra"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/cli/progress"
)

const importHelp = `Compile CRDs, Crossplane XRDs, OpenAPI documents and JSON Schemas into one
self-contained KCL or Pkl package, with a type for each served version.

A SOURCE is one of:

  FILE, DIR, -            YAML or JSON; other documents in it are skipped
  FILE.k, FILE.pkl        a program, which is run for the definitions it yields
  https://HOST/FILE       one download
  https://HOST/REPO.git//DIR?ref=REF
                          a git repository, or a part of one
  oci://HOST/REPO:TAG     a Crossplane package or a Helm chart
  k8s:MINOR               the built-in kinds, laid out as the official packages
  cluster:[CONTEXT]       the kinds that a cluster adds to those

Importing again replaces what an earlier import wrote to DIR, removes what is
stale, and touches no other file. If anything is wrong, all problems are
reported and DIR is left as it was.

A rule that the language cannot express exactly is a limit. Each is reported as
a warning with its place in the source, or as an error under --strict.`

const importExample = `  # Make a KCL package from a folder of CRDs
  weft import crds/ --lang kcl -o models

  # Make a Pkl package from the CRDs of a cluster
  weft import cluster: --lang pkl -o models

  # Make a package that can stand in for the official k8s one
  weft import k8s:1.34 --lang kcl -o k8s

  # Take one group and one more kind from a large provider
  weft import package/crds --lang kcl -o aws \
    --include s3.aws.upbound.io --include ec2.aws.upbound.io/Subnet

  # Take ObjectMeta from the official k8s package instead of bundling it
  weft import crds/ --lang kcl -o models --k8s-package 1.32.4`

type importFlags struct {
	lang, dir, name, k8s string
	include              []string
	strict               bool
}

func newImportCommand() *cobra.Command {
	var f importFlags
	cmd := &cobra.Command{
		Use:     "import SOURCE... --lang kcl|pkl -o DIR",
		Short:   "Compile schemas into a typed KCL or Pkl package",
		Long:    importHelp,
		Example: importExample,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("import needs a SOURCE: a file, a folder, a URL, k8s:MINOR, cluster: or - for stdin")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, sources []string) error { return runImport(cmd, sources, f) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.lang, "lang", "", "write the package in `LANGUAGE`, kcl or pkl (required)")
	flags.StringVarP(&f.dir, "output", "o", "", "write the package to `DIR` (required)")
	flags.StringVar(&f.name, "name", "", "call the package `NAME` (default: after DIR)")
	flags.StringSliceVar(&f.include, "include", nil, "import only `GROUP[/KIND]`, where * stands for any text; may be repeated")
	flags.BoolVar(&f.strict, "strict", false, "fail if the language cannot express a rule exactly")
	flags.StringVar(&f.k8s, "k8s-package", "", "take ObjectMeta from the k8s package at `PATH|VERSION|URI`")
	// These fail only for a flag that does not exist.
	cobra.CheckErr(cmd.MarkFlagDirname("output"))
	completeLanguage(cmd)
	return cmd
}

func runImport(cmd *cobra.Command, sources []string, f importFlags) error {
	job, err := f.job(sources, cmd.InOrStdin())
	if err != nil {
		return err
	}
	job.load.Programs = workspace.Runners(cmd.ErrOrStderr())
	// This saves about a tenth of the CPU, and a large provider still needs under 200 MB.
	collectLessOften()
	bar := newProgressBar(cmd.ErrOrStderr())
	result, err := job.runUntilCancelled(cmd.Context(), bar)
	bar.Close()
	if err != nil {
		return err
	}

	limits := result.pkg.Limits.Sorted()
	if f.strict && len(limits) > 0 {
		printWarnings(cmd, result.loaded.Warnings.Sorted())
		return fmt.Errorf("%w\nweft: nothing was written: %s under --strict", limits, count(len(limits), "limit"))
	}
	printWarnings(cmd, slices.Concat(result.loaded.Warnings, limits).Sorted())

	files := make([]output.File, len(result.pkg.Files))
	for i, file := range result.pkg.Files {
		files[i] = output.File(file)
	}
	// From here an interrupt is ignored: finishing is quicker than undoing.
	written, err := output.Write(f.dir, files)
	if err != nil {
		return err
	}
	cmd.PrintErrln(importSummary(f.dir, result, written))
	return nil
}

// An importJob is the part of an import that writes nothing.
type importJob struct {
	sources  []string
	load     source.Options
	generate gen.Generator
	options  gen.Options
}

type importResult struct {
	loaded *source.Result
	pkg    *gen.Package
}

func (j importJob) run(ctx context.Context, bar *progress.Bar) (importResult, error) {
	j.load.Progress, j.options.Progress = bar.Step("Reading"), bar.Step("Generating")
	loaded, err := source.Load(ctx, j.sources, j.load)
	if err != nil {
		return importResult{}, err
	}
	j.options.Definitions, j.options.Augments = loaded.Definitions, loaded.Augments
	if err := augment.New(loaded.Augments, augment.KindList(loaded.Kinds)).Check().Err(); err != nil {
		return importResult{}, err
	}
	pkg, err := j.generate(loaded.Kinds, j.options)
	if err != nil {
		return importResult{}, err
	}
	pkg.Limits = append(pkg.Limits, loaded.Limits...)
	return importResult{loaded, pkg}, nil
}

// runUntilCancelled abandons the job when ctx ends, since a generator cannot
// be interrupted.
func (j importJob) runUntilCancelled(ctx context.Context, bar *progress.Bar) (importResult, error) {
	var (
		result importResult
		err    error
		done   = make(chan struct{})
	)
	go func() {
		defer close(done)
		result, err = j.run(ctx, bar)
	}()
	select {
	case <-done:
		return result, err
	case <-ctx.Done():
		return importResult{}, ctx.Err()
	}
}
