package startup

import (
	"runtime"
	"syscall"
)

// hugeHeapBytes is about what a small run allocates.
const hugeHeapBytes = 40 << 20

// adviseHugePages asks that the start of the heap be backed by huge pages, which
// saves thousands of page faults. Go has no setting for that, so the advice is
// given for a block that is never touched, and then left for the heap to reuse.
func adviseHugePages() {
	if syscall.Madvise(make([]byte, hugeHeapBytes), syscall.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
