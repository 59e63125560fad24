package worker

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"syscall"
)

// isolate gives the process a group of its own, which a terminal's interrupt does not reach.
func isolate(cmd *exec.Cmd, parent bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if !parent {
		cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	}
}

// launcher is a thread that never exits, since Linux sends the death signal when
// the thread that started a process does.
var launcher = sync.OnceValue(func() chan<- func() {
	jobs := make(chan func())
	go func() {
		runtime.LockOSThread()
		for job := range jobs {
			job()
		}
	}()
	return jobs
})

func launch(cmd *exec.Cmd) error {
	result := make(chan error)
	launcher() <- func() { result <- cmd.Start() }
	return <-result
}

func kill(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // It fails only if the group is gone.
}

// Memory returns the resident bytes that no file backs, or zero if they cannot be read.
func (p *Process) Memory() int64 {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(cmp.Or(int(p.child.Load()), p.PID())) + "/statm")
	fields := bytes.Fields(data)
	if len(fields) < 3 {
		return 0
	}
	resident, _ := strconv.ParseInt(string(fields[1]), 10, 64)
	shared, _ := strconv.ParseInt(string(fields[2]), 10, 64)
	return (resident - shared) * int64(os.Getpagesize())
}
