package source

import (
	"context"
	"path/filepath"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/internal/diag"
)

// A Runner runs the program in a file, and calls use with its documents. Until that
// returns, place moves findings about them to the lines of the program.
type Runner func(ctx context.Context, file string, use func(docs []*document.Document, place func(diag.List) diag.List)) error

// Runners holds a [Runner] for each extension of a program's file, such as ".k".
type Runners map[string]Runner

// local resolves a path that is itself a source. Only such a path can be a program:
// naming a file says that it is trusted, which naming its folder or its server does not.
func (r *resolver) local(ctx context.Context, name string) {
	run := r.opts.Programs[filepath.Ext(name)]
	if _, unsaved := r.opts.Overlay.Unsaved(name); unsaved && run == nil {
		if r.visit(realPath(name)) {
			r.inputs = append(r.inputs, Input{name: name, regular: true})
		}
		return
	}
	if run == nil || !disk.IsFile(name) {
		r.path(ctx, name)
		return
	}
	if !r.visit(realPath(name)) {
		return
	}
	r.inputs = append(r.inputs, Input{name: name, load: func(ctx context.Context, include filter) []*outcome {
		o := &outcome{}
		err := run(ctx, name, func(docs []*document.Document, place func(diag.List) diag.List) {
			for _, doc := range docs {
				o.load(doc, loading{ctx: ctx, input: Input{name: name}, include: include})
			}
			o.problems, o.warnings, o.limits = place(o.problems), place(o.warnings), place(o.limits)
		})
		if err != nil {
			o.problems.Addf(diag.Position{File: name}, "", "cannot run: %v", err)
		}
		return []*outcome{o}
	}})
}
