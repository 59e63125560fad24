package cli

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/tools/internal/render/convert"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

const convertHelp = `PATH is a YAML or JSON file, a folder, a kustomization, a URL or - for stdin.
The program keeps the comments and renders the same objects. A kind stays
untyped if neither the project nor --schema has a type for it.`

const convertExample = `  weft convert deploy/ -o main.k --force
  weft convert overlays/prod overlays/staging -o main.k --force
  helm template ./chart | weft convert - --lang pkl --schema models`

type convertFlags struct {
	lang, file string
	packages   []string
	force      bool
}

func newConvertCommand() *cobra.Command {
	var f convertFlags
	cmd := &cobra.Command{
		Use:     "convert PATH...",
		Short:   "Turn manifests into a typed KCL or Pkl program",
		Long:    convertHelp,
		Example: convertExample,
		Args:    someArgs("convert needs a PATH: a file, a folder, an https URL, or - for stdin"),
		RunE:    func(cmd *cobra.Command, paths []string) error { return runConvert(cmd, paths, f) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.lang, "lang", "", "`LANGUAGE`: kcl or pkl (default: from -o or the project)")
	flags.StringVarP(&f.file, "output", "o", "", "write the program to `FILE`")
	flags.BoolVar(&f.force, "force", false, "overwrite the output file")
	flags.StringArrayVar(&f.packages, "schema", nil, "use the generated package in `DIR` (repeatable)")
	restrict(cmd, "lang", engines.KCL.Name, engines.Pkl.Name)
	cobra.CheckErr(cmd.MarkFlagDirname("schema"))
	return cmd
}

func (f convertFlags) language(p *project.Project) (*engines.Language, error) {
	asked, ofFile := engines.LanguageNamed(f.lang), engines.LanguageOf(f.file)
	switch lang := cmp.Or(asked, ofFile, p.Config.Language); {
	case f.file != "" && ofFile == nil:
		return nil, usagef("%s is not a .k or .pkl file", f.file)
	case f.file != "" && lang != ofFile:
		return nil, usagef("--lang %s does not go with %s", f.lang, f.file)
	case lang == nil:
		return nil, usagef("convert needs --lang kcl or --lang pkl")
	default:
		return lang, nil
	}
}

func runConvert(cmd *cobra.Command, paths []string, f convertFlags) error {
	dir := filepath.Dir(f.file)
	w, err := workspace.Open(dir, workspace.Options{})
	if err != nil {
		return err
	}
	defer w.Close()
	lang, err := f.language(w.Project)
	if err != nil {
		return err
	}
	result, err := convert.ToFile(cmd.Context(), f.file, f.force, convert.Options{
		Paths: paths, Stdin: cmd.InOrStdin(), Dir: dir, Workspace: w, Language: lang, Packages: f.packages,
	})
	if err != nil {
		return err
	}
	printWarnings(cmd, result.Warnings)
	if len(result.Untyped) > 0 {
		cmd.PrintErrf("note: no package has types for %s; add them with weft add k8s (built-in kinds) or weft add schemas SOURCE, and convert again\n",
			strings.Join(result.Untyped, ", "))
	}
	if result.Note != "" {
		cmd.PrintErrln("note:", result.Note)
	}
	if f.file == "" {
		_, err = cmd.OutOrStdout().Write(result.Source)
	}
	return err
}
