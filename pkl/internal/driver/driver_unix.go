//go:build unix

package driver

import (
	"os"
	"syscall"
)

// pipes returns the standard input and output.
func pipes() (in, out *os.File) {
	_ = syscall.SetNonblock(syscall.Stdin, true) // Otherwise a read holds up the one thread for a while.
	// A write to os.Stdout would end the driver at once if the host had died, and leave pkl running.
	fd, _ := syscall.Dup(syscall.Stdout) // If it fails, so does the first write.
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(syscall.Stdin), "in"), os.NewFile(uintptr(fd), "out")
}

// kill ends pkl and its external readers, which pkl-go has made a group.
func kill(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // It fails only if the group is gone.
}
