package worker

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"
)

// ErrBroken is for a call to wrap when it can no longer talk to its process. The
// pool then ends the process, and reports a crash.
var ErrBroken = errors.New("the connection to the worker broke")

// tailBytes is how much is kept of what a process writes to stderr.
const tailBytes = 4096

var signalLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^SIG[A-Z]+: .*\n`) })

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
}

// Start starts cmd, whose standard streams must not be set. On Linux the process
// dies with this one, and elsewhere it sees its input close.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, ended: make(chan struct{})}
	cmd.Stderr, cmd.WaitDelay = &p.stderr, time.Second
	var errIn, errOut error
	p.In, errIn = cmd.StdinPipe()
	p.Out, errOut = cmd.StdoutPipe()
	isolate(cmd)
	if err := errors.Join(errIn, errOut); err != nil {
		return nil, fmt.Errorf("cannot start a worker: %w", err)
	}
	if err := launch(cmd); err != nil {
		return nil, fmt.Errorf("cannot start a worker: %w", err)
	}
	go func() {
		_ = cmd.Wait() // The status is read from ProcessState.
		close(p.ended)
	}()
	return p, nil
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
	stderr := strings.TrimSpace(p.stderr.String())
	if p.Explain != nil {
		if text := p.Explain(p.cmd.ProcessState, stderr); text != "" {
			return text
		}
	}
	return strings.TrimSpace(p.cmd.ProcessState.String() + "\n" + stderr)
}

// A tail keeps the end of what is written to it. It also keeps the
// line that names a fatal signal, which the stacks after it would push out.
type tail struct {
	mu     sync.Mutex
	data   []byte
	signal string
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.data = append(t.data, p...); len(t.data) > tailBytes {
		if line := signalLine().Find(t.data); line != nil {
			t.signal = string(line)
		}
		t.data = append(t.data[:0], t.data[len(t.data)-tailBytes:]...)
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.signal + string(t.data)
}
