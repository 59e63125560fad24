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

const importHelp = `Writes a self-contained package that needs no project. Importing again replaces
only the files that it wrote. For SOURCE, see "weft help sources".`

const importExample = `  weft import crds/ --lang kcl -o models
  weft import cluster: --lang pkl -o models
  weft import package/crds --lang kcl -o aws --include s3.aws.upbound.io`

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
	flags.StringVar(&lang, "lang", "", "`LANGUAGE`: kcl or pkl (required)")
	flags.StringVarP(&opts.Dir, "output", "o", "", "write the package to `DIR` (required)")
	flags.StringVar(&opts.Name, "name", "", "package `NAME` (default: from DIR)")
	flags.StringSliceVar(&opts.Load.Include, "include", nil, "only this `GROUP[/KIND]`; * is a wildcard (repeatable)")
	flags.BoolVar(&opts.Strict, "strict", false, "fail if the language cannot express a rule exactly")
	flags.StringVar(&opts.K8s, "k8s-package", "", "use ObjectMeta from this k8s `PACKAGE`: a path, version or URI")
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
