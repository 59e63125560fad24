package workspace

import (
	"context"
	"path/filepath"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/tools/internal/render/rendered"
)

// Save writes a rendering, and the pins of what it has fetched. If its target has no
// folder, only the program's own files are written, and the manifests are returned as a YAML stream.
func (w *Workspace) Save(ctx context.Context, r *Rendering) (stream []byte, written output.Summary, err error) {
	if r.shared {
		stream, err = document.FormatYAML(r.Manifests...)
		for i := 0; err == nil && i < len(r.Files); i++ {
			err = output.Replace(filepath.Join(r.dir, filepath.FromSlash(r.Files[i].Path)), r.Files[i].Data)
		}
	} else if files, failure := r.folder(); failure != nil {
		err = failure
	} else {
		written, err = output.Write(r.dir, files)
	}
	if err != nil {
		return nil, written, err
	}
	return stream, written, w.Project.SavePins(ctx)
}

// Diff returns a unified diff from the target's folder to the rendering, without secrets. It is empty if the folder is up to date.
func (r *Rendering) Diff() ([]byte, error) {
	files, err := r.folder()
	if err != nil {
		return nil, err
	}
	return rendered.Diff(r.dir, files)
}

// folder returns all the files of the target's folder.
func (r *Rendering) folder() ([]output.File, error) {
	files, err := rendered.Files(rendered.NotIn(r.Files, r.Manifests))
	return append(files, r.Files...), err
}
