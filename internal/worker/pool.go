// Package worker keeps pools of supervised child processes for the engines.
//
// A [Pool] lends one worker to one call at a time. While the call runs, the pool
// watches the clock, the context and the process's memory, and kills the process
// at a limit. A worker that has failed, grown or aged is replaced, so a leak in
// a runtime never builds up. Calls that wait take turns by their owner (share.go).
package worker

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/internal/engine"
)

// memoryInterval is how often a busy worker's memory is read.
const memoryInterval = 20 * time.Millisecond

// A Worker is a connection to a process.
type Worker interface {
	Process() *Process
	// Spent reports whether the worker should be replaced before another call.
	Spent() bool
}

// A Pool runs calls on workers of type W. Each worker has a key, and serves only
// calls with that key, such as those with one set of rights.
type Pool[W Worker] struct {
	limits engine.Limits
	share  *share
	warm   sync.Once

	mu              sync.Mutex
	idle            []keyed[W] // The most recently used is last.
	busy            map[*Process]bool
	started, failed int64
	closed          bool
}

type keyed[W Worker] struct {
	key    string
	worker W
}

// ErrClosed is the error of a call to a pool that has been closed.
var ErrClosed = errors.New("the engine is closed")

// NewPool returns a pool with no worker yet.
func NewPool[W Worker](limits engine.Limits) *Pool[W] {
	limits = engine.Limits{
		Timeout: cmp.Or(limits.Timeout, engine.DefaultTimeout),
		Memory:  cmp.Or(limits.Memory, engine.DefaultMemory),
		Workers: cmp.Or(limits.Workers, runtime.GOMAXPROCS(0)),
	}
	return &Pool[W]{limits: limits, share: &share{size: limits.Workers, running: map[string]int{}}, busy: map[*Process]bool{}}
}

// Do runs call on a worker with the key, which start makes if none is idle. The
// call must return once the process has ended, and its context ends with it.
//
// If the process is lost, the error is an [*engine.ProgramError] with the cause,
// or that of ctx. Otherwise it is the call's own, and the worker is kept.
func (p *Pool[W]) Do(ctx context.Context, key string, start func() (W, error), call func(context.Context, W) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	leave, err := p.share.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	w, err := p.take(key, start)
	if err != nil {
		return err
	}
	lost, err := p.supervise(ctx, w, call)
	p.release(keyed[W]{key, w}, lost)
	return err
}

// Warm starts the pool's first worker, so that it gets ready while the caller does.
// Later calls do nothing. A failure is left for [Pool.Do] to meet again and report.
func (p *Pool[W]) Warm(key string, start func() (W, error)) {
	p.warm.Do(func() {
		if w, err := p.take(key, start); err == nil {
			p.release(keyed[W]{key, w}, false)
		}
	})
}

func (p *Pool[W]) take(key string, start func() (W, error)) (w W, err error) {
	p.mu.Lock()
	if p.closed {
		p.mu.Unlock()
		return w, ErrClosed
	}
	p.idle = slices.DeleteFunc(p.idle, func(k keyed[W]) bool {
		if k.worker.Process().Ended() {
			p.failed++
			return true
		}
		return false
	})
	for i, k := range slices.Backward(p.idle) {
		if k.key == key {
			p.idle, p.busy[k.worker.Process()] = slices.Delete(p.idle, i, i+1), true
			p.mu.Unlock()
			return k.worker, nil
		}
	}
	p.mu.Unlock()
	if w, err = start(); err != nil {
		return w, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		w.Process().Kill()
		return w, ErrClosed
	}
	p.started++
	p.busy[w.Process()] = true
	return w, nil
}

func (p *Pool[W]) supervise(ctx context.Context, w W, call func(context.Context, W) error) (lost bool, err error) {
	process := w.Process()
	outside := &awaited{}
	limited, stop := context.WithCancelCause(context.WithValue(ctx, awaitedKey{}, outside))
	defer stop(nil)
	returned, watched := make(chan struct{}), make(chan error, 1)
	go func() {
		cause := p.watch(ctx, process, returned)
		if cause != nil {
			stop(cause)
			process.Kill()
		}
		watched <- cause
	}()
	err = call(limited, w)
	close(returned)
	cause := <-watched
	// A call can see its pipe close a moment before the process is reaped.
	if cause == nil && errors.Is(err, ErrBroken) {
		process.await(time.Second)
		cause = engine.ErrCrashed
	}
	switch {
	case cause == nil || err == nil:
		return cause != nil, err
	case ctx.Err() != nil:
		return true, ctx.Err()
	case errors.Is(cause, engine.ErrTimeout):
		return true, engine.Stopped(cause, " of %s%s; look for a loop that does not end, or raise --timeout", p.limits.Timeout, outside.where())
	case errors.Is(cause, engine.ErrMemory):
		return true, engine.Stopped(cause, " of %d MiB; --max-memory raises it", p.limits.Memory>>20)
	default:
		process.Kill()
		return true, engine.Stopped(cause, ": %s", process.lastWords())
	}
}

// watch returns why the process must end, or nil once the call has returned.
func (p *Pool[W]) watch(ctx context.Context, process *Process, returned <-chan struct{}) error {
	deadline, memory := time.NewTimer(p.limits.Timeout), time.NewTicker(memoryInterval)
	defer deadline.Stop()
	defer memory.Stop()
	for {
		select {
		case <-returned:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-process.ended:
			return engine.ErrCrashed
		case <-deadline.C:
			return engine.ErrTimeout
		case <-memory.C:
			if process.Memory() > p.limits.Memory {
				return engine.ErrMemory
			}
		}
	}
}

func (p *Pool[W]) release(k keyed[W], lost bool) {
	retired := []*Process{k.worker.Process()}
	keep := !lost && !k.worker.Spent()
	p.mu.Lock()
	delete(p.busy, k.worker.Process())
	if lost {
		p.failed++
	}
	if keep && !p.closed {
		retired, p.idle = nil, append(p.idle, k)
		// Workers with other keys may stay, so that alternating programs do not start one each.
		if len(p.idle) > 4*p.limits.Workers {
			retired, p.idle = []*Process{p.idle[0].worker.Process()}, slices.Delete(p.idle, 0, 1)
		}
	}
	p.mu.Unlock()
	for _, process := range retired {
		process.Kill()
	}
}

// Stats describes the pool's processes.
func (p *Pool[W]) Stats() engine.Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	stats := engine.Stats{Busy: len(p.busy), Started: p.started, Failed: p.failed}
	for _, process := range p.processes() {
		stats.PIDs = append(stats.PIDs, process.PID())
	}
	return stats
}

func (p *Pool[W]) processes() []*Process {
	var all []*Process
	for process := range p.busy {
		all = append(all, process)
	}
	for _, k := range p.idle {
		all = append(all, k.worker.Process())
	}
	return all
}

// Close kills every worker, which fails the calls in progress.
func (p *Pool[W]) Close() {
	p.mu.Lock()
	all := p.processes()
	p.closed, p.idle = true, nil
	p.mu.Unlock()
	for _, process := range all {
		process.Kill()
	}
}
