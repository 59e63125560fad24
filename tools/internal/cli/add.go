package cli

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/engines"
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
	name          string
	login         project.Login
	opts          project.Options
	passwordStdin bool
}

func (f *addFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.name, "name", "", "call the package `NAME` (default: after what is added)")
	flags.StringVar(&f.login.UsernameEnv, "username-env", "", "log in as the user in `VARIABLE`, now and on later runs")
	flags.StringVar(&f.login.PasswordEnv, "password-env", "", "log in with the password in `VARIABLE`, now and on later runs")
	flags.StringVar(&f.opts.Username, "username", "", "log in as `USER`, for this run")
	flags.StringVar(&f.opts.Password, "password", "", "log in with `PASSWORD`, for this run")
	flags.BoolVar(&f.passwordStdin, "password-stdin", false, "read the password from stdin")
}

// stored returns a source as weft.yaml holds it, and takes over its credentials.
func (f *addFlags) stored(p *project.Project, source string) (string, error) {
	if project.IsLocal(source) {
		relative, err := p.Relative(source)
		// A path outside the project stays absolute, so that the project can move.
		if filepath.IsAbs(source) && !filepath.IsLocal(relative) {
			return filepath.ToSlash(source), nil
		}
		return relative, err
	}
	clean := project.WithoutCredentials(source)
	if u, err := url.Parse(strings.TrimPrefix(source, "git::")); err == nil && clean != source {
		if u.RawQuery != "" && !strings.HasSuffix(clean, u.RawQuery) {
			return "", usagef("the query of %s may hold a secret, which weft.yaml must not; use --username-env and --password-env", clean)
		}
		f.opts.Username = u.User.Username()
		f.opts.Password, _ = u.User.Password()
	}
	return clean, nil
}

// apply generates the entry at a folder, and says how to import it.
func (f *addFlags) apply(cmd *cobra.Command, p *project.Project, folder, pklModule string) error {
	// The name goes to weft.yaml, and may be the password itself by mistake.
	if _, ok := os.LookupEnv(f.login.PasswordEnv); !ok && f.login.PasswordEnv != "" {
		return usagef("--password-env takes the name of a variable that is set, and not its value")
	}
	if f.passwordStdin {
		password, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), 1<<16))
		if err != nil {
			return fmt.Errorf("cannot read the password: %w", err)
		}
		f.opts.Password = strings.TrimRight(string(password), "\r\n")
	}
	f.opts.Only = folder
	plan, err := planProject(cmd, p, f.opts)
	if err != nil {
		return err
	}
	if _, err := plan.Apply(cmd.Context()); err != nil {
		return err
	}
	module := cmp.Or(pklModule, plan.FirstModule(folder))
	line := fmt.Sprintf("import %q", path.Join(folder, module))
	if pklModule != "" {
		line += " as " + path.Base(folder)
	}
	if p.Config.Language == engines.KCL {
		line = "import " + strings.ReplaceAll(path.Join(strings.Replace(folder, "vendored/k8s", "k8s", 1), plan.FirstModule(folder)), "/", ".")
	}
	cmd.PrintErrf("Wrote %s. Use it as in:\n  %s\n", project.Shown(filepath.Join(p.Root, folder)), line)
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
			p, err := project.Find(".")
			if err != nil {
				return err
			}
			c := project.Chart{Version: version, Login: f.login}
			if c.Repository, err = f.stored(p, args[0]); err != nil {
				return err
			}
			if len(args) == 2 {
				c.Chart = args[1]
			} else if c, err = p.WithOwnName(cmd.Context(), c); err != nil {
				return err
			}
			if c.Name = cmp.Or(f.name, project.NameFor(c.Chart)); c.Name == c.Chart {
				c.Chart = ""
			}
			if dir != "" {
				if dir, err = p.Relative(dir); err != nil {
					return err
				}
				c.Dir = path.Join(dir, path.Base(c.Folder()))
			}
			if err := p.SetChart(c); err != nil {
				return err
			}
			return f.apply(cmd, p, c.Folder(), "Chart.pkl")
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
			p, err := project.Find(".")
			if err != nil {
				return err
			}
			s := project.Schemas{Include: include, Login: f.login, Sources: make([]string, len(args))}
			for i, arg := range args {
				if s.Sources[i], err = f.stored(p, arg); err != nil {
					return err
				}
			}
			s.Name = cmp.Or(f.name, sourceName(s.Sources[0]))
			if slices.ContainsFunc(p.Config.Schemas, func(other project.Schemas) bool {
				return f.name == "" && other.Name == s.Name && unversioned(other.Sources[0]) != unversioned(s.Sources[0])
			}) {
				return usagef("the project has other schemas called %s; give --name %[1]s to replace them, or another name", s.Name)
			}
			if err := p.SetSchemas(s); err != nil {
				return err
			}
			return f.apply(cmd, p, s.Folder(), "")
		},
	}
	cmd.Flags().StringSliceVar(&include, "include", nil, "take only `GROUP[/KIND]`, where * stands for any text; may be repeated")
	f.register(cmd)
	return cmd
}

// unversioned returns a source without its ref, tag or digest.
func unversioned(source string) string {
	source, _, _ = strings.Cut(source, "?")
	folder, last := path.Split(strings.TrimRight(source, "/"))
	return folder + last[:strings.IndexAny(last+":", ":@")]
}

func sourceName(source string) string {
	name := path.Base(unversioned(source))
	return project.NameFor(strings.TrimSuffix(name, path.Ext(name)))
}

func newAddK8sCommand() *cobra.Command {
	return &cobra.Command{
		Use: "k8s [MINOR]", Short: "Add the built-in kinds of a Kubernetes version",
		Long:      "Generate types in vendored/k8s. The project's manifests are then judged by that\nversion, and its charts are rendered for it. The default is " + builtin.Default + ".",
		Example:   "  weft add k8s " + builtin.Default,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: builtin.Minors(),
		RunE: func(cmd *cobra.Command, args []string) error {
			minor, err := builtin.ParseMinor(append(args, "")[0])
			if err != nil {
				return usagef("%v", err)
			}
			p, err := project.Find(".")
			if err == nil {
				err = p.SetK8s(minor)
			}
			if err != nil {
				return err
			}
			return new(addFlags).apply(cmd, p, "vendored/k8s", "")
		},
	}
}
