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
	"runtime/metrics"
	"sync/atomic"
)

const (
	// firstPercent moves the first collection from 4 MiB to 64 MiB.
	firstPercent = 1600
	// headroom is how much a small heap may grow between collections, after [CollectLessOften].
	headroom = 96 << 20
)

var lessOften atomic.Bool

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(firstPercent)
	adviseHugePages()
	paceAfterCollection(usual)
}

func paceAfterCollection(usual int) {
	runtime.AddCleanup(new([64]byte), func(percent int) {
		if lessOften.Load() {
			live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
			metrics.Read(live)
			percent = max(2*usual, int(min(firstPercent, 100*headroom/(1+live[0].Value.Uint64())))) //nolint:gosec // It is at most firstPercent.
			defer paceAfterCollection(usual)
		}
		debug.SetGCPercent(percent)
	}, usual)
}

// CollectLessOften trades memory for CPU, in a command whose allocations are mostly
// soon garbage. It must be called before the first collection. The user's GOGC wins.
func CollectLessOften() { lessOften.Store(true) }
