package pkl

import (
	"context"
	"io"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
)

// Compile implements [engine.Engine]. It loads the module, what that amends or extends, and the user's own
// modules that it imports, but evaluates no property. An import that leads nowhere is a fault even if it is not used.
func (e *Engine) Compile(ctx context.Context, req engine.Request) error {
	program, err := e.linker.Link(ctx, req)
	if err != nil {
		return err
	}
	run, err := program.Start(req)
	if err != nil {
		return err
	}
	own, broken := run.Imports()
	load := "List(" + strings.Join(append([]string{run.Entry()}, own...), ", ") + ").length.toString()"
	if _, _, err := e.try(ctx, run, callOf(run, "render.pkl", load), io.Discard); err != nil || len(broken) == 0 {
		return err
	}
	var found diag.List
	for _, r := range broken {
		r.Conceal()
		found = append(found, r.Diagnostic())
	}
	return engine.Conceal(engine.Failed(found...), run.Secrets().Set)
}
