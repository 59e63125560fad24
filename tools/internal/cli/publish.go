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

const publishHelp = `Publish the package in DIR, and print its address.

A folder with a kcl.mod goes to an oci:// repository, or to a folder as a .tgz.
One with a PklProject goes to a folder that any https server can host, with the
local projects that it depends on. XRDs and Compositions, in YAML, KCL or Pkl, go
to an oci:// repository or an .xpkg file as a Crossplane Configuration.

A Crossplane project becomes a Function package for each of its KCL and Pkl
functions, and a Configuration that depends on them. Without DEST, they go to
the project's repository.

A version that is there with other content is replaced only with --force. The
same content is a success, so a publish that was interrupted can be run again.
Without flags, the login is that of docker login or helm registry login.`

const publishExample = `  weft publish . oci://ghcr.io/acme/network
  weft publish . ../site --base-uri package://pkl.acme.example --version 1.0.0
  weft publish apis oci://ghcr.io/acme/platform:v1.0.0 --as configuration
  weft publish --version v1.0.0`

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
		Use: "publish [DIR [DEST]]", Short: "Publish a KCL, Pkl or Crossplane Configuration package", Long: publishHelp, Example: publishExample,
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
	flags.StringVar((*string)(&opts.Form), "as", "", "publish as `FORM`: kcl, pkl or configuration (default: by DIR and DEST)")
	flags.StringVar(&opts.Name, "name", "", "call the package `NAME` (default: its own)")
	flags.StringVar(&opts.Version, "version", "", "publish as `VERSION` (default: the package's own)")
	flags.BoolVar(&opts.Force, "force", false, "replace a version that has other content")
	flags.StringArrayVar(&opts.Exclude, "exclude", nil, "leave out the files and folders that match `GLOB`; may be repeated")
	flags.StringVar(&opts.BaseURI, "base-uri", "", "Pkl: address each package as `URI`/NAME@VERSION")
	flags.StringVar(&opts.BaseURL, "base-url", "", "Pkl: the zips are in the folder at `URL`, which may hold {name} and {version}")
	flags.StringArrayVar(&dependencies, "dependency", nil, "Pkl: declare `NAME=SOURCE`, a folder or a package URI; may be repeated")
	flags.StringArrayVar(&opts.Programs, "program", nil, "Configuration: run only the programs that match `GLOB`; may be repeated")
	flags.StringArrayVarP(&opts.Arguments, "argument", "D", nil, "Configuration: give the programs `NAME=VALUE`; may be repeated")
	flags.StringVar(&opts.BaseImage, "base-image", "", "project: build functions on `IMAGE`, a reference or an OCI layout in a tar (default: this release's function-weft)")
	flags.StringArrayVar(&opts.Schemas, "schema", nil, "project: let `SOURCE` stand in for dependencies that have no models yet; may be repeated")
	login.register(cmd, "", "")
	complete(cmd, "as", []string{"kcl", "pkl", "configuration"})
	cmd.MarkFlagsMutuallyExclusive("username", "username-env")
	cmd.MarkFlagsMutuallyExclusive("password", "password-env", "password-stdin")
	return cmd
}
