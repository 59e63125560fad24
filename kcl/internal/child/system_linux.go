package child

import (
	"os"
	"syscall"
	"unsafe"
)

// takeStdout keeps the pipe for frames, and sends what the library prints to
// stderr. It also turns core dumps off, since runaway recursion is a crash.
func takeStdout() *os.File {
	_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}) // Lowering a limit is always allowed.
	fd, err := syscall.Dup(1)
	if err != nil || syscall.Dup3(2, 1, 0) != nil {
		return os.Stdout
	}
	return os.NewFile(uintptr(fd), "frames")
}

// From linux/landlock.h and linux/prctl.h. The calls have these numbers on amd64 and arm64.
const (
	sysCreateRuleset = 444
	sysAddRule       = 445
	sysRestrictSelf  = 446

	rulePathBeneath = 1
	accessReadFile  = 1 << 2
	accessReadDir   = 1 << 3
	accessWrite     = 1<<1 | 1<<5 | 1<<8 // Writing, removing and making a regular file.
	accessAll       = 1<<13 - 1          // All that the first version of Landlock knows.

	setNoNewPrivileges = 38
)

// confine has Landlock deny this thread, and those that it starts, every file but
// the time zones and those in dir, which it may read, or also write. This is a second wall:
// the engine does not rely on it, so a kernel without Landlock is no error.
func confine(dir string, writable bool) {
	handled := uint64(accessAll)
	ruleset, _, errno := syscall.Syscall(sysCreateRuleset, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return
	}
	defer func() { _ = syscall.Close(int(ruleset)) }()
	access := uint64(accessReadFile | accessReadDir)
	if writable {
		access |= accessWrite
	}
	if !allow(ruleset, dir, access) {
		return
	}
	allow(ruleset, "/etc/localtime", accessReadFile)
	allow(ruleset, "/usr/share/zoneinfo", accessReadFile|accessReadDir)
	_, _, _ = syscall.Syscall6(syscall.SYS_PRCTL, setNoNewPrivileges, 1, 0, 0, 0, 0)
	_, _, _ = syscall.Syscall(sysRestrictSelf, ruleset, 0, 0)
}

func allow(ruleset uintptr, path string, access uint64) bool {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer func() { _ = syscall.Close(fd) }()
	rule := struct {
		access uint64
		parent int32
	}{access, int32(fd)}
	_, _, errno := syscall.Syscall6(sysAddRule, ruleset, rulePathBeneath, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	return errno == 0
}
