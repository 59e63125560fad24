package pkl

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/pkl/internal/driver"
	"github.com/weft/weft/pkl/internal/link"
	"github.com/weft/weft/pkl/internal/server"
)

// The first promptTraces traces are shown at once, and the others in batches of traceBatch bytes.
const promptTraces, traceBatch = 100, 256 << 10

//go:embed render.pkl wire.pkl read.pkl project.pkl settings.pkl locate.pkl test.pkl
var ownModules embed.FS

// evaluate gives the program to a function of one of the engine's own modules, and returns the result.
func (e *Engine) evaluate(ctx context.Context, program *link.Program, req engine.Request, module, function string) (string, trial, error) {
	run, err := program.Start(req)
	if err != nil {
		return "", trial{}, err
	}
	return e.try(ctx, run, callOf(run, module, function+"("+run.Entry()+")"), req.LogWriter())
}

// callOf returns a call of an expression in one of the engine's own modules.
func callOf(run *link.Run, module, expr string) server.Call {
	// The program is no place for the expression: Pkl 0.32 would declare its local names again, without their backticks.
	call := server.Call{URI: link.EnginePrefix + module, Expr: expr}
	settings := run.Settings()
	call.Options = driver.Options{Modules: "file", Resources: link.ReadScheme, Library: run.Library, ModuleReaders: settings.ModuleReaders, ResourceReaders: settings.ResourceReaders}
	call.Key, call.Options.Properties = run.Evaluator()
	call.Module = func(uri string) (string, error) {
		if name, ok := strings.CutPrefix(uri, link.EnginePrefix); ok {
			data, err := ownModules.ReadFile(name)
			return string(data), err
		}
		return run.Module(uri)
	}
	return call
}

// try makes a call, and explains its failure.
func (e *Engine) try(ctx context.Context, run *link.Run, call server.Call, log io.Writer) (string, trial, error) {
	// Any read may add secrets, and to work them out again for every trace would take quadratic time.
	var (
		logged strings.Builder
		traces int
	)
	flush := func() {
		if logged.Len() > 0 {
			_, _ = io.WriteString(log, run.Secrets().Hide(logged.String())) // A full log must not fail the program.
			logged.Reset()
		}
	}
	call.Log = func(warning bool, message, uri string) {
		level := "TRACE"
		if warning {
			level = "WARN"
		}
		fmt.Fprintf(&logged, "pkl: %s: %s\n", level, run.Logged(message, uri))
		if traces++; traces <= promptTraces || logged.Len() > traceBatch {
			flush()
		}
	}
	began := time.Now()
	text, err := e.send(ctx, run, call)
	flush()
	done := trial{e, run, call, time.Since(began)}
	failure, ok := errors.AsType[server.Failure](err)
	switch {
	case !ok:
		return text, done, err
	case ctx.Err() != nil:
		return "", done, ctx.Err()
	}
	return "", done, engine.Conceal(done.explain(ctx, string(failure)), run.Secrets().Set)
}

// send has a worker make a call, or a second one if the first is lost before the program begins.
func (e *Engine) send(ctx context.Context, run *link.Run, call server.Call) (text string, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	module := call.Module
	call.Module = func(uri string) (string, error) {
		text, err := module(uri)
		return text, confine.Note(ctx, err)
	}
	for range 2 {
		var began bool
		err = e.pool.Do(ctx, "", e.start, func(ctx context.Context, s *server.Server) error {
			if limit := time.Duration(run.Settings().TimeoutSeconds) * time.Second; limit > 0 {
				defer time.AfterFunc(limit, func() { stop(engine.Stopped(engine.ErrTimeout, " of %s that its %s sets", limit, link.ProjectFile)) }).Stop()
			}
			call.Resource = func(uri string) []byte { return run.Resource(ctx, uri) }
			var err error
			text, err = s.Evaluate(call)
			began = !errors.Is(err, server.ErrNotStarted)
			return err
		})
		if began || !errors.Is(err, engine.ErrCrashed) {
			break
		}
		call.Options.Elsewhere = true
	}
	if errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), engine.ErrTimeout) {
		err = context.Cause(ctx)
	}
	return text, err
}

func (e *Engine) start() (*server.Server, error) {
	command, err := Find()
	if err == nil {
		command, err = filepath.Abs(command)
	}
	if err != nil {
		return nil, err
	}
	return server.Start(command, e.memory)
}
