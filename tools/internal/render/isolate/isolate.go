// Package isolate runs Helm's templates and Kustomize in worker processes.
//
// Their input can make them loop, fill the memory or overflow the stack, and neither can be interrupted.
// In a worker they have a program's limits, and end with their caller's context. A worker is this
// program again (serve.go), and serves every [Service]. Workers outlive a workspace, so an editor's stay warm.
package isolate

import (
	"bufio"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/worker"
)

// keptMemory is the most that a worker may hold between calls.
const keptMemory = 512 << 20

var (
	mu    sync.Mutex
	pools = map[engine.Limits]*worker.Pool[*guest]{}
)

// poolFor also returns the limits with their defaults.
func poolFor(limits engine.Limits) (*worker.Pool[*guest], engine.Limits) {
	limits.Timeout, limits.Memory = cmp.Or(limits.Timeout, engine.DefaultTimeout), cmp.Or(limits.Memory, engine.DefaultMemory)
	mu.Lock()
	defer mu.Unlock()
	if pools[limits] == nil {
		pools[limits] = worker.NewPool[*guest](limits)
	}
	return pools[limits], limits
}

// Warm starts the first worker for a call that is likely to come, as that takes as long as the start of the program.
func Warm(limits engine.Limits) {
	pool, limits := poolFor(limits)
	pool.Warm("", func() (*guest, error) { return start(limits.Memory) })
}

// A Service is a job that workers can do.
type Service int

// Call lets talk speak to the service in a worker. What names the work for the user. If the
// worker is lost, the error is a [*Stopped] or that of ctx. Talk must return only the errors of its [Conn].
func (s Service) Call(ctx context.Context, limits engine.Limits, what string, talk func(*Conn) error) error {
	// Only a caller that gives limits has flags for them.
	raise := func(string) string { return "" }
	if limits != (engine.Limits{}) {
		raise = func(flag string) string { return "; " + flag + " raises it" }
	}
	pool, limits := poolFor(limits)
	var fatal string
	err := pool.Do(ctx, "", func() (*guest, error) { return start(limits.Memory) }, func(_ context.Context, g *guest) error {
		defer worker.Await(ctx, what)()
		g.unread.N = document.MaxBytes
		g.process.Explain = func(_ *os.ProcessState, stderr string) string {
			fatal = worker.FatalLine(stderr)
			return fatal
		}
		err := g.conn.Send(s)
		if err == nil {
			err = talk(g.conn)
		}
		if g.failed = err != nil; !g.failed {
			return nil
		} else if g.unread.N == 0 {
			return &Stopped{fmt.Sprintf("%s gave more than the limit of %d MiB", what, document.MaxBytes>>20)}
		}
		return fmt.Errorf("%w: %w", worker.ErrBroken, err)
	})
	lost, ok := errors.AsType[*engine.ProgramError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, engine.ErrTimeout):
		return &Stopped{fmt.Sprintf("%s ran past the time limit of %s%s", what, limits.Timeout, raise("--timeout"))}
	case errors.Is(err, engine.ErrMemory):
		return &Stopped{fmt.Sprintf("%s used more than the memory limit of %d MiB%s", what, limits.Memory>>20, raise("--max-memory"))}
	}
	return &Stopped{what + " crashed: " + cmp.Or(fatal, lost.Error())}
}

// Stopped is the error of a call that met a limit or crashed. It is of no use to try again.
type Stopped struct{ message string }

func (s *Stopped) Error() string { return s.message }

// Close ends all workers, and waits for them.
func Close() {
	mu.Lock()
	defer mu.Unlock()
	for _, pool := range pools {
		pool.Close()
	}
	clear(pools)
}

// A Conn carries values between a worker and its caller, as package gob does.
type Conn struct {
	in  *gob.Decoder
	out *gob.Encoder
}

func newConn(in io.Reader, out io.Writer) *Conn {
	return &Conn{gob.NewDecoder(bufio.NewReaderSize(in, 64<<10)), gob.NewEncoder(out)}
}

// Send writes a value for the other side to receive.
func (c *Conn) Send(value any) error { return c.out.Encode(value) }

// Receive fills what into points to, which must be zero.
func (c *Conn) Receive(into any) error { return c.in.Decode(into) }

// Ask sends a question, and receives the answer.
func (c *Conn) Ask(question, answer any) error {
	if err := c.Send(question); err != nil {
		return err
	}
	return c.Receive(answer)
}

type guest struct {
	process *worker.Process
	conn    *Conn
	// unread bounds what one call can hand to this process, which has no limit of its own.
	unread *io.LimitedReader
	memory int64
	failed bool
}

func start(memory int64) (*guest, error) {
	process, err := worker.Start(worker.Self(workerName, strconv.Itoa(len(services)), strconv.FormatInt(memory, 10)))
	if err != nil {
		return nil, err
	}
	unread := &io.LimitedReader{R: process.Out}
	return &guest{process: process, conn: newConn(unread, process.In), unread: unread, memory: memory}, nil
}

func (g *guest) Process() *worker.Process { return g.process }
func (g *guest) Spent() bool              { return g.failed || g.process.Memory() > min(g.memory/2, keptMemory) }
