package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const truncateFlag = "truncate-output"

// kptFlags returns the flags of kpt's root command, hidden.
func kptFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("kpt", pflag.ContinueOnError)
	flags.Bool(truncateFlag, false, "")
	flags.Func("kubeconfig", "", func(file string) error { return os.Setenv("KUBECONFIG", file) })
	// The rest tune kpt's log of itself. Weft keeps none.
	flags.IntP("v", "v", 0, "")
	flags.Duration("log-flush-frequency", 0, "")
	for name := range strings.FieldsSeq(`stack-trace add-dir-header alsologtostderr logtostderr one-output skip-headers skip-log-headers
		legacy-stderr-threshold-behavior`) {
		flags.Bool(name, false, "")
	}
	for name := range strings.FieldsSeq("log-backtrace-at log-dir log-file log-file-max-size stderrthreshold alsologtostderrthreshold vmodule") {
		flags.String(name, "", "")
	}
	flags.VisitAll(func(f *pflag.Flag) { f.Hidden = true })
	return flags
}

// acceptKptFlags lets the commands of some groups take [kptFlags], anywhere on the line.
func acceptKptFlags(root *cobra.Command, groups ...*cobra.Command) {
	dashes := func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
	}
	flags := kptFlags()
	for _, group := range groups {
		group.PersistentFlags().AddFlagSet(flags)
		group.SetGlobalNormalizationFunc(dashes)
	}
	// Cobra takes the word after a flag that the root does not know for its value, not for a command.
	// So the root needs only those without a value, and keeps -v for its version.
	root.Flags().SetNormalizeFunc(dashes)
	flags.VisitAll(func(f *pflag.Flag) {
		if f.NoOptDefVal != "" {
			root.Flags().AddFlag(f)
		}
	})
}

// truncates reports whether only the start of what a function prints is to be shown.
func truncates(cmd *cobra.Command) bool {
	on, _ := cmd.Flags().GetBool(truncateFlag) // False for a command without the flag.
	return on
}

// refuseMetaFlag adds a flag that kpt has retired, with the answer that kpt gives.
func refuseMetaFlag(cmd *cobra.Command, shorthand string) {
	const name = "include-meta-resources"
	given := cmd.Flags().BoolP(name, shorthand, false, "")
	cmd.Flags().Lookup(name).Hidden = true
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *given {
			return errors.New("leave out --" + name + ": Kptfiles and configs are always included")
		}
		return nil
	}
}
