package cli

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/programs"
	"github.com/weft/weft/tools/internal/render/project"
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
	cmd.Flags().Var(&f.minor, "k8s", "take built-in kinds from Kubernetes `MINOR` (default: "+builtin.Default+", or the nearest to a cluster's)")
	// This fails only for a flag that does not exist.
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("k8s", cobra.FixedCompletions(builtin.Minors(), cobra.ShellCompDirectiveNoFileComp)))
}

// open returns the registry of the flags, and of the project that the current folder is in.
func (f *schemaFlags) open(cmd *cobra.Command) (*registry.Registry, diag.List, error) {
	p, err := project.Find(".")
	if err != nil {
		return nil, nil, err
	}
	known, warnings, err := registry.Open(cmd.Context(), f.options(cmd, p))
	return known, append(p.Stale(), warnings...), err
}

// openIn is [schemaFlags.open] for a command that trusts the programs of a given project. It prints the warnings.
func (f *schemaFlags) openIn(cmd *cobra.Command, p *project.Project) (*registry.Registry, error) {
	opts := f.options(cmd, p)
	opts.Renew = p.Renewals(programs.Runners(io.Discard))
	known, warnings, err := registry.Open(cmd.Context(), opts)
	printWarnings(cmd, warnings)
	return known, err
}

func (f *schemaFlags) options(cmd *cobra.Command, p *project.Project) registry.Options {
	opts := registry.Options{
		Sources: slices.Concat(f.sources, p.Archives(), p.AugmentSources()), Minor: string(f.minor),
		Stdin: cmd.InOrStdin(), Programs: programs.Runners(cmd.ErrOrStderr()), Descriptions: f.descriptions, Renew: p.Renewals(nil),
	}
	if !slices.ContainsFunc(f.sources, func(s string) bool { return strings.HasPrefix(s, source.BuiltinPrefix) }) {
		opts.Minor = cmp.Or(opts.Minor, p.Config.K8s)
	}
	return opts
}

// A minorFlag is a supported version of Kubernetes, or empty.
type minorFlag string

func (m *minorFlag) String() string { return string(*m) }
func (m *minorFlag) Type() string   { return "string" }

func (m *minorFlag) Set(text string) error {
	minor, err := builtin.ParseMinor(text)
	*m = minorFlag(minor)
	return err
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
