//go:build !unix

package driver

import (
	"os"
	"runtime"
)

func pipes() (in, out *os.File) {
	runtime.SetDefaultGOMAXPROCS() // Here each read takes a thread.
	return os.Stdin, os.Stdout
}

func kill(p *os.Process) {
	_ = p.Kill() // It fails only if the process is gone.
}
