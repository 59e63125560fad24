package cli

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"

	"github.com/weft/weft/internal/diag"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// complete offers values for a flag.
func complete(cmd *cobra.Command, flag string, values []string) {
	// This fails only for a flag that does not exist.
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// restrict makes a flag take only its default and two or more choices, and offers those.
func restrict(cmd *cobra.Command, flag string, choices ...string) {
	f := cmd.Flags().Lookup(flag)
	f.Value = &choiceValue{f.Value, f, choices}
	complete(cmd, flag, choices)
}

type choiceValue struct {
	pflag.Value
	flag    *pflag.Flag
	choices []string
}

func (v *choiceValue) Set(text string) error {
	if text != v.flag.DefValue && !slices.Contains(v.choices, text) {
		return usagef("--%s must be %s, not %q", v.flag.Name, suggest.Either(v.choices), text)
	}
	return v.Value.Set(text)
}

// pairs reads KEY=VALUE, and returns nil for none. Its error is the refusal, as a value may be secret.
func pairs(texts []string, refusal string) (values map[string]string, err error) {
	for _, text := range texts {
		key, value, ok := strings.Cut(text, "=")
		if !ok || key == "" {
			return nil, diag.UsageError(refusal)
		}
		if values == nil {
			values = map[string]string{}
		}
		values[key] = value
	}
	return values, nil
}
