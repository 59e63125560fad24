package crossplane

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
)

// run fetches and runs the program that a field of the input gives. Prepare adds
// inputs and settings to the request. Ctx must come from [Function.RunFunction].
func (f *Function) run(ctx context.Context, p engines.Program, field string, prepare func(*engine.Request)) (*engine.Output, error) {
	c := callOf(ctx)
	step := stepOf(ctx)
	step.Field = field
	req, err := f.opts.Engines.Resolve(ctx, p)
	if err != nil {
		return nil, err
	}
	resolved := locationOf(req)
	prepare(&req)
	e := f.opts.Engines.For(p.Language)
	if f.cache != nil {
		// The digest is taken first, so that an edit during the run spoils the entry.
		if facts, err := e.Inspect(ctx, req); err == nil && facts.Pure {
			c.proofs = append(c.proofs, &proof{program: p, resolved: resolved, request: withoutData(req), digest: facts.Digest})
		} else {
			c.impure = true
		}
	}
	var printed printout
	if f.opts.Output != nil || f.opts.Logger.Enabled(ctx, slog.LevelDebug) {
		req.Log = &printed
	}
	step.relocate = func(found diag.List) diag.List { return p.Relocate(found, field, step.In) }
	req.Warn = func(w diag.Diagnostic) {
		c.warnings = append(c.warnings, &fnv1.Result{Severity: fnv1.Severity_SEVERITY_WARNING, Message: step.relocate(diag.List{w})[0].Result(nil).Message, Target: fnv1.Target_TARGET_COMPOSITE.Enum()})
	}
	out, err := e.Run(ctx, req)
	if printed.text.Len() > 0 {
		f.print(ctx, c, redact(printed.text.String(), c.secrets(nil)))
	}
	if _, ran := errors.AsType[*engine.ProgramError](err); ran || err == nil || req.Text != "" {
		step.Field, step.output = "", out
	}
	return out, p.RelocateError(err, field, step.In)
}

// A printout keeps what a program prints until its secrets can be taken out. It drops
// whole writes once it has far more than is shown, as half a secret would not be found.
type printout struct{ text strings.Builder }

func (p *printout) Write(text []byte) (int, error) {
	if p.text.Len() < 64*maxMessage {
		p.text.Write(text)
	}
	return len(text), nil
}

func (f *Function) print(ctx context.Context, c *call, text string) {
	if f.opts.Output == nil {
		f.opts.Logger.DebugContext(ctx, "The program printed", "composite", c.composite(), "text", text)
		return
	}
	f.outputMu.Lock()
	defer f.outputMu.Unlock()
	_, _ = io.WriteString(f.opts.Output, text) // A lost trace is no reason to fail the step.
}

// A proof records which pure program gave a cached reply.
type proof struct {
	program  engines.Program
	resolved location
	request  engine.Request
	digest   string
}

// A location is where a source led.
type location struct{ file, uri string }

func locationOf(req engine.Request) location { return location{req.File, req.URI} }

// withoutData returns a request that can be inspected, and keeps no call's data alive.
func withoutData(req engine.Request) engine.Request {
	offered := make(map[string]func() ([]byte, error), len(req.Resources))
	for uri := range req.Resources {
		offered[uri] = func() ([]byte, error) { return nil, nil }
	}
	req.Inputs, req.Resources, req.Log = nil, offered, nil
	return req
}

// stillHolds reports whether no tag has moved and no file was edited since p was made.
func (f *Function) stillHolds(ctx context.Context, p *proof) bool {
	req, err := f.opts.Engines.Resolve(ctx, p.program)
	if err != nil || locationOf(req) != p.resolved {
		return false
	}
	facts, err := f.opts.Engines.For(p.program.Language).Inspect(ctx, p.request)
	return err == nil && facts.Pure && facts.Digest == p.digest
}
