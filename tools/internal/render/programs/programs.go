// Package programs lets a KCL or Pkl program stand where a file of definitions
// can, so that an XRD or a CRD may be written in either language.
//
// A program is trusted, as by weft render, and is offered Weft's libraries. Which
// files count as programs is for [source] to decide.
package programs

import (
	"context"
	"io"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/knit"
	"github.com/weft/weft/tools/internal/render/manifest"
)

// Runners returns a runner for each language. What programs print goes to log.
func Runners(log io.Writer) source.Runners {
	return source.Runners{".k": runner(engines.KCL, log), ".pkl": runner(engines.Pkl, log)}
}

// runner starts an engine for each program. Few commands have more than one, and
// this way no process outlives its run.
func runner(lang *engines.Language, log io.Writer) source.Runner {
	return func(ctx context.Context, file string) ([]byte, error) {
		all := engines.New(engines.Options{Config: engine.Config{Libraries: knit.Libraries(lang.Name)}})
		defer func() { _ = all.Close() }() // The result does not depend on it.
		docs, err := all.For(lang).Run(ctx, engine.Request{File: file, Log: log})
		if err != nil {
			return nil, err
		}
		found, err := manifest.Collect(file, docs)
		if err != nil {
			return nil, err
		}
		return engine.FormatYAML(found.Manifests)
	}
}
