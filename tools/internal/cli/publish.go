package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/tools/internal/publish"
)

const publishHelp = `DEST is an oci:// repository or a folder for KCL, a folder to serve over https for
Pkl, and an oci:// repository or .xpkg file for Crossplane. A Crossplane project
defaults to its own repository. Uses your docker login or helm registry login.`

const publishExample = `  weft publish . oci://ghcr.io/acme/network
  weft publish . ../site --base-uri package://pkl.acme.example --version 1.0.0
  weft publish apis oci://ghcr.io/acme/platform:v1.0.0 --as configuration`

const functionImage = "ghcr.io/weft/function-weft"

// isRelease reports whether a version of weft has images.
func isRelease(version string) bool {
	return semver.IsValid(version) && semver.Build(version) == "" && !module.IsPseudoVersion(version)
}

func newPublishCommand() *cobra.Command {
	var (
		opts         publish.Options
		login        loginFlags
		dependencies []string
	)
	cmd := &cobra.Command{
		Use: "publish [DIR [DEST]]", Short: "Publish a KCL, Pkl or Crossplane package", Long: publishHelp, Example: publishExample,
		Args: cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Log, opts.Dependencies = cmd.ErrOrStderr(), map[string]string{}
			for _, dependency := range dependencies {
				name, source, _ := strings.Cut(dependency, "=")
				if name == "" || source == "" {
					return usagef("write --dependency NAME=DIR or NAME=package://HOST/PATH@VERSION")
				}
				opts.Dependencies[name] = source
			}
			stored := login.env.Credential()
			opts.Login = fetch.Credential{Username: cmp.Or(login.given.Username, stored.Username), Password: cmp.Or(login.given.Password, stored.Password)}
			if err := login.complete(cmd, &opts.Login); err != nil {
				return err
			}
			// A variable is not named, since its value may have been given by mistake.
			if login != (loginFlags{}) && (opts.Login.Username == "" || opts.Login.Password == "") {
				return usagef("a login needs a user and a password, and one of them is missing or empty")
			}
			if len(args) == 2 && args[1] == "" {
				return usagef("the destination is empty")
			}
			if version != "" || isRelease(buildVersion()) {
				opts.DefaultImage = functionImage + ":" + buildVersion()
			}
			args = append(args, []string{".", ""}[len(args):]...)
			result, err := publish.Publish(cmd.Context(), args[0], args[1], opts)
			printWarnings(cmd, result.Warnings.Sorted())
			if err != nil {
				return err
			}
			for _, p := range result.Packages {
				if p.Unchanged {
					cmd.PrintErrf("%s is already published.\n", p.Address)
				}
				if _, err := fmt.Fprintln(cmd.OutOrStdout(), p.Address); err != nil {
					return err
				}
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar((*string)(&opts.Form), "as", "", "`FORM`: kcl, pkl or configuration (default: detected)")
	flags.StringVar(&opts.Name, "name", "", "override the package `NAME`")
	flags.StringVar(&opts.Version, "version", "", "override the package `VERSION`")
	flags.BoolVar(&opts.Force, "force", false, "overwrite a published version that differs")
	flags.StringArrayVar(&opts.Exclude, "exclude", nil, "skip files that match `GLOB` (repeatable)")
	flags.StringVar(&opts.BaseURI, "base-uri", "", "Pkl: publish as `URI`/NAME@VERSION")
	flags.StringVar(&opts.BaseURL, "base-url", "", "Pkl: folder `URL` of the zips; may use {name} and {version}")
	flags.StringArrayVar(&dependencies, "dependency", nil, "Pkl: depend on `NAME=FROM`, a folder or package URI (repeatable)")
	flags.StringArrayVar(&opts.Programs, "program", nil, "Configuration: run only programs that match `GLOB` (repeatable)")
	flags.StringArrayVarP(&opts.Arguments, "argument", "D", nil, "Configuration: pass `NAME=VALUE` to programs (repeatable)")
	flags.StringVar(&opts.BaseImage, "base-image", "", "project: base `IMAGE` or OCI tar for functions (default: function-weft)")
	flags.StringArrayVar(&opts.Schemas, "schema", nil, "project: read dependencies without models from `SOURCE` (repeatable)")
	login.register(cmd, "", "")
	complete(cmd, "as", []string{"kcl", "pkl", "configuration"})
	cmd.MarkFlagsMutuallyExclusive("username", "username-env")
	cmd.MarkFlagsMutuallyExclusive("password", "password-env", "password-stdin")
	return cmd
}
