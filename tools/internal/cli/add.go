package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/tools/internal/render/project"
)

func newAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add",
		Short: "Add a chart or schemas to the project",
		Long:  "Records it in weft.yaml, pins it in weft.lock and generates its types.\nAn entry with the same --name is replaced.",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return usagef("add needs helm, schemas or k8s") },
	}
	cmd.AddCommand(newAddHelmCommand(), newAddSchemasCommand(), newAddK8sCommand())
	return cmd
}

// addFlags are those of every entry.
type addFlags struct {
	name  string
	login loginFlags
}

func (f *addFlags) register(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&f.name, "name", "", "package `NAME` (default: from the source)")
	f.login.register(cmd, " on every fetch", " (this run only)")
}

// add has record put an entry in the project, generates that, and says how to import it.
func (f *addFlags) add(cmd *cobra.Command, record func(*project.Project, *project.Options) error) error {
	opts := project.Options{Login: f.login.given}
	p, err := project.Find(".")
	if err == nil {
		err = record(p, &opts)
	}
	if err != nil {
		return err
	}
	// The name goes to weft.yaml, and may be the password itself by mistake.
	if _, ok := os.LookupEnv(f.login.env.PasswordEnv); !ok && f.login.env.PasswordEnv != "" {
		return usagef("--password-env takes the name of a variable that is set, and not its value")
	}
	if err := f.login.complete(cmd, &opts.Login); err != nil {
		return err
	}
	plan, err := planProject(cmd, p, opts)
	if err != nil {
		return err
	}
	if _, err := plan.Apply(cmd.Context()); err != nil {
		return err
	}
	if !p.Declared && p.Crossplane == nil {
		cmd.PrintErrf("Wrote a new %s, with language: %s.\n", project.ConfigName, p.Config.Language.Name)
	}
	dir, line := plan.Added()
	cmd.PrintErrf("Wrote %s. Use it as in:\n  %s\n", dir, line)
	return nil
}

const addHelmHelp = `REPO is an https repository, an oci:// path or a local folder. Leave out CHART
if REPO is the chart itself. A local chart is not copied: each render reads it.`

const addHelmExample = `  weft add helm https://stefanprodan.github.io/podinfo podinfo --version 6.7.1
  weft add helm oci://ghcr.io/stefanprodan/charts podinfo --version '^6.7'
  weft add helm ./charts/shop`

func newAddHelmCommand() *cobra.Command {
	var (
		f            addFlags
		version, dir string
	)
	cmd := &cobra.Command{
		Use: "helm REPO [CHART]", Short: "Add a Helm chart, with types for its values and CRDs", Long: addHelmHelp, Example: addHelmExample,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			c := project.Chart{Name: f.name, Repository: args[0], Chart: append(args, "")[1], Version: version, Dir: dir, Login: f.login.env}
			return f.add(cmd, func(p *project.Project, opts *project.Options) error { return p.AddChart(cmd.Context(), c, opts) })
		},
	}
	cmd.Flags().StringVarP(&version, "version", "v", "", "chart `VERSION` or range (default: the latest)")
	cmd.Flags().StringVar(&dir, "dir", "", "put the package in `DIR` (default: "+project.ChartsDir+")")
	f.register(cmd)
	// A chart's schema is always used. Scripts written for knit still pass this.
	cmd.Flags().Bool("use-schema", true, "")
	cobra.CheckErr(cmd.Flags().MarkHidden("use-schema"))
	return cmd
}

func newAddSchemasCommand() *cobra.Command {
	var (
		f       addFlags
		include []string
	)
	cmd := &cobra.Command{
		Use: "schemas SOURCE...", Short: "Add types for CRDs, XRDs or OpenAPI schemas",
		Long:    "The types go to vendored/schemas/NAME. For SOURCE, see \"weft help sources\".\nA cluster is read now, and again only by weft generate --update.",
		Example: "  weft add schemas crds/ --name platform\n  weft add schemas 'github.com/kubernetes-sigs/gateway-api//config/crd/standard?ref=v1.4.0' --name gateway",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(args, "-") {
				return usagef("a project cannot read stdin again; save it to a file and add that")
			}
			s := project.Schemas{Name: f.name, Sources: args, Include: include, Login: f.login.env}
			return f.add(cmd, func(p *project.Project, opts *project.Options) error { return p.AddSchemas(s, opts) })
		},
	}
	cmd.Flags().StringSliceVar(&include, "include", nil, "only this `GROUP[/KIND]`; * is a wildcard (repeatable)")
	f.register(cmd)
	return cmd
}

func newAddK8sCommand() *cobra.Command {
	return &cobra.Command{
		Use: "k8s [MINOR]", Short: "Add types for the built-in kinds of a Kubernetes version",
		Long:      "The types go to vendored/k8s. The project is then checked, and its charts are\nrendered, for that version. MINOR defaults to the project's, or else " + builtin.Newest + ".",
		Example:   "  weft add k8s " + builtin.Newest,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: builtin.Minors(),
		RunE: func(cmd *cobra.Command, args []string) error {
			var minor minorFlag
			if err := minor.Set(append(args, "")[0]); err != nil {
				return usagef("%v", err)
			}
			return new(addFlags).add(cmd, func(p *project.Project, opts *project.Options) error { return p.AddK8s(string(minor), opts) })
		},
	}
}
