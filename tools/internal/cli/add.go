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
		Long:  "Record an import in weft.yaml, pin it in weft.lock, and generate its package.\nAdding a name again replaces its entry.",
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
	cmd.Flags().StringVar(&f.name, "name", "", "call the package `NAME` (default: after what is added)")
	f.login.register(cmd, ", now and on later runs", ", for this run")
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
	dir, line := plan.Added()
	cmd.PrintErrf("Wrote %s. Use it as in:\n  %s\n", dir, line)
	return nil
}

const addHelmHelp = `Vendor a Helm chart, with types for its values and its CRDs.

REPO is an https repository, an oci:// registry path, or a local folder. CHART
may be left out if REPO is the chart itself. VERSION may be a range, such as ^6.7,
within which weft generate --update moves; the default is the latest release. A
local chart stays where it is, and is read at each render.`

const addHelmExample = `  weft add helm https://stefanprodan.github.io/podinfo podinfo --version 6.7.1
  weft add helm oci://ghcr.io/stefanprodan/charts podinfo --version '^6.7'
  weft add helm ./charts/shop`

func newAddHelmCommand() *cobra.Command {
	var (
		f            addFlags
		version, dir string
	)
	cmd := &cobra.Command{
		Use: "helm REPO [CHART]", Short: "Add a Helm chart", Long: addHelmHelp, Example: addHelmExample,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			c := project.Chart{Name: f.name, Repository: args[0], Chart: append(args, "")[1], Version: version, Dir: dir, Login: f.login.env}
			return f.add(cmd, func(p *project.Project, opts *project.Options) error { return p.AddChart(cmd.Context(), c, opts) })
		},
	}
	cmd.Flags().StringVarP(&version, "version", "v", "", "take `VERSION`, or the highest in a range")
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
		Use: "schemas SOURCE...", Short: "Add CRDs, XRDs or OpenAPI schemas",
		Long:    "Generate types in vendored/schemas/NAME, for any sources that weft import takes.\nA cluster is read now, and again only by weft generate --update.",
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
	cmd.Flags().StringSliceVar(&include, "include", nil, "take only `GROUP[/KIND]`, where * stands for any text; may be repeated")
	f.register(cmd)
	return cmd
}

func newAddK8sCommand() *cobra.Command {
	return &cobra.Command{
		Use: "k8s [MINOR]", Short: "Add the built-in kinds of a Kubernetes version",
		Long:      "Generate types in vendored/k8s. The project's manifests are then judged by that\nversion, and its charts are rendered for it. The default is the project's version,\nor else " + builtin.Newest + ".",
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
