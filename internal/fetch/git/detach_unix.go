//go:build unix

package git

import (
	"os/exec"
	"os/signal"
	"syscall"
)

// detach takes the terminal away, so that ssh cannot prompt on it, and makes
// cancelling end the programs that git started too.
func detach(cmd *exec.Cmd) {
	// Go disregards this signal anyway. Git inherits that only if it is said so, and
	// then reports a limit on the size of files, where it would die without a word.
	signal.Ignore(syscall.SIGXFSZ)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
