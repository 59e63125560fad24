package cli

import (
	"github.com/spf13/cobra"

	"github.com/weft/weft/tools/internal/project"
)

func languageNamed(name string) (*project.Language, error) {
	if lang := project.LanguageNamed(name); lang != nil {
		return lang, nil
	}
	return nil, usagef("--lang must be kcl or pkl, not %q", name)
}

func languageOfFile(file string) (*project.Language, error) {
	if lang := project.LanguageOf(file); lang != nil {
		return lang, nil
	}
	return nil, usagef("%s is not a .k or .pkl file", file)
}

// completeLanguage offers the values of a command's --lang.
func completeLanguage(cmd *cobra.Command) {
	names := []string{project.KCL.Name, project.Pkl.Name}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
}
