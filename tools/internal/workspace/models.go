package workspace

import (
	"context"
	"errors"
	"io"
	"maps"
	"sync"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/knit"
	"github.com/weft/weft/tools/internal/render/project"
)

type prepared struct {
	sync.Once
	warnings diag.List
	err      error
}

// Prepare is [project.Project.Prepare] with the options' schemas, once. Call it before a program runs or schemas are opened.
func (w *Workspace) Prepare(ctx context.Context) (diag.List, error) {
	p := &w.prepared
	p.Do(func() {
		programs := func(document.Overlay) source.Runners { return w.runners(io.Discard) } // It plans no library.
		p.warnings, p.err = w.Project.Prepare(ctx, project.Options{Schemas: w.opts.paths(w.opts.Schemas), Programs: programs, Sibling: w.opts.sibling})
	})
	return p.warnings, p.err
}

func (s *shared) libraries(language string) map[string]func(context.Context) (string, error) {
	all := s.models(language)
	maps.Copy(all, knit.Libraries(language))
	return all
}

// models are a library in a Crossplane project, whose programs then need not declare them.
func (s *shared) models(language string) map[string]func(context.Context) (string, error) {
	all, lang := map[string]func(context.Context) (string, error){}, engines.LanguageNamed(language)
	if c := s.Project.Crossplane; c != nil {
		all[engine.Models] = func(context.Context) (string, error) {
			if !disk.Exists(c.Models(lang), lang.Manifest) {
				return "", errors.New("the project has no models yet; run weft generate")
			}
			return c.Models(lang), nil
		}
	}
	return all
}
