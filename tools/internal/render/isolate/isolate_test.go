package isolate

import (
	"context"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/engine"
)

var tasks Service

func init() {
	tasks = Offer(func(c *Conn) error {
		var task string
		if err := c.Receive(&task); err != nil {
			return err
		}
		for task == "loop" {
			time.Sleep(time.Second)
		}
		for held := []string{}; task == "grow"; {
			held = append(held, strings.Repeat("x", 1<<20))
		}
		if task == "recurse" {
			debug.SetMaxStack(1 << 20)
			var deeper func() int
			deeper = func() int { return 1 + deeper() }
			deeper()
		}
		return c.Send(os.Getpid())
	})
}

func ask(ctx context.Context, limits engine.Limits, task string) (pid int, err error) {
	err = tasks.Call(ctx, limits, "it", func(c *Conn) error { return c.Ask(task, &pid) })
	return pid, err
}

func TestWorkIsStoppedAndTheNextRuns(t *testing.T) {
	defer Close()
	for task, c := range map[string]struct {
		limits engine.Limits
		want   string
	}{
		"loop":    {engine.Limits{Timeout: 50 * time.Millisecond}, "it ran past the time limit of 50ms; --timeout raises it"},
		"grow":    {engine.Limits{Memory: 128 << 20}, "it used more than the memory limit of 128 MiB; --max-memory raises it"},
		"recurse": {want: "it crashed: fatal error: stack overflow"},
	} {
		if task == "grow" && runtime.GOOS != "linux" {
			continue
		}
		_, err := ask(t.Context(), c.limits, task)
		if _, ok := errors.AsType[*Stopped](err); !ok || err.Error() != c.want {
			t.Errorf("%s: got %v, want %s", task, err, c.want)
		}
	}
	first, err := ask(t.Context(), engine.Limits{}, "answer")
	if again, _ := ask(t.Context(), engine.Limits{}, "answer"); err != nil || again != first || first == os.Getpid() {
		t.Fatalf("the workers were %d and %d, with the error %v", first, again, err)
	}
	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := ask(brief, engine.Limits{}, "loop"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a call outlived its context, with %v", err)
	}
	if next, err := ask(t.Context(), engine.Limits{}, "answer"); err != nil || next == first {
		t.Errorf("after that, got the worker %d and %v", next, err)
	}
}
