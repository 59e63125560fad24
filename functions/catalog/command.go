package catalog

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/pflag"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/source"
)

// A Command is the KRM function as weft-krm and weft fn run offer it.
type Command struct {
	// Programs, if set, run the sources of schemas that are programs.
	Programs source.Runners

	schemas *Flags
	engines *engines.Flags
}

// NewCommand adds the function's flags to a set.
func NewCommand(set *pflag.FlagSet) *Command {
	return &Command{schemas: AddFlags(set), engines: engines.AddFlags(set)}
}

// Run runs a function as [Named] chooses it, once the set has been parsed. If it has printed why that fails, the error is [diag.ErrReported].
func (c *Command) Run(ctx context.Context, name string, stdin io.Reader, stdout, stderr io.Writer) error {
	config, err := c.engines.Config()
	opts, optsErr := c.schemas.Options()
	opts.Programs = c.Programs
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
