package stress

import (
	"errors"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"unsafe"
)

// Values from linux/ptrace.h that package syscall lacks.
const (
	getSyscallInfo = 0x420e
	syscallEntry   = 1
	exitKill       = 1 << 20
)

// errNoTracing means that the system does not let a process trace its child.
var errNoTracing = errors.New("ptrace is not available")

// syscallInfo is the kernel's ptrace_syscall_info, as it is on entry to a call.
type syscallInfo struct {
	op     uint8
	_      [23]byte
	number uint64
	args   [6]uint64
	_      [8]byte
}

// changesFiles is true on entry to a call that makes, moves, flushes or removes a file.
func (s *syscallInfo) changesFiles() bool {
	calls := []uint64{syscall.SYS_MKDIRAT, syscall.SYS_RENAMEAT, syscall.SYS_UNLINKAT, syscall.SYS_FSYNC}
	return s.op == syscallEntry &&
		(slices.Contains(calls, s.number) || s.number == syscall.SYS_OPENAT && s.args[2]&syscall.O_CREAT != 0)
}

// trace runs cmd, and signals it just before its change to a file with the number
// moment, counting from one. It returns how many changes it saw. The programs that
// cmd starts are not traced.
func trace(cmd *exec.Cmd, moment int, signal syscall.Signal) (changes int, status syscall.WaitStatus, err error) {
	// Only the thread that started a tracee may direct it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	if err := cmd.Start(); err != nil {
		return 0, 0, errors.Join(errNoTracing, err)
	}
	defer func() { _ = cmd.Process.Release() }()
	pid := cmd.Process.Pid
	for started := false; ; started = true {
		thread, waitErr := syscall.Wait4(-pid, &status, syscall.WALL, nil)
		pass := status.StopSignal()
		switch {
		case errors.Is(waitErr, syscall.EINTR):
			continue
		case waitErr != nil:
			return changes, status, waitErr
		case !status.Stopped() && thread == pid:
			return changes, status, err
		case !status.Stopped():
			continue
		case !started:
			pass, err = 0, syscall.PtraceSetOptions(pid, syscall.PTRACE_O_TRACESYSGOOD|syscall.PTRACE_O_TRACECLONE|exitKill)
		case pass == syscall.SIGTRAP|0x80:
			var info syscallInfo
			pass = 0
			_, _, errno := syscall.Syscall6(syscall.SYS_PTRACE, getSyscallInfo, uintptr(thread), unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
			if errno == syscall.EIO {
				err = errNoTracing
			}
			if errno == 0 && info.changesFiles() {
				if changes++; changes == moment {
					err = syscall.Kill(pid, signal)
				}
			}
		case pass == syscall.SIGTRAP, pass == syscall.SIGSTOP: // These announce a new thread.
			pass = 0
		}
		_ = syscall.PtraceSyscall(thread, int(pass)) // The thread may have been killed since it stopped.
	}
}
