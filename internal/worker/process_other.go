//go:build !linux

package worker

import (
	"os"
	"os/exec"
)

func isolate(*exec.Cmd, bool) {}

func launch(cmd *exec.Cmd) error { return cmd.Start() }

func kill(p *os.Process) {
	_ = p.Kill() // It fails only if the process is gone.
}

// Memory returns zero, since only Linux is asked, so there is no memory limit here.
func (p *Process) Memory() int64 { return 0 }
