package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/gitops"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/tools/internal/workspace"
)

// schemaFlags are those of every command that consults schemas.
type schemaFlags struct {
	sources      []string
	minor        minorFlag
	descriptions bool
}

func (f *schemaFlags) register(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	cmd.Flags().StringArrayVar(&f.sources, "schema", nil, "schema `SOURCE`; see \"weft help sources\" (repeatable)")
	cmd.Flags().Var(&f.minor, "k8s", "Kubernetes `MINOR` (default: project, $KUBE_VERSION, cluster, "+builtin.Default+")")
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
	strict              bool
	existing, variables []string
}

func (f *judgeFlags) register(cmd *cobra.Command) {
	f.schemaFlags.register(cmd)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "fail on a missing schema or a broken reference")
	cmd.Flags().StringArrayVar(&f.existing, "existing", nil, "`PATH` or cluster: with existing objects and policies (repeatable)")
}

func (f *judgeFlags) registerVariables(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.variables, "substitute", nil, "check with this Flux variable, `NAME=VALUE` (repeatable)")
}

// judging is [schemaFlags.workspace] with what the cluster has, and what Flux does. Inputs are the command's other lists of paths.
func (f *judgeFlags) judging(cmd *cobra.Command, inputs ...[]string) (opts workspace.Options, err error) {
	const refusal = "--substitute must be NAME=VALUE, where NAME has only letters, digits and _"
	opts = f.workspace(cmd)
	opts.Existing = f.existing
	if opts.Variables, err = pairs(f.variables, refusal); err != nil {
		return opts, err
	}
	for name := range opts.Variables {
		if !gitops.IsVariable(name) {
			return opts, diag.UsageError(refusal)
		}
	}
	if readers := slices.DeleteFunc(append(inputs, f.sources, f.existing), func(names []string) bool { return !slices.Contains(names, "-") }); len(readers) > 1 {
		return opts, usagef("only one input can be -, as stdin can be read only once")
	}
	return opts, nil
}
