package pkl

import (
	"context"
	"encoding/base64"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/pkl/internal/link"
	"github.com/weft/weft/pkl/internal/report"
	"github.com/weft/weft/pkl/internal/scan"
	"github.com/weft/weft/pkl/internal/server"
)

// locateTimeout bounds the search for a value, without which an error is still reported.
const locateTimeout = 5 * time.Second

// conversion matches a call of toManifest on a plain name.
var conversion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\s(])(\w+)(\.toManifest\(\))`) })

// explain returns the error for a call that pkl has refused.
func (e *Engine) explain(ctx context.Context, run *link.Run, call server.Call, failure string) error {
	for line := range strings.Lines(failure) {
		if strings.HasPrefix(line, "java.lang.OutOfMemoryError") || strings.HasPrefix(line, "Garbage-collected heap size exceeded") {
			return engine.Stopped(engine.ErrMemory, " of %d MiB; --max-memory raises it", e.memory>>20)
		}
	}
	parsed := run.Report(failure)
	if parsed == nil || os.Getenv("WEFT_DEBUG") == "1" {
		return engine.Failed(diag.Diagnostic{Message: strings.TrimSpace(run.Restore(failure))})
	}
	// An error of the engine's own modules is about no value.
	if !parsed.Placed() && slices.ContainsFunc(parsed.Frames, func(f report.Frame) bool { return f.Place.Name != "" }) {
		e.locate(ctx, run, call, parsed)
	} else if uri, ok := parsed.Converter(); ok {
		e.nameArgument(ctx, run, call, parsed, uri)
	}
	parsed.Conceal()
	return engine.Failed(parsed.Diagnostic())
}

// locate runs the program again under locate.pkl, and adds what that finds to the report.
func (e *Engine) locate(ctx context.Context, run *link.Run, call server.Call, r *report.Report) {
	call.Expr = locateCall("textOf", run.Entry(), r)
	failure, ok := errors.AsType[server.Failure](e.findSubject(ctx, run, call, r))
	if !ok || r.Subject == "" {
		return
	}
	if pointer := run.Report(string(failure)); pointer != nil {
		if i := slices.IndexFunc(pointer.Frames, func(f report.Frame) bool { return f.Place.Own }); i >= 0 {
			r.Frames = append(r.Frames, pointer.Frames[i])
		}
	}
}

// nameArgument finds which of the objects that a library was given is at fault. An argument cannot be
// reached from the program's value, so the program runs again with the library showing each to locate.pkl.
func (e *Engine) nameArgument(ctx context.Context, run *link.Run, call server.Call, r *report.Report, library string) {
	serve := call.Module
	call.Module = func(uri string) (string, error) {
		text, err := serve(uri)
		if uri == library {
			text = conversion().ReplaceAllStringFunc(text, func(found string) string {
				parts := conversion().FindStringSubmatch(found)
				return parts[1] + locateCall("watched", parts[2], r) + parts[3]
			})
		}
		return text, err
	}
	_ = e.findSubject(ctx, run, call, r) // It fails as it did before.
}

// locateCall returns a call of a function of locate.pkl, which looks in a value for the report's error.
func locateCall(function, value string, r *report.Report) string {
	message, _, _ := strings.Cut(r.Message, "\n")
	return `import("` + link.EnginePrefix + `locate.pkl").` + function + "(" + value + ", " + scan.Quote(message) + ", " + scan.Quote(r.Frames[0].Member) + ")"
}

// findSubject makes a call in an evaluator of its own, and takes the report's subject from what locate.pkl traces.
func (e *Engine) findSubject(ctx context.Context, run *link.Run, call server.Call, r *report.Report) error {
	ctx, cancel := context.WithTimeout(ctx, locateTimeout)
	defer cancel()
	call.Key = ""
	call.Log = func(_ bool, text, uri string) {
		if _, found, ok := strings.Cut(text, `= "weft:found `); ok && strings.HasPrefix(uri, link.EnginePrefix) {
			subject, _ := base64.StdEncoding.DecodeString(strings.TrimSuffix(found, `"`)) // Locate.pkl has encoded it.
			r.Subject = string(subject)
		}
	}
	_, err := e.send(ctx, run, call)
	return err
}
