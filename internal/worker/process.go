package worker

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/lazy"
)

// ErrBroken is for a call to wrap when it can no longer talk to its process. The
// pool then ends the process, and reports a crash.
var ErrBroken = errors.New("the connection to the worker broke")

// tailBytes is how much is kept of what a process writes to stderr.
const tailBytes = 4096

var fatalLine = lazy.Regexp(`(?m)^(SIG[A-Z]+|fatal error): .*\n`)

// FatalLine returns the line with which Go's runtime has ended a process, or "".
func FatalLine(stderr string) string { return strings.TrimSpace(fatalLine().FindString(stderr + "\n")) }

// A Process is a child that is spoken to over its standard input and output.
type Process struct {
	// In and Out are closed when the process ends.
	In  io.WriteCloser
	Out io.ReadCloser
	// Explain, if set, words a crash from the exit status and the end of stderr.
	Explain func(status *os.ProcessState, stderr string) string

	cmd    *exec.Cmd
	stderr tail
	ended  chan struct{}
	// parent is set by [StartParent], and child by [Process.Adopt].
	parent bool
	child  atomic.Int64
}

// Self returns a command that starts this program again, with name for its argument zero.
func Self(name string, args ...string) *exec.Cmd {
	// On Linux this names the running binary even after an upgrade has replaced its file.
	cmd := &exec.Cmd{Path: "/proc/self/exe", Args: append([]string{name}, args...)}
	if !disk.Leads(cmd.Path) {
		cmd.Path, cmd.Err = os.Executable()
	}
	return cmd
}

// Start starts cmd, whose standard streams must not be set. On Linux the process
// dies with this one, and elsewhere it sees its input close.
func Start(cmd *exec.Cmd) (*Process, error) { return start(cmd, false) }

// StartParent is [Start] for a process whose work is done by a child in another group. When
// its input closes, it must end and reap that child, and then exit. It is given time for that.
func StartParent(cmd *exec.Cmd) (*Process, error) { return start(cmd, true) }

func start(cmd *exec.Cmd, parent bool) (*Process, error) {
	p := &Process{cmd: cmd, ended: make(chan struct{}), parent: parent}
	cmd.Stderr, cmd.WaitDelay = &p.stderr, time.Second
	var errIn, errOut error
	p.In, errIn = cmd.StdinPipe()
	p.Out, errOut = cmd.StdoutPipe()
	isolate(cmd, parent)
	if err := errors.Join(errIn, errOut); err != nil {
		return nil, fmt.Errorf("cannot start a worker: %w", err)
	}
	if err := launch(cmd); err != nil {
		return nil, fmt.Errorf("cannot start a worker: %w", err)
	}
	go func() {
		_ = cmd.Wait() // The status is read from ProcessState.
		p.endOrphan()
		close(p.ended)
	}()
	return p, nil
}

// Adopt names the child of a parent, whose memory is then the one that counts.
func (p *Process) Adopt(pid int) { p.child.Store(int64(pid)) }

// endOrphan ends the child of a parent that has been killed from outside.
func (p *Process) endOrphan() {
	if pid := p.child.Load(); pid != 0 {
		if child, err := os.FindProcess(int(pid)); err == nil && child.Kill() == nil {
			kill(child)
			_, _ = child.Wait() // It is this process's to reap only if this is the first of a container.
		}
	}
}

// PID returns the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Ended reports whether the process is gone.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Kill ends the process and its children, and waits for it.
func (p *Process) Kill() {
	if p.parent {
		_ = p.In.Close() // It fails only if it is closed.
		p.await(time.Second)
	}
	if !p.Ended() {
		kill(p.cmd.Process)
	}
	<-p.ended
}

func (p *Process) await(limit time.Duration) {
	select {
	case <-p.ended:
	case <-time.After(limit):
	}
}

// lastWords describes the end of a process that has ended.
func (p *Process) lastWords() string {
	stderr := strings.TrimSpace(p.stderr.fatal + string(p.stderr.data))
	if p.Explain != nil {
		if text := p.Explain(p.cmd.ProcessState, stderr); text != "" {
			return text
		}
	}
	return strings.TrimSpace(p.cmd.ProcessState.String() + "\n" + stderr)
}

// A tail keeps the end of what is written to it. It also keeps the
// line that names a fatal signal or error, which the stacks after it would push out.
// It is read only once the process has ended, so it needs no lock.
type tail struct {
	data  []byte
	fatal string
}

func (t *tail) Write(p []byte) (int, error) {
	if t.data = append(t.data, p...); len(t.data) > tailBytes {
		if line := fatalLine().Find(t.data); line != nil {
			t.fatal = string(line)
		}
		t.data = append(t.data[:0], t.data[len(t.data)-tailBytes:]...)
	}
	return len(p), nil
}
