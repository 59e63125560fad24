package engines

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/weft/weft/internal/engine"
)

// Flags are the limits and rights of programs, as a command line gives them.
type Flags struct {
	own *pflag.FlagSet

	timeout time.Duration
	memory  string
	workers int
	sandbox engine.Sandbox
}

// AddFlags adds the flags to a set.
func AddFlags(set *pflag.FlagSet) *Flags {
	f := &Flags{own: pflag.NewFlagSet("engines", pflag.ContinueOnError)}
	f.own.SortFlags = false
	f.own.DurationVar(&f.timeout, "timeout", engine.DefaultTimeout, "stop a program after `DURATION`")
	f.own.StringVar(&f.memory, "max-memory", engine.FormatMemory(engine.DefaultMemory), "memory `SIZE` limit per program")
	f.own.IntVar(&f.workers, "workers", 0, "run `N` programs per language at once; 0 is one per core")
	f.own.StringSliceVar(&f.sandbox.Read, "allow-read", nil, "let programs read `PATH` (repeatable)")
	f.own.StringSliceVar(&f.sandbox.Env, "allow-env", nil, "let programs read the variable `NAME`, or * (repeatable)")
	f.own.BoolVar(&f.sandbox.Network, "allow-network", false, "let Pkl programs read URLs")
	f.own.VisitAll(func(flag *pflag.Flag) { flag.Usage += " ($" + variable(flag) + ")" })
	set.AddFlagSet(f.own)
	return f
}

func variable(flag *pflag.Flag) string {
	return "WEFT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
}

// Config returns a sandboxed configuration, once the set has been parsed. A flag
// that was not given is taken from its variable, since a function in a container
// gets no arguments.
func (f *Flags) Config() (engine.Config, error) {
	var problems []error
	f.own.VisitAll(func(flag *pflag.Flag) {
		if value := os.Getenv(variable(flag)); value != "" && !flag.Changed {
			if err := f.own.Set(flag.Name, value); err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", variable(flag), err))
			}
		}
	})
	memory, err := engine.ParseMemory(f.memory)
	if err != nil {
		problems = append(problems, fmt.Errorf("--max-memory %w", err))
	}
	if f.timeout <= 0 {
		problems = append(problems, fmt.Errorf("--timeout must be more than zero, not %s", f.timeout))
	}
	if f.workers < 0 {
		problems = append(problems, fmt.Errorf("--workers cannot be %d", f.workers))
	}
	if len(problems) > 0 {
		return engine.Config{}, errors.Join(problems...)
	}
	return engine.Config{
		Limits:  engine.Limits{Timeout: f.timeout, Memory: memory, Workers: f.workers},
		Sandbox: new(f.sandbox),
	}, nil
}
