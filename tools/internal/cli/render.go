package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weft/weft/tools/internal/workspace"
)

const renderHelp = `Run a KCL (.k) or Pkl (.pkl) program, check its manifests, and print them as a
YAML stream or write one file for each. The default program is main.k or main.pkl,
here or at the project's root. If anything fails, nothing is printed or written.

A manifest is an object with an apiVersion and a kind. A program may yield one,
a list or stream of them, or top-level variables that hold them in lists and
maps of any depth. If it has a list called items, only that list is rendered.
Order is kept, and a manifest that is reached twice is printed once. It is an
error if items has no value or, without --allow-empty, if there is no manifest.

Nulls and empty lists are skipped. Any other value that is not a manifest is
left out with a warning: to silence it, make the variable private (_name in KCL,
local or hidden in Pkl). Such a value is an error if it stands in items, in a
stream or in a list beside manifests, if it has metadata and lacks only its
apiVersion or its kind, or if the program yields nothing else.

The manifests are judged as weft validate judges them, unless --no-validate is
given. Schemas are the built-in ones, then those of --schema, of CRDs and XRDs
among the manifests, of the project, and of the generated packages that the program
imports. Two manifests that differ but name one object are an error.

With -o, each manifest goes to DIR/[NAMESPACE_]KIND[.GROUP]_NAME.yaml. Files that
an earlier render wrote there and that are no longer wanted are removed, and no
others.

The program is trusted: it can read the environment, and read and write files.
Pkl's output.files are written to DIR, or else from the current folder, and named
on stderr. None may replace a source of the program. What a program prints or
traces goes to stderr. KCL needs nothing installed, and Pkl needs the pkl command,
at PKL_EXEC or on PATH.`

const renderExample = `  # Print the manifests of the project
  weft render

  # Write those of one environment to a folder
  weft render envs/prod.k -D replicas=3 -o rendered/prod

  # Fail in CI if that folder is stale, and show how
  weft render envs/prod.k -D replicas=3 -o rendered/prod --check`

type renderFlags struct {
	judgeFlags
	limitFlags
	target workspace.Target
	check  bool
}

func newRenderCommand() *cobra.Command {
	var f renderFlags
	cmd := &cobra.Command{
		Use:               "render [FILE|DIR]",
		Short:             "Run a KCL or Pkl program, and print or write its manifests",
		Long:              renderHelp,
		Example:           renderExample,
		Args:              takes(0, 1, "render takes one FILE or DIR"),
		ValidArgsFunction: cobra.FixedCompletions([]string{"k", "pkl"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              func(cmd *cobra.Command, args []string) error { return render(cmd, append(args, "")[0], f) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.target.Output, "output", "o", "", "write a file for each manifest to `DIR`")
	flags.BoolVar(&f.check, "check", false, "write nothing; print how DIR differs, and fail if it does")
	flags.BoolVar(&f.target.AllowEmpty, "allow-empty", false, "succeed if there is no manifest, and so empty DIR")
	flags.StringArrayVarP(&f.target.Arguments, "argument", "D", nil, "set `NAME=VALUE`, for option(NAME) in KCL or read(\"prop:NAME\") in Pkl; may be repeated")
	f.register(cmd)
	f.registerVariables(cmd)
	flags.BoolVar(&f.target.Unchecked, "no-validate", false, "do not judge the manifests")
	f.registerLimits(cmd, workspace.TrustedTimeout, "stop the program after `DURATION`", "stop the program if it uses more than `SIZE`")
	cobra.CheckErr(cmd.MarkFlagDirname("output"))
	return cmd
}

func render(cmd *cobra.Command, path string, f renderFlags) (err error) {
	if f.target.Unchecked && f.strict {
		return usagef("--no-validate cannot be combined with --strict")
	}
	if f.check && f.target.Output == "" {
		return usagef("--check needs -o DIR, the folder to compare with")
	}
	if _, err := pairs(f.target.Arguments, "-D must be NAME=VALUE"); err != nil {
		return err
	}
	opts, err := f.judging(cmd)
	if err != nil {
		return err
	}
	target := f.target
	opts.Limits, target.Strict = f.limits, f.strict
	if target.Program, err = workspace.FindProgram(path, opts); err != nil {
		return usagef("%v", err)
	}
	w, err := workspace.Open(target.Program, opts)
	if err != nil {
		return err
	}
	defer w.Close()

	r, err := w.Render(cmd.Context(), target)
	printFindings(cmd, r.Findings)
	switch {
	case errors.Is(err, workspace.ErrInvalid):
		return fmt.Errorf("nothing was printed: checked %s", r.Summary)
	case err != nil:
		return err
	case f.check:
		diff, err := r.Diff()
		if _, _ = cmd.OutOrStdout().Write(diff); len(diff) > 0 {
			return fmt.Errorf("%s is out of date", target.Output)
		}
		return err
	}

	stream, written, err := w.Save(cmd.Context(), r)
	if err != nil {
		return err
	}
	if target.Output != "" {
		cmd.PrintErrf("Rendered %s into %s\n", filesSummary(written), target.Output)
	}
	for _, file := range r.Files {
		cmd.PrintErrf("Wrote %s\n", filepath.Join(target.Output, filepath.FromSlash(file.Path)))
	}
	if _, err := cmd.OutOrStdout().Write(stream); err != nil {
		return fmt.Errorf("cannot print the manifests: %w", err)
	}
	return nil
}
