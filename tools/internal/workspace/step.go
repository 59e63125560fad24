package workspace

import (
	"errors"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/lazy"
)

var stepLibrary = lazy.Regexp(`(?m)^import crossplane\s*$|^amends "[^"]*/CompositionResponse\.pkl"`)

// IsStep reports whether a program uses the library for the steps of Compositions.
func IsStep(text []byte) bool { return stepLibrary().Match(text) }

// explainStep tells the error of a step that has run without a request, which may be nil, why it has failed.
func (w *Workspace) explainStep(t Target, err error) {
	failed, ok := errors.AsType[*engine.ProgramError](err)
	if !ok || len(t.Arguments) > 0 || len(failed.Diagnostics) == 0 || failed.Diagnostics[0].Code != diag.ProgramFailed {
		return
	}
	if text, _ := w.opts.Overlay.ReadFile(w.opts.path(t.Program)); IsStep(text) { // A folder has no text.
		first := &failed.Diagnostics[0]
		first.Related = append(first.Related, diag.Related{Message: "this is a step of a Composition, so it needs an XR: run weft xr render XR COMPOSITION"})
	}
}
