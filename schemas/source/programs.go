package source

import (
	"context"
	"os"
	"path/filepath"

	"github.com/weft/weft/internal/diag"
)

// A Runner runs the program in a file, and returns its documents as YAML or JSON.
type Runner func(ctx context.Context, file string) ([]byte, error)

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
	if info, err := os.Stat(name); run == nil || err != nil || !info.Mode().IsRegular() {
		r.path(ctx, name)
		return
	}
	if !r.visit(realPath(name)) {
		return
	}
	data, err := run(ctx, name)
	if err != nil {
		r.problems.Addf(diag.Position{File: name}, "", "cannot run: %v", err)
		return
	}
	// The lines in a position are those of the output, and the name must say so.
	r.inputs = append(r.inputs, Bytes(name+" (output)", data))
}
