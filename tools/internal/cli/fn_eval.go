package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/pipeline"
)

const fnEvalHelp = `Run one function over the resources of a folder, a file or stdin, as kpt fn eval does.

The folder needs no Kptfile. For -, stdin holds a ResourceList or YAML documents,
and stdout gets a ResourceList. The functions of kpt's catalog that Weft carries,
and KCL and Pkl programs, run in this process; other images need docker or podman.

The function's config is the file --fn-config, or else a ConfigMap of the
arguments after --. Files change only if it succeeds, and then all at once.`

type fnEvalFlags struct {
	output    pipeline.Output
	pipeline  pipelineFlags
	function  callFlags
	container containerFlags
	save      bool
	role      string
}

func newFnEvalCommand() *cobra.Command {
	var f fnEvalFlags
	cmd := &cobra.Command{
		Use:   "eval [DIR|FILE|-] [-- KEY=VALUE...]",
		Short: "Run one function over a folder or stdin",
		Long:  fnEvalHelp,
		Example: `  # Set the namespace of the Deployments, in place
  weft fn eval app -i set-namespace --match-kind Deployment -- namespace=dev

  # Run a KCLRun or a PklRun, and print the result
  weft fn eval app -i weft-krm --fn-config team.yaml -o unwrap

  # Run a function, and add it to the package's pipeline
  weft fn eval app -i set-labels --save -- tier=web`,
		Args: func(cmd *cobra.Command, args []string) error {
			if operands, _ := atDash(cmd, args); len(operands) > 1 {
				return usagef("name one folder, and put the function's arguments after --")
			}
			return nil
		},
		RunE: f.run,
	}
	f.function.register(cmd)
	registerOutput(cmd, &f.output)
	cmd.Flags().BoolVarP(&f.save, "save", "s", false, "also add the function to the Kptfile's pipeline, or update it there")
	cmd.Flags().StringVarP(&f.role, "type", "t", "mutator", "save it as a `mutator|validator`")
	restrict(cmd, "type", "mutator", "validator")
	f.container.register(cmd)
	f.pipeline.register(cmd)
	// Naming a program on the command line allows it.
	f.pipeline.options.AllowExec, cmd.Flags().Lookup("allow-exec").Hidden = true, true
	refuseMetaFlag(cmd, "m")
	return cmd
}

func atDash(cmd *cobra.Command, args []string) (before, after []string) {
	if at := cmd.ArgsLenAtDash(); at >= 0 {
		return args[:at:at], args[at:]
	}
	return args, nil
}

func (f *fnEvalFlags) run(cmd *cobra.Command, args []string) error {
	operands, args := atDash(cmd, args)
	from := append(operands, ".")[0]
	call, err := f.function.call(args)
	switch {
	case err != nil:
		return err
	case f.save && from == "-":
		return usagef("--save needs a package, and not stdin")
	case f.save && cmp.Or(call.ConfigKind, "ConfigMap") != "ConfigMap":
		return usagef("a Kptfile cannot give its configMap the kind %s; use --fn-config", call.ConfigKind)
	case from == "-":
		f.output.To = cmp.Or(f.output.To, pipeline.Wrapped)
	}
	if err := f.container.apply(cmd, call, &f.pipeline.options); err != nil {
		return err
	}
	f.output.Stdout = cmd.OutOrStdout()
	e := pipeline.Evaluation{Call: call, From: from, Stdin: cmd.InOrStdin(), Output: f.output}
	if f.save {
		e.SaveIn = f.role + "s"
	}
	return f.pipeline.withRenderer(cmd, cmd.ErrOrStderr(), func(r *pipeline.Renderer) error {
		saved, updated, err := r.Evaluate(cmd.Context(), e)
		if err == nil && saved != "" {
			cmd.PrintErrf("%s %q as %s in the Kptfile.\n", map[bool]string{false: "Added", true: "Updated"}[updated], saved, f.role)
		} else if err == nil && f.save {
			cmd.PrintErrf("warning: the function is not saved, since %s has no Kptfile; weft pkg init makes one\n", from)
		}
		return err
	})
}
