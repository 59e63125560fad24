package compose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// Files name the inputs of a render, as the arguments and flags of crossplane render do.
type Files struct {
	// Arguments are an XR and a Composition, or an Operation, and then perhaps a file of functions.
	// All but the last are YAML files or programs, as XRD and Watched are.
	Arguments    []string
	XRD, Watched string

	Observed, Required, Credentials []string
	// OpenAPI is a folder.
	OpenAPI string
	// ContextFiles and ContextValues are as for [ReadContext].
	ContextFiles, ContextValues []string

	// Unchecked judges nothing.
	Unchecked bool
	// Progress, if set, asks for reconciles until the XR is ready, and gets a line about each.
	Progress io.Writer
}

// Render runs a Composition for an XR, or an Operation, and judges what goes in and comes out. There may be warnings even after an error.
func Render(ctx context.Context, opts Options, files Files) (out *Outcome, warnings diag.List, err error) {
	r := New(opts)
	defer r.Close()
	if out, err = r.render(ctx, files); out != nil {
		warnings = r.Place(ctx, out.Warnings)
	}
	switch err.(type) { //nolint:errorlint // A wrapper has words of its own.
	case diag.List, diag.Diagnostic:
		err = r.Place(ctx, diag.Of(err))
	}
	return out, append(r.Warnings(), warnings...), cmp.Or(ctx.Err(), err)
}

func (r *Renderer) render(ctx context.Context, files Files) (*Outcome, error) {
	around, err := files.surroundings()
	if err != nil {
		return nil, err
	}
	first, err := r.Source(ctx, files.Arguments[0])
	switch {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(first.Docs, IsOperation):
		return r.renderOperation(ctx, first, around, files)
	case len(files.Arguments) < 2:
		return nil, diag.Usagef("%s holds no Operation, so it must be an XR, and be followed by a COMPOSITION", first.File)
	case files.Watched != "":
		return nil, diag.Usagef("--watched-resource is for an Operation")
	}
	if err := r.declare(files.Arguments[2:]); err != nil {
		return nil, err
	}
	composition, err := r.Source(ctx, files.Arguments[1])
	if err != nil {
		return nil, err
	}
	xrd, err := r.Source(ctx, files.XRD)
	if err != nil {
		return nil, err
	}
	c, err := r.Composer(ctx, composition, xrd)
	if err != nil {
		return nil, err
	}
	xr, err := first.One("XR")
	if c.Unchecked = files.Unchecked; err != nil {
		return nil, err
	}
	if files.Progress == nil {
		return c.Reconcile(ctx, xr, around)
	}
	play, err := c.UntilReady(ctx, xr, around)
	for _, line := range play.Rounds {
		_, _ = fmt.Fprintln(files.Progress, line) // It is no result.
	}
	return play.Last, err
}

func (r *Renderer) renderOperation(ctx context.Context, source Source, around Surroundings, files Files) (*Outcome, error) {
	if len(files.Arguments) > 2 || files.XRD != "" || len(files.Observed) > 0 || files.Progress != nil {
		return nil, diag.Usagef("an Operation takes only FUNCTIONS after it, and none of --xrd, --observed-resources and --until-ready")
	}
	watched, err := r.Source(ctx, files.Watched)
	var object *document.Document
	if err == nil && files.Watched != "" {
		object, err = watched.One("watched resource")
	}
	if err = cmp.Or(err, r.declare(files.Arguments[1:])); err != nil {
		return nil, err
	}
	return r.Operate(ctx, source, object, around, files.Unchecked)
}

// One returns the only document.
func (s Source) One(what string) (*document.Document, error) {
	if len(s.Docs) != 1 {
		return nil, fmt.Errorf("%s must hold one %s, not %d", s.File, what, len(s.Docs))
	}
	return s.Docs[0], nil
}

func (r *Renderer) declare(files []string) error {
	docs, err := Read(files...)
	return errors.Join(err, r.declared.Declare(docs, r.Annotations))
}

func (f Files) surroundings() (s Surroundings, err error) {
	read := func(paths []string) []*document.Document {
		docs, failure := Read(paths...)
		err = errors.Join(err, failure)
		return docs
	}
	s.Context, err = ReadContext(f.ContextFiles, f.ContextValues)
	s.Observed, s.Required, s.Secrets = read(f.Observed), read(f.Required), read(f.Credentials)
	if err == nil && f.OpenAPI != "" {
		s.OpenAPI, err = ReadOpenAPI(f.OpenAPI)
	}
	return s, err
}
