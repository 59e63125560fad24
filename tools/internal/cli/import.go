package cli

import (
	"fmt"
	"regexp"

	"github.com/weft/weft/functions/engines"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/internal/startup"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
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

func newImportCommand() *cobra.Command {
	var (
		lang string
		opts project.ImportOptions
	)
	cmd := &cobra.Command{
		Use:     "import SOURCE... --lang kcl|pkl -o DIR",
		Short:   "Compile schemas into a typed KCL or Pkl package",
		Long:    importHelp,
		Example: importExample,
		Args:    someArgs("import needs a SOURCE: a file, a folder, a URL, k8s:MINOR, cluster: or - for stdin"),
		RunE: func(cmd *cobra.Command, sources []string) error {
			opts.Sources, opts.Language = sources, engines.LanguageNamed(lang)
			return runImport(cmd, opts)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&lang, "lang", "", "write the package in `LANGUAGE`, kcl or pkl (required)")
	flags.StringVarP(&opts.Dir, "output", "o", "", "write the package to `DIR` (required)")
	flags.StringVar(&opts.Name, "name", "", "call the package `NAME` (default: after DIR)")
	flags.StringSliceVar(&opts.Load.Include, "include", nil, "import only `GROUP[/KIND]`, where * stands for any text; may be repeated")
	flags.BoolVar(&opts.Strict, "strict", false, "fail if the language cannot express a rule exactly")
	flags.StringVar(&opts.K8s, "k8s-package", "", "take ObjectMeta from the k8s package at `PATH|VERSION|URI`")
	// This fails only for a flag that does not exist.
	cobra.CheckErr(cmd.MarkFlagDirname("output"))
	restrict(cmd, "lang", engines.KCL.Name, engines.Pkl.Name)
	return cmd
}

var selector = regexp.MustCompile(`^\s*[\w.*?-]+(/[\w.*?-]+)?\s*$`)

func runImport(cmd *cobra.Command, opts project.ImportOptions) error {
	switch {
	case opts.Language == nil:
		return usagef("import needs --lang kcl or --lang pkl")
	case opts.Dir == "" || opts.Dir == "-":
		return usagef("import needs -o DIR, the folder to write the package to")
	case opts.Name != "" && !project.ValidName(opts.Name):
		return usagef("--name must be a letter followed by letters, digits, - and _, not %q", opts.Name)
	}
	for _, include := range opts.Load.Include {
		if !selector.MatchString(include) {
			return usagef("--include must be GROUP or GROUP/KIND, not %q", include)
		}
	}
	// This saves about a tenth of the CPU, and a large provider still needs under 200 MB.
	startup.CollectLessOften()
	bar := newProgressBar(cmd.ErrOrStderr())
	opts.Load.Stdin, opts.Load.Programs = cmd.InOrStdin(), workspace.Runners(cmd.ErrOrStderr())
	opts.Load.Progress, opts.Progress = bar.Step("Reading"), bar.Step("Generating")
	made, err := project.Import(cmd.Context(), opts)
	bar.Close()
	if printWarnings(cmd, made.Warnings); err == nil {
		cmd.PrintErrln(importSummary(opts.Dir, made))
	}
	return err
}

// importSummary says in one line what an import did, and omits what did not occur.
func importSummary(dir string, made project.Imported) string {
	what, details := diag.Count(len(made.Loaded.Kinds), "kind"), filesSummary(made.Written)
	if n := len(made.Loaded.Definitions); n > 0 && len(made.Loaded.Kinds) > 0 {
		what += " and " + diag.Count(n, "definition")
	} else if n > 0 {
		what = diag.Count(n, "definition")
	}
	if n := made.Loaded.Skipped; n > 0 {
		details += ", " + diag.Count(n, "document") + " skipped"
	}
	if n := made.Loaded.Excluded; n > 0 {
		details += ", " + diag.Count(n, "definition") + " not included"
	}
	if rules := made.Package.Rules; rules.Compiled+rules.Transition+rules.LeftOut > 0 {
		details += ", " + diag.Count(rules.Compiled, "CEL rule") + " compiled" + aside(rules.LeftOut, "left out", rules.Transition, "for updates only")
	}
	if n := len(made.Package.Limits); n > 0 {
		details += ", " + diag.Count(n, "limit")
	}
	return fmt.Sprintf("Imported %s into %s: %s", what, dir, details)
}

func filesSummary(s output.Summary) string {
	return diag.Count(s.Written+s.Unchanged, "file") + aside(s.Unchanged, "unchanged", s.Removed, "stale removed")
}

// aside returns those of two counts that are not zero, in brackets.
func aside(m int, first string, n int, second string) string {
	switch {
	case m > 0 && n > 0:
		return fmt.Sprintf(" (%d %s, %d %s)", m, first, n, second)
	case m > 0:
		return fmt.Sprintf(" (%d %s)", m, first)
	case n > 0:
		return fmt.Sprintf(" (%d %s)", n, second)
	}
	return ""
}
