//go:build unix

package pipeline

import (
	"os/exec"
	"syscall"
)

// runGroup runs a command, and ends whatever it has started along with it.
func runGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err := cmd.Run()
	if err != nil && cmd.Process != nil {
		_ = cmd.Cancel() // The group is usually gone.
	}
	return err
}
