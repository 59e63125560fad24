// Package startup readies the heap of a short-lived program: it puts off the first
// collection, and asks for huge pages. A main package imports it for that effect.
//
// The libraries that Weft links allocate several megabytes as they initialise, and
// collecting those costs a fifth of a small run. This package imports almost
// nothing, so Go initialises it before them.
package startup

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstPercent moves the first collection from 4 MiB to 64 MiB.
const firstPercent = 1600

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(firstPercent)
	adviseHugePages()
	runtime.AddCleanup(new([64]byte), func(usual int) {
		// A command may have chosen its own setting meanwhile.
		if chosen := debug.SetGCPercent(usual); chosen != firstPercent {
			debug.SetGCPercent(chosen)
		}
	}, usual)
}

// CollectLessOften trades memory for CPU, in a command whose allocations are
// mostly soon garbage. The user's GOGC wins.
func CollectLessOften() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
}
