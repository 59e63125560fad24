package workspace

import (
	"context"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/engine"
)

// Test runs the wanted unit tests of a file or a folder, with Helm and Kustomize.
func (w *Workspace) Test(ctx context.Context, lang *engines.Language, path string, wanted func(name string) bool) ([]engine.TestResult, error) {
	req := engine.Request{File: path, Dir: w.opts.Dir, Overlay: w.opts.Overlay, Fetch: w.opts.Fetch, Functions: w.functions}
	return w.Engines.For(lang).Test(ctx, req, wanted)
}
