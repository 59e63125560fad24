package cli

import (
	"os"
	"runtime/debug"
)

// collectLessOften trades memory for CPU, in a command whose allocations are
// mostly soon garbage. The user's GOGC wins.
func collectLessOften() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
}
