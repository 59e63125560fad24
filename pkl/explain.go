package pkl

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/pkl/internal/link"
	"github.com/weft/weft/pkl/internal/report"
	"github.com/weft/weft/pkl/internal/server"
)

// maxLiterals is how many literals are tried as the source of a refused value.
const maxLiterals = 8

// explain returns the error for a call that pkl has refused.
func (t trial) explain(ctx context.Context, failure string) error {
	for line := range strings.Lines(failure) {
		if strings.HasPrefix(line, "java.lang.OutOfMemoryError") || strings.HasPrefix(line, "Garbage-collected heap size exceeded") {
			return engine.Stopped(engine.ErrMemory, " of %d MiB; --max-memory raises it", t.engine.memory>>20)
		}
	}
	parsed := t.run.Report(failure)
	if parsed == nil || os.Getenv("WEFT_DEBUG") == "1" {
		return engine.Failed(diag.Diagnostic{Message: strings.TrimSpace(t.run.Restore(failure))})
	}
	ctx, cancel := t.bound(ctx)
	defer cancel()
	converter, converting := parsed.Converter()
	switch spot, refused := t.run.RefusedArgument(parsed); {
	case refused:
		parsed.SetAt = t.locate(ctx, nil, []engine.Spot{spot})[0].Pos
	// An error of the engine's own modules is about no value.
	case !parsed.Placed() && slices.ContainsFunc(parsed.Frames, func(f report.Frame) bool { return f.Place.File != "" }):
		t.findValue(ctx, parsed, "", link.Locator+".explain("+t.run.Entry()+").toString()")
	case converting:
		// An argument cannot be reached from the program's value, so its converter has to show it.
		t.findValue(ctx, parsed, converter, t.call.Expr)
	default:
		parsed.SetAt = t.findLiteral(ctx, parsed)
	}
	parsed.Conceal()
	return engine.Failed(parsed.Diagnostic())
}

// findValue adds to a report the path and the place of the value at fault, which its stack does not give.
func (t trial) findValue(ctx context.Context, r *report.Report, converter, expr string) {
	message, _, _ := strings.Cut(r.Message, "\n")
	heard := &trail{run: t.run.Replay(link.Replay{Marked: true, Converter: converter})}
	_ = t.repeat(ctx, heard.run, heard.hear, &question{Roots: []*node{{}}, Message: message, Member: r.Frames[0].Member}, expr) // It may fail as it did before.
	if r.Subject = heard.subject; len(heard.walks) > 0 {
		r.Value, _ = heard.nearest(slices.Sorted(maps.Keys(heard.walks[0].nodes)))
	}
}

// findLiteral returns where a refused value is written, if that is on another line than the member that
// has it. An equal literal may have nothing to do with it, so the refused value must change along with it.
func (t trial) findLiteral(ctx context.Context, r *report.Report) diag.Position {
	value, at := r.Refused()
	if value == "" {
		return diag.Position{}
	}
	literals := t.run.Literals(value)
	if slices.ContainsFunc(literals, func(s link.Site) bool { return t.run.Place(s, s.Start).SameLine(at) }) {
		return diag.Position{}
	}
	for _, literal := range literals[:min(len(literals), maxLiterals)] {
		again := t.run.Replay(link.Replay{Doubled: literal})
		failure, _ := errors.AsType[server.Failure](t.repeat(ctx, again, func(bool, string, string) {}, nil, t.call.Expr))
		if changed := again.Report(string(failure)); changed != nil {
			if got, where := changed.Refused(); where == at && got != value && strings.TrimPrefix(got, "-") == literal.Written(2) {
				return t.run.Place(literal, literal.Start).Position
			}
		}
	}
	return diag.Position{}
}
