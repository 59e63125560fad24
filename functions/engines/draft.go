package engines

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

// ErrCompiled ends a run on the engines of [Engines.Compiling] that has found no fault.
var ErrCompiled = errors.New("the program was compiled and not run")

// Over returns the same engines for an editor. Their runs see unsaved text, tell source
// of their files as in [engine.Request], and name those by absolute paths in their errors.
func (e *Engines) Over(overlay document.Overlay, source func(path string)) *Engines {
	return e.running(func(ctx context.Context, inner engine.Engine, req engine.Request) (*engine.Output, error) {
		dir, _ := filepath.Abs(req.Dir) // Without a current folder, the run fails.
		absolute := func(file string) string {
			if file == "" || filepath.IsAbs(file) || strings.Contains(file, "://") || req.Text != "" && strings.TrimSuffix(file, filepath.Ext(file)) == engine.InlineName {
				return file
			}
			return filepath.Join(dir, file)
		}
		// A program that cannot be loaded has no list of files.
		if req.Overlay, req.Source = overlay, source; req.File != "" {
			source(absolute(req.File))
		}
		out, err := inner.Run(ctx, req)
		if failed, ok := errors.AsType[*engine.ProgramError](err); ok {
			failed.Diagnostics = failed.Diagnostics.Moved(func(at *diag.Position) {
				if at.File = absolute(at.File); filepath.IsAbs(at.File) {
					source(at.File)
				}
			})
		}
		return out, err
	})
}

// Compiling returns the same engines, on which a run only compiles. With them a function
// checks its config and its program, though the program's inputs are not known. Call it before [Engines.Over].
func (e *Engines) Compiling() *Engines {
	return e.running(func(ctx context.Context, inner engine.Engine, req engine.Request) (*engine.Output, error) {
		if err := inner.Compile(ctx, req); err != nil {
			return nil, err
		}
		return nil, ErrCompiled
	})
}

// A runner takes the place of an engine's Run.
type runner func(ctx context.Context, inner engine.Engine, req engine.Request) (*engine.Output, error)

func (e *Engines) running(run runner) *Engines {
	other := *e
	other.kcl, other.pkl = wrapped{e.kcl, run}, wrapped{e.pkl, run}
	return &other
}

type wrapped struct {
	engine.Engine
	run runner
}

func (w wrapped) Run(ctx context.Context, req engine.Request) (*engine.Output, error) {
	return w.run(ctx, w.Engine, req)
}
