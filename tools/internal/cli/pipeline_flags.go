package cli

import (
	"cmp"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/functions/pipeline"
)

// pullPolicies maps kpt's names, in lower case, to those of container engines.
var pullPolicies = map[string]string{"always": "always", "ifnotpresent": "missing", "never": "never"}

// pipelineFlags are those of every command that runs the functions of a package.
type pipelineFlags struct {
	options pipeline.Options
	policy  string
	schemas schemaFlags
	engines *engines.Flags
}

func (f *pipelineFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.options.AllowExec, "allow-exec", false, "allow exec functions")
	flags.BoolVar(&f.options.AllowNetwork, "allow-network", false, "let containers use the network")
	flags.BoolVar(&f.options.Wasm, "allow-alpha-wasm", false, "as in kpt, but only built-in functions run")
	flags.StringVar(&f.options.ImagePrefix, "image-prefix", "", "`PREFIX` for short image names ($KPT_IMAGE_PREFIX)")
	flags.StringVar(&f.policy, "image-pull-policy", "IfNotPresent", "`POLICY`: Always, IfNotPresent or Never")
	flags.DurationVar(&f.options.Timeout, "fn-timeout", pipeline.DefaultTimeout, "stop a step after `DURATION`")
	f.schemas.register(cmd)
	f.engines = engines.AddFlags(flags)
}

// withRenderer calls use with a renderer that reports its steps to log, which may be nil.
func (f *pipelineFlags) withRenderer(cmd *cobra.Command, log io.Writer, use func(*pipeline.Renderer) error) error {
	opts := f.options
	if opts.PullPolicy = pullPolicies[strings.ToLower(f.policy)]; opts.PullPolicy == "" {
		return usagef("--image-pull-policy must be Always, IfNotPresent or Never, not %q", f.policy)
	}
	if opts.Timeout <= 0 {
		return usagef("--fn-timeout must be positive")
	}
	config, err := f.engines.Config()
	if err != nil {
		return usagef("%v", err)
	}
	known, err := f.schemas.options(cmd)
	if err != nil {
		return err
	}
	env := catalog.Env{Engines: engines.New(engines.Options{Config: config}), Limits: config.Limits, Registry: catalog.Registries(known)}
	opts.Lookup = func(image string) (krm.Function, bool) { return catalog.Lookup(env, image) }
	opts.Registry, opts.Log, opts.Truncate = env.Registry, log, truncates(cmd)
	opts.ImagePrefix = cmp.Or(opts.ImagePrefix, os.Getenv("KPT_IMAGE_PREFIX"))
	renderer := pipeline.New(opts)
	err = use(renderer)
	return cmp.Or(err, errors.Join(renderer.Close(), env.Engines.Close()))
}

func registerOutput(cmd *cobra.Command, out *pipeline.Output) {
	cmd.Flags().StringVarP(&out.To, "output", "o", "", "write to a new `DIR`, stdout (a ResourceList) or unwrap (YAML)")
	cmd.Flags().StringVar(&out.Results, "results-dir", "", "write results.yaml to `DIR`")
}
