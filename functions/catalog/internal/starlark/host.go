package starlark

import (
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/worker"
)

// pools holds a pool for each set of limits. A function has no Close, so workers end with this process.
var pools sync.Map

func poolFor(limits engine.Limits) *worker.Pool[*remote] {
	stored, _ := pools.LoadOrStore(limits, worker.NewPool[*remote](limits))
	pool, _ := stored.(*worker.Pool[*remote])
	return pool
}

// A remote is the host's end of a worker.
type remote struct {
	process  *worker.Process
	requests *gob.Encoder
	replies  *gob.Decoder
	memory   int64
}

func (r *remote) Process() *worker.Process { return r.process }

// Spent keeps one script's garbage from counting against the next.
func (r *remote) Spent() bool { return r.process.Memory() > r.memory/4 }

func start(memory int64) (*remote, error) {
	cmd := worker.Self(workerName, strconv.FormatInt(memory, 10))
	cmd.Env = zoneVariables()
	process, err := worker.Start(cmd)
	if err != nil {
		return nil, err
	}
	process.Explain = func(_ *os.ProcessState, stderr string) string {
		// The rest is Go's stacks, which say nothing of the script.
		if strings.Contains(stderr, "goroutine ") {
			return "it asked for too much memory at once, or its values nest too deeply"
		}
		return ""
	}
	return &remote{process, gob.NewEncoder(process.In), gob.NewDecoder(process.Out), memory}, nil
}

// zoneVariables returns the environment of a worker, which only time.star needs.
func zoneVariables() []string {
	env := []string{}
	for _, name := range []string{"TZ", "ZONEINFO"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// call runs a script in a worker, and returns what it made of resources.
func (f Function) call(ctx context.Context, source string, resources *document.Node, log io.Writer) (*document.Node, error) {
	var result []byte
	err := poolFor(f.Limits).Do(ctx, "",
		func() (*remote, error) { return start(cmp.Or(f.Limits.Memory, engine.DefaultMemory)) },
		func(_ context.Context, r *remote) (err error) {
			result, err = r.exchange(request{source, cmp.Or(f.steps, maxSteps), document.AppendJSON(nil, resources)}, log)
			return err
		})
	if err != nil {
		return nil, err
	}
	values, err := document.ParseJSON(result)
	if err != nil {
		return nil, fmt.Errorf("ctx.resource_list: %w", err)
	}
	return values[0], nil
}

func (r *remote) exchange(req request, log io.Writer) ([]byte, error) {
	if r.requests.Encode(req) != nil {
		return nil, worker.ErrBroken
	}
	for {
		var got reply
		switch err := r.replies.Decode(&got); {
		case err != nil:
			return nil, worker.ErrBroken
		case got.List != nil:
			return got.List, nil
		case got.Failed:
			return nil, diag.List{{Pos: got.Pos, Message: got.Text}}
		}
		fmt.Fprintln(log, got.Text)
	}
}
