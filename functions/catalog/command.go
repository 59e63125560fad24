package catalog

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
)

// A Command is the KRM function as weft-krm and weft fn run offer it.
type Command struct {
	// Programs, if set, run the sources of schemas that are programs.
	Programs source.Runners

	sources []string
	minor   string
	engines *engines.Flags
}

// NewCommand adds the function's flags to a set.
func NewCommand(set *pflag.FlagSet) *Command {
	c := new(Command)
	set.StringArrayVar(&c.sources, "schema", nil, "schema `SOURCE` (repeatable) ($WEFT_SCHEMA, comma-separated)")
	set.StringVar(&c.minor, "k8s", "", "Kubernetes `MINOR` (default: $WEFT_K8S, $KUBE_VERSION, "+builtin.Default+")")
	c.engines = engines.AddFlags(set)
	return c
}

// schemas returns where the flags say that schemas are. A flag that was not given
// is taken from its variable, since a function in a container gets no arguments.
func (c *Command) schemas() (registry.Options, error) {
	opts := registry.Options{Sources: c.sources, Minor: cmp.Or(c.minor, os.Getenv("WEFT_K8S")), Programs: c.Programs}
	if len(opts.Sources) == 0 {
		opts.Sources = strings.FieldsFunc(os.Getenv("WEFT_SCHEMA"), func(r rune) bool { return r == ',' })
	}
	if slices.Contains(opts.Sources, "-") {
		return opts, errors.New("--schema cannot be -, since stdin holds the resources")
	}
	_, _, err := opts.Version()
	return opts, err
}

// Run runs a function as [Named] chooses it, once the set has been parsed. If it has printed why that fails, the error is [diag.ErrReported].
func (c *Command) Run(ctx context.Context, name string, stdin io.Reader, stdout, stderr io.Writer) error {
	config, err := c.engines.Config()
	opts, optsErr := c.schemas()
	both := engines.New(engines.Options{Config: config})
	f, nameErr := Named(Env{Engines: both, Limits: config.Limits, Registry: Registries(opts)}, name)
	if err := errors.Join(err, optsErr, nameErr); err != nil {
		return diag.Usagef("%v", err)
	}
	if err = krm.Process(ctx, f, stdin, stdout, stderr); errors.Is(err, krm.ErrFailed) {
		err = diag.ErrReported
	}
	return errors.Join(err, both.Close())
}
