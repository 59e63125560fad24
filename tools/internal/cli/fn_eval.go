package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/pipeline"
)

const fnEvalHelp = `Edits the files in place if the function succeeds. Its config is --fn-config or
the KEY=VALUE pairs. Built-in catalog functions, KCL and Pkl need no container;
other images need docker or podman.`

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
		Short: "Run one function, like kpt fn eval",
		Long:  fnEvalHelp,
		Example: `  weft fn eval app -i set-namespace --match-kind Deployment -- namespace=dev
  weft fn eval app -i weft-krm --fn-config team.yaml -o unwrap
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
	cmd.Flags().BoolVarP(&f.save, "save", "s", false, "also save the function in the Kptfile's pipeline")
	cmd.Flags().StringVarP(&f.role, "type", "t", "mutator", "`TYPE` for --save: mutator or validator")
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
