package cli

import (
	"fmt"
	"os"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/pipeline"
)

// callFlags name a function, its config and the resources that it gets.
type callFlags struct {
	function       kptfile.Function
	match, exclude selectorFlags
}

func (f *callFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.function.Image, "image", "i", "", "function `IMAGE` to run")
	flags.StringVar(&f.function.Tag, "tag", "", "use this image `TAG`")
	flags.StringVar(&f.function.Exec, "exec", "", "run `COMMAND` as the function")
	flags.StringVar(&f.function.ConfigPath, "fn-config", "", "function config `FILE`")
	f.match.register(cmd, "match", "only")
	f.exclude.register(cmd, "exclude", "skip")
}

// call returns what the flags and the arguments after -- say.
func (f *callFlags) call(args []string) (call pipeline.Call, err error) {
	switch call.Function = f.function; {
	case (call.Image == "") == (call.Exec == ""):
		return call, usagef("name one function, with --image or --exec")
	case call.ConfigPath != "" && len(args) > 0:
		return call, usagef("give the config either with --fn-config or after --")
	case call.Exec != "":
		call.Tag = ""
	}
	if len(args) > 0 && args[0] != "" && !strings.Contains(args[0], "=") {
		call.ConfigKind, args = args[0], args[1:]
	}
	if call.ConfigMap, err = pairs(args, "each argument after -- must be KEY=VALUE"); err != nil {
		return call, err
	}
	if call.Selectors, err = f.match.selectors("--match"); err != nil {
		return call, err
	}
	call.Exclude, err = f.exclude.selectors("--exclude")
	return call, err
}

type selectorFlags struct {
	selector            kptfile.Selector
	labels, annotations []string
}

func (f *selectorFlags) register(cmd *cobra.Command, prefix, usage string) {
	flags := cmd.Flags()
	flags.StringVar(&f.selector.APIVersion, prefix+"-api-version", "", usage+" this `APIVERSION`")
	flags.StringVar(&f.selector.Kind, prefix+"-kind", "", usage+" this `KIND`")
	flags.StringVar(&f.selector.Name, prefix+"-name", "", usage+" this `NAME`")
	flags.StringVar(&f.selector.Namespace, prefix+"-namespace", "", usage+" this `NAMESPACE`")
	flags.StringArrayVar(&f.labels, prefix+"-labels", nil, usage+" label `KEY=VALUE` (repeatable)")
	flags.StringArrayVar(&f.annotations, prefix+"-annotations", nil, usage+" annotation `KEY=VALUE` (repeatable)")
}

func (f *selectorFlags) selectors(prefix string) (_ []kptfile.Selector, err error) {
	s := f.selector
	if s.Labels, err = pairs(f.labels, prefix+"-labels must be KEY=VALUE"); err != nil {
		return nil, err
	}
	if s.Annotations, err = pairs(f.annotations, prefix+"-annotations must be KEY=VALUE"); err != nil || reflect.ValueOf(s).IsZero() {
		return nil, err
	}
	return []kptfile.Selector{s}, nil
}

// containerFlags give a container more rights.
type containerFlags struct {
	env, mounts          []string
	network, currentUser bool
}

func (f *containerFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.env, "env", "e", nil, "pass the variable `NAME[=VALUE]` (repeatable)")
	flags.StringArrayVar(&f.mounts, "mount", nil, "`MOUNT` as type=bind,src=DIR,dst=PATH[,rw=true] (repeatable)")
	flags.BoolVar(&f.network, "network", false, "let the container use the network")
	flags.BoolVar(&f.currentUser, "as-current-user", false, "run the container as you, not as nobody")
}

func (f *containerFlags) apply(cmd *cobra.Command, call pipeline.Call, opts *pipeline.Options) error {
	if call.Exec != "" && (f.network || f.currentUser || len(f.env)+len(f.mounts) > 0) {
		return usagef("--env, --mount, --network and --as-current-user apply only to --image")
	}
	opts.Env, opts.AllowNetwork = f.env, opts.AllowNetwork || f.network
	if f.currentUser {
		opts.User = fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid())
	}
	for _, mount := range f.mounts {
		mount, err := pipeline.ParseMount(mount)
		if err != nil {
			return usagef("--mount: %v", err)
		}
		opts.Mounts = append(opts.Mounts, mount)
	}
	for _, variable := range f.env {
		name, _ := pipeline.SplitVariable(variable)
		if name == "" || strings.ContainsAny(name, `*,"`) {
			return usagef("--env must be NAME or NAME=VALUE")
		}
		// The image may be one that runs a KCL or Pkl program in this process.
		if err := cmd.Flags().Set("allow-env", name); err != nil {
			return err
		}
	}
	return nil
}
