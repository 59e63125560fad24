// Package crossplane is the composition function: it runs the KCL program of a
// KCLInput (kcl*.go) or the Pkl program of a Pkl input (pkl*.go).
//
// [Function.RunFunction] picks the language, and holds what both share. Replies
// of pure programs are cached (cache.go). Observed resources are decoded, converted
// and hashed only for a program that reads them (observed.go). A resource
// that comes after others is held back once the program has run (order.go). All text that
// leaves in a log, a result or a condition has the request's secrets taken out (secrets.go).
//
// Package server puts a [Function] on the network.
package crossplane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/worker"
)

// defaultTTL is how long Crossplane may reuse a reply, unless the program says otherwise.
const defaultTTL = time.Minute

const defaultMaxReply = 4 << 20

// Options hold what is the same for all calls.
type Options struct {
	// Engines run the programs. The caller closes them.
	Engines *engines.Engines
	// Cache bounds the cache of replies. The zero value turns it off.
	Cache CacheLimits
	// MaxReply is the size of the largest reply, in bytes. Zero means 4 MiB, which
	// is the most that Crossplane's client takes.
	MaxReply int
	// DefaultSource is the program of a step whose input names none, or that has no input.
	// It is KCL or Pkl, and a path must be absolute or begin with a dot.
	DefaultSource string
	// Dependencies are lines of a kcl.mod's table, for every KCL program.
	Dependencies string
	// Logger is told of failures and, at the debug level, of calls and what programs print.
	Logger *slog.Logger
	// Output, if set, gets what programs print in place of Logger.
	Output io.Writer
}

// A Function runs the steps of compositions. It is safe for concurrent use.
type Function struct {
	fnv1.UnimplementedFunctionRunnerServiceServer

	opts     Options
	cache    *cache
	outputMu sync.Mutex
}

// New returns a function. It starts no process.
func New(opts Options) *Function {
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.DiscardHandler)
	}
	return &Function{opts: opts, cache: newCache(opts.Cache)}
}

// Handles reports whether a step's input is a KCLInput or a Pkl input.
func Handles(input *structpb.Struct) bool {
	kind := stringAt(input, "kind")
	return kind == "KCLInput" || kind == "KCLRun" || strings.HasPrefix(stringAt(input, "apiVersion"), "krm.kcl.dev/") || namesPkl(input)
}

// ProgramOf returns a text that is the same for the calls of one program, whatever their
// parameters. It may hold a login, so it is only for comparing.
func ProgramOf(req *fnv1.RunFunctionRequest) string {
	spec := valueAt(req.GetInput(), "spec").GetStructValue()
	return stringAt(spec, "source") + stringAt(spec, "uri") + stringAt(spec, "inline") + stringAt(spec, "local", "projectDir") + stringAt(spec, "local", "file")
}

func namesPkl(input *structpb.Struct) bool {
	return stringAt(input, "kind") == "Pkl" || strings.HasPrefix(stringAt(input, "apiVersion"), "pkl.fn.crossplane.io/")
}

// RunFunction runs one step, and leaves req as it is. A failure of the step is a
// reply with a fatal result. The error is a gRPC status, and means that ctx ended.
func (f *Function) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	start := time.Now()
	c := newCall(req)
	ctx = worker.WithOwner(context.WithValue(ctx, callKey{}, c), ProgramOf(req))
	rsp, cached, err := f.answer(ctx, c)
	if err != nil {
		if ctx.Err() != nil {
			return nil, status.FromContextError(ctx.Err()).Err()
		}
		secrets, step := c.secrets(nil), stepOf(ctx)
		step.Err = err
		if failed, ok := errors.AsType[*engine.ProgramError](err); ok && failed.Cause == nil {
			step.Failure = step.shown(failed.Diagnostics)
		}
		step.Failure = step.Failure.Hidden(secrets)
		rsp = newResponse(req)
		rsp.Results = []*fnv1.Result{{Severity: fnv1.Severity_SEVERITY_FATAL, Message: redact(err.Error(), secrets), Target: fnv1.Target_TARGET_COMPOSITE.Enum()}}
	}
	if rsp.Meta == nil {
		rsp.Meta = &fnv1.ResponseMeta{Ttl: durationpb.New(defaultTTL)}
	}
	rsp.Meta.Tag = req.GetMeta().GetTag()
	for _, result := range rsp.GetResults() {
		if isFatal(result) {
			f.opts.Logger.WarnContext(ctx, "The step failed", "composite", c.composite(), "error", result.GetMessage())
		}
	}
	if f.opts.Logger.Enabled(ctx, slog.LevelDebug) {
		f.opts.Logger.DebugContext(ctx, "Ran a step", "composite", c.composite(), "tag", rsp.GetMeta().GetTag(),
			"cached", cached, "resources", len(rsp.GetDesired().GetResources()), "duration", time.Since(start))
	}
	return rsp, nil
}

func isFatal(r *fnv1.Result) bool { return r.GetSeverity() == fnv1.Severity_SEVERITY_FATAL }

func (f *Function) answer(ctx context.Context, c *call) (rsp *fnv1.RunFunctionResponse, cached bool, err error) {
	if f.cache == nil {
		rsp, err = f.compute(ctx, c)
		return rsp, false, err
	}
	key := f.cache.keyOf(c.req)
	if rsp := f.cache.get(key, c, func(p *proof) bool { return f.stillHolds(ctx, p) }); rsp != nil {
		return rsp, true, nil
	}
	if rsp, err = f.compute(ctx, c); err == nil && !c.impure && len(c.proofs) > 0 {
		f.cache.put(key, c, rsp)
	}
	return rsp, false, err
}

func (f *Function) compute(ctx context.Context, c *call) (rsp *fnv1.RunFunctionResponse, err error) {
	after := order{}
	// As with function-kcl, an input of any other type is taken for that of the function's own language.
	if in := c.req.GetInput(); namesPkl(in) || !Handles(in) && f.opts.defaultLanguage() == engines.Pkl {
		rsp, err = f.runPkl(ctx, c.req, after)
	} else {
		rsp, err = f.runKCL(ctx, c.req)
	}
	if err == nil && !slices.ContainsFunc(rsp.GetResults(), isFatal) {
		err = holdBack(ctx, c.req, rsp, after)
	}
	if err == nil && c.decodeErr != nil {
		return nil, fmt.Errorf("cannot decode the observed resources: %w", c.decodeErr)
	}
	if err == nil {
		rsp.Results = slices.Concat(c.warnings, rsp.GetResults())
	}
	c.concealIn(rsp)
	// Crossplane would drop the reply, and report only a gRPC status.
	if size, limit := proto.Size(rsp), cmp.Or(f.opts.MaxReply, defaultMaxReply); size > limit {
		return nil, fmt.Errorf("the reply has %d bytes, and the limit is %d MiB: compose fewer or smaller resources, or put less in the context", size, limit>>20)
	}
	return rsp, err
}

// newResponse returns the reply of a step that changes nothing. It shares nothing with req.
func newResponse(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	return &fnv1.RunFunctionResponse{
		Meta:    &fnv1.ResponseMeta{Tag: req.GetMeta().GetTag(), Ttl: durationpb.New(defaultTTL)},
		Desired: proto.CloneOf(req.GetDesired()),
		Context: proto.CloneOf(req.GetContext()),
	}
}
