package cli

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/tools/internal/workspace"
)

// limitFlags are those of every command that runs the user's own programs.
type limitFlags struct{ limits engine.Limits }

func (f *limitFlags) registerLimits(cmd *cobra.Command, timeout time.Duration, timeoutUsage, memoryUsage string) {
	f.limits.Memory = cmp.Or(f.limits.Memory, workspace.TrustedMemory)
	cmd.Flags().DurationVar(&f.limits.Timeout, "timeout", timeout, timeoutUsage)
	cmd.Flags().Var((*memoryFlag)(&f.limits.Memory), "max-memory", memoryUsage)
}

// A memoryFlag is a number of bytes, written as a quantity.
type memoryFlag int64

func (m *memoryFlag) Type() string   { return "size" }
func (m *memoryFlag) String() string { return engine.FormatMemory(int64(*m)) }

func (m *memoryFlag) Set(text string) error {
	bytes, err := engine.ParseMemory(text)
	*m = memoryFlag(bytes)
	return err
}
