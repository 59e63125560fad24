// Package stress holds each command that writes to its promise, through the real
// binary: killed or interrupted at any moment, out of room, or run beside itself,
// it leaves what the next run can finish with no help, and no litter after that.
//
// Moments are counted in system calls, not in time, so the tests need Linux. They
// try one moment of each command, or as many as WEFT_STRESS_MOMENTS says.
package stress
