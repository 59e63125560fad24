package cli

import (
	"github.com/weft/weft/tools/internal/workspace"

	"github.com/spf13/cobra"

	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/registry"
)

// schemaFlags are those of every command that consults schemas.
type schemaFlags struct {
	sources      []string
	minor        minorFlag
	descriptions bool
}

func (f *schemaFlags) register(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	cmd.Flags().StringArrayVar(&f.sources, "schema", nil, "take schemas or augments from `SOURCE`; may be repeated")
	cmd.Flags().Var(&f.minor, "k8s", "work for Kubernetes `MINOR` (default: the project's, $KUBE_VERSION, a cluster's, or "+builtin.Default+")")
	complete(cmd, "k8s", builtin.Minors())
}

// workspace returns the options that the flags and the command's streams give.
func (f *schemaFlags) workspace(cmd *cobra.Command) workspace.Options {
	return workspace.Options{Schemas: f.sources, Minor: string(f.minor), Descriptions: f.descriptions, Stdin: cmd.InOrStdin(), Log: cmd.ErrOrStderr()}
}

// options returns what opens the schemas of the flags, and of the project that the current folder is in.
func (f *schemaFlags) options(cmd *cobra.Command) (registry.Options, error) {
	w, err := workspace.Open(".", f.workspace(cmd))
	if err != nil {
		return registry.Options{}, err
	}
	defer w.Close()
	return w.SchemaOptions(), nil
}

// A minorFlag is a version of Kubernetes as it was typed, or empty.
type minorFlag string

func (m *minorFlag) String() string { return string(*m) }
func (m *minorFlag) Type() string   { return "string" }

func (m *minorFlag) Set(text string) error {
	if *m = minorFlag(text); text == "" {
		return nil
	}
	return builtin.CheckVersion(text)
}

// judgeFlags are those of every command that validates.
type judgeFlags struct {
	schemaFlags
	strict bool
}

func (f *judgeFlags) register(cmd *cobra.Command) {
	f.schemaFlags.register(cmd)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "fail if a kind has no schema")
}
