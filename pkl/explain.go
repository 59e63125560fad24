package pkl

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/pkl/internal/link"
	"github.com/weft/weft/pkl/internal/report"
	"github.com/weft/weft/pkl/internal/scan"
	"github.com/weft/weft/pkl/internal/server"
)

// locateTimeout bounds the search for a value, without which an error is still reported.
const locateTimeout = 5 * time.Second

// explain returns the error for a call that pkl has refused.
func (e *Engine) explain(ctx context.Context, run *link.Run, call server.Call, failure string, color bool) error {
	for line := range strings.Lines(failure) {
		if strings.HasPrefix(line, "java.lang.OutOfMemoryError") || strings.HasPrefix(line, "Garbage-collected heap size exceeded") {
			return &engine.ProgramError{Cause: engine.ErrMemory, Report: fmt.Sprintf("%v of %d MiB; --max-memory raises it", engine.ErrMemory, e.memory>>20)}
		}
	}
	parsed := run.Report(failure)
	if parsed == nil || os.Getenv("WEFT_DEBUG") == "1" {
		return &engine.ProgramError{Report: strings.TrimSpace(run.Restore(failure))}
	}
	// An error of the engine's own modules is about no value.
	if !parsed.Placed() && slices.ContainsFunc(parsed.Frames, func(f report.Frame) bool { return f.Place.Name != "" }) {
		e.locate(ctx, run, call, parsed)
	}
	return &engine.ProgramError{Report: parsed.Format(color)}
}

// locate runs the program again under locate.pkl, and adds what that finds to the report.
func (e *Engine) locate(ctx context.Context, run *link.Run, call server.Call, r *report.Report) {
	ctx, cancel := context.WithTimeout(ctx, locateTimeout)
	defer cancel()
	message, _, _ := strings.Cut(r.Message, "\n")
	call.Key, call.Expr = "", `import("`+link.EnginePrefix+`locate.pkl").textOf(module, `+scan.Quote(message)+`)`
	call.Log = func(_ bool, text, uri string) {
		if _, found, ok := strings.Cut(text, `= "weft:found `); ok && strings.HasPrefix(uri, link.EnginePrefix) {
			subject, _ := base64.StdEncoding.DecodeString(strings.TrimSuffix(found, `"`)) // Locate.pkl has encoded it.
			r.Subject = string(subject)
		}
	}
	_, err := e.send(ctx, run, call)
	failure, ok := errors.AsType[server.Failure](err)
	if !ok || r.Subject == "" {
		return
	}
	if pointer := run.Report(string(failure)); pointer != nil {
		if i := slices.IndexFunc(pointer.Frames, func(f report.Frame) bool { return f.Place.Own }); i >= 0 {
			r.Frames = append(r.Frames, pointer.Frames[i])
		}
	}
}
