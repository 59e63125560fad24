package cli

import (
	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/engines"
)

func languageNamed(name string) (*engines.Language, error) {
	if lang := engines.LanguageNamed(name); lang != nil {
		return lang, nil
	}
	return nil, usagef("--lang must be kcl or pkl, not %q", name)
}

func languageOfFile(file string) (*engines.Language, error) {
	if lang := engines.LanguageOf(file); lang != nil {
		return lang, nil
	}
	return nil, usagef("%s is not a .k or .pkl file", file)
}

// completeLanguage offers the values of a command's --lang.
func completeLanguage(cmd *cobra.Command) {
	names := []string{engines.KCL.Name, engines.Pkl.Name}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
}
