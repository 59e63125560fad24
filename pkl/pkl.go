// Package pkl runs Pkl programs on supervised "pkl server" processes.
//
// The host links a program (internal/link): it follows the imports, fetches the
// packages, and answers every read, so pkl opens no connection and no file of a user's.
// A worker (internal/server) keeps an evaluator for each program, in which the
// modules that read nothing stay loaded, while the others are new in each run.
// It speaks to pkl through pkl-go (internal/driver).
package pkl

import (
	"cmp"
	"context"
	"fmt"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/worker"
	"github.com/weft/weft/pkl/internal/link"
	"github.com/weft/weft/pkl/internal/server"
)

// An Engine runs Pkl programs. Make one with [New].
type Engine struct {
	memory int64
	linker *link.Linker
	pool   *worker.Pool[*server.Server]
}

var _ engine.Engine = (*Engine)(nil)

// New returns an engine, which starts no process until it needs one.
func New(config engine.Config) *Engine {
	e := &Engine{memory: cmp.Or(config.Limits.Memory, engine.DefaultMemory), pool: worker.NewPool[*server.Server](config.Limits)}
	e.linker = link.New(config, e.describe)
	return e
}

// describe is a [link.Describe]. Its answer is kept, so only a refusal that fails it is noted.
func (e *Engine) describe(ctx context.Context, program *link.Program, req engine.Request, function string) (string, error) {
	inner, refused := confine.Aside(ctx)
	text, _, err := e.evaluate(inner, program, req, "project.pkl", function)
	if r := refused(); r != nil && err != nil {
		_ = confine.Note(ctx, r)
	}
	return text, err
}

// Run implements [engine.Engine]. The nearest PklProject above the program
// supplies its dependencies and settings.
//
// If the program sets its own output, the documents are that text, which must
// be YAML or JSON. Otherwise there is one document, which holds the module's
// properties, or none if the program has only output.files. In it an object with a
// toManifest method is replaced by that method's result, and another typed object
// loses its null properties, which is how Pkl spells "unset". Every other null is kept.
func (e *Engine) Run(ctx context.Context, req engine.Request) (*engine.Output, error) {
	if ctx.Err() == nil {
		e.pool.Warm("", e.start)
	}
	program, err := e.linker.Link(ctx, req)
	if err != nil {
		return nil, err
	}
	function := "textOf"
	if req.WriteFiles != nil {
		function = "textAndFilesOf"
	}
	text, done, err := e.evaluate(ctx, program, req, "render.pkl", function)
	if err != nil {
		return nil, err
	}
	docs, err := readOutput(text, req.WriteFiles)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(req.File, program.Name()), err)
	}
	req.Report(req.UnreadArguments(program.Reads))
	return &engine.Output{Documents: docs, Calls: done.run.Calls(), Locate: func(ctx context.Context, spots []engine.Spot) []engine.Origin {
		return done.locate(ctx, document.NewArray(docs...), spots)
	}}, nil
}

// Inspect implements [engine.Engine]. A program is pure if each of its reads names,
// in a constant, an input, an external property or a crossplane: resource.
func (e *Engine) Inspect(ctx context.Context, req engine.Request) (engine.Facts, error) {
	program, err := e.linker.Link(ctx, req)
	if err != nil {
		return engine.Facts{}, err
	}
	if req.Source != nil {
		_, err = program.Start(req)
	}
	return program.Facts, err
}

// Bundled implements [engine.Engine], without evaluating the program. A package
// is a project's folder, a library, or one that is imported by a package URI.
func (e *Engine) Bundled(ctx context.Context, req engine.Request, name string) ([]engine.File, error) {
	program, err := e.linker.Link(ctx, req)
	if err != nil {
		return nil, err
	}
	return program.Bundled(name)
}

// Stats implements [engine.Engine].
func (e *Engine) Stats() engine.Stats { return e.pool.Stats() }

// Close implements [engine.Engine].
func (e *Engine) Close() error {
	e.pool.Close()
	return nil
}
