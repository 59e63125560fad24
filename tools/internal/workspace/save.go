package workspace

import (
	"context"
	"path/filepath"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/tools/internal/render/rendered"
)

// print returns the manifests of a target without a folder as a YAML stream. It writes the program's own files, and the new pins.
func (w *Workspace) print(ctx context.Context, r *Rendering) ([]byte, error) {
	stream, err := document.FormatYAML(r.Manifests...)
	for i := 0; err == nil && i < len(r.Files); i++ {
		err = output.Replace(filepath.Join(r.dir, filepath.FromSlash(r.Files[i].Path)), r.Files[i].Data)
	}
	if err != nil {
		return nil, err
	}
	return stream, w.Project.SavePins(ctx)
}

// save writes a target's folder, and the new pins.
func (w *Workspace) save(ctx context.Context, r *Rendering, files []output.File) (output.Summary, error) {
	written, err := output.Write(r.dir, files)
	if err != nil {
		return written, err
	}
	return written, w.Project.SavePins(ctx)
}

// folder returns all the files of the target's folder.
func (r *Rendering) folder() ([]output.File, error) {
	files, err := rendered.Files(rendered.NotIn(r.Files, r.Manifests))
	return append(append([]output.File{}, files...), r.Files...), err
}
