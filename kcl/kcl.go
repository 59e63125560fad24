// Package kcl runs KCL programs on the stock runtime, a native library that is
// carried in the binary. Only workers load it: copies of this binary, which package
// child takes over before main.
//
// What can be worked out from a program's files is kept as a plan until one of them
// changes (plan.go), so a warm call is a few stats and one message to a worker. The
// runtime gets the program as package link has cut it down (run.go). A confined
// program is first copied to a folder of its own, with the file module replaced by
// calls to the host (confine.go). Package report rewrites the runtime's errors, for
// which a failed program may be run again (explain.go). To tell which line set a
// value, a marked copy of the program is run (locate.go), and its marks read (origin.go).
//
// The runtime leaves out of its result every key that begins with an underscore,
// though such a key may be data, like _helpers in a ConfigMap. So the engine asks for
// all of them and removes only what is private: top-level variables (result.go), and
// the keys that the program wrote without quotes (private.go).
package kcl

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"

	"k8s.io/utils/lru"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/worker"
	"github.com/weft/weft/kcl/internal/kclmod"
)

// An Engine runs KCL programs. It must be closed.
type Engine struct {
	config   engine.Config
	unlinked bool
	// Twins have workers of their own, as a program may wait for its twin.
	// Either may wait for a parser.
	pool, twins, parsers *worker.Pool[*runtime]

	sweeping sync.WaitGroup

	mu      sync.Mutex
	scratch string
	disown  func()
	plans   *lru.Cache // It has a *plan for a planKey.
	closed  bool
}

var _ engine.Engine = (*Engine)(nil)

// An Option adjusts an engine.
type Option func(*Engine)

// WithoutLinking hands programs and inputs to the runtime whole, as WEFT_KCL_LINK=off does.
func WithoutLinking() Option { return func(e *Engine) { e.unlinked = true } }

// New returns an engine that has no worker yet.
func New(config engine.Config, options ...Option) *Engine {
	e := &Engine{
		config:   config,
		unlinked: os.Getenv("WEFT_KCL_LINK") == "off",
		pool:     worker.NewPool[*runtime](config.Limits),
		twins:    worker.NewPool[*runtime](config.Limits),
		parsers:  worker.NewPool[*runtime](config.Limits),
		disown:   func() {},
		plans:    lru.NewWithEvictionFunc(maxPlans, func(_ lru.Key, p any) { p.(*plan).release() }), //nolint:errcheck // It holds only plans.
	}
	for _, option := range options {
		option(e)
	}
	return e
}

// Run implements [engine.Engine]. The documents are those given to
// manifests.yaml_stream if the program calls it. Otherwise they are the public
// variables, if any, then the value of each bare top-level expression, with a
// list giving a document for each element.
func (e *Engine) Run(ctx context.Context, req engine.Request) (*engine.Output, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	scratch, err := e.scratchDir()
	if err != nil {
		return nil, err
	}
	// The first worker loads the runtime while the program is read and linked.
	e.pool.Warm(scratch, e.starter(scratch))
	p, err := e.plan(ctx, req)
	if err != nil {
		return nil, err
	}
	defer p.release()
	r := &run{plan: p, req: req}
	docs, err := r.documents(ctx)
	r.reportSources()
	if err != nil || r.log != "" && req.Log != nil {
		secrets := r.secrets(ctx)
		r.log, err = secrets.Hide(r.log), engine.Conceal(err, secrets)
	}
	if _, logErr := io.WriteString(req.LogWriter(), r.log); err == nil && logErr != nil {
		err = fmt.Errorf("cannot write what the program printed: %w", logErr)
	}
	if err != nil {
		return nil, err
	}
	req.Report(req.UnreadArguments(p.readsOption), r.unreadKeys(), p.absentModels())
	locate := func(ctx context.Context, spots []engine.Spot) []engine.Origin { return r.locate(ctx, docs, spots) }
	return &engine.Output{Documents: docs, Calls: r.answers.calls, Locate: locate}, nil
}

// Inspect implements [engine.Engine]. It starts no worker.
func (e *Engine) Inspect(ctx context.Context, req engine.Request) (engine.Facts, error) {
	p, err := e.plan(ctx, req)
	if err != nil {
		return engine.Facts{}, err
	}
	defer p.release()
	(&run{plan: p, req: req, form: p.forms[p.first.Load()]()}).reportSources()
	return engine.Facts{Digest: p.digest(), Pure: p.forms[p.first.Load()]().Pure}, nil
}

// Bundled implements [engine.Engine]. It starts no worker. A package is a folder with a kcl.mod.
func (e *Engine) Bundled(ctx context.Context, req engine.Request, name string) ([]engine.File, error) {
	p, err := e.plan(ctx, req)
	if err != nil {
		return nil, err
	}
	defer p.release()
	var modules []string
	for _, file := range p.Files {
		modules = append(modules, file.Path)
	}
	files, err := engine.Bundled(kclmod.FileName, name, modules)
	for _, file := range files {
		if _, err := p.Jail.Check(file.Place); err != nil {
			return nil, err
		}
	}
	return files, err
}

// Stats implements [engine.Engine].
func (e *Engine) Stats() engine.Stats {
	var a engine.Stats
	for _, b := range []engine.Stats{e.pool.Stats(), e.twins.Stats(), e.parsers.Stats()} {
		a = engine.Stats{PIDs: append(a.PIDs, b.PIDs...), Busy: a.Busy + b.Busy, Started: a.Started + b.Started, Failed: a.Failed + b.Failed}
	}
	return a
}

// Close implements [engine.Engine].
func (e *Engine) Close() error {
	e.pool.Close()
	e.twins.Close()
	e.parsers.Close()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	e.plans.Clear()
	e.sweeping.Wait()
	defer e.disown()
	if err := removeScratch(e.scratch); err != nil {
		return fmt.Errorf("cannot remove the KCL engine's scratch folder: %w", err)
	}
	return nil
}
