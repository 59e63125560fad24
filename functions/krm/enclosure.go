package krm

import (
	"os"
	"path/filepath"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// enclosure returns the file in which the list's config is written, as far as that is known.
func (l *List) enclosure() engines.Enclosure {
	if l.ConfigFile.File != "" {
		return l.ConfigFile
	}
	file := FileOf(l.Config)
	for _, item := range l.Items {
		// kpt says where the config is only on its copy among the items.
		if file == nil && yamllayout.Named(item.YNode()) == yamllayout.Named(l.Config.YNode()) {
			file = FileOf(item)
		}
	}
	if file == nil {
		return engines.Enclosure{}
	}
	// The path starts at the package, which need not be the working directory. The
	// text only serves to find lines, and none of it is shown.
	in := engines.Enclosure{File: file.Path}
	if info, err := os.Stat(file.Path); err == nil && filepath.IsLocal(file.Path) && info.Mode().IsRegular() && info.Size() <= document.MaxBytes {
		in.Text, _ = os.ReadFile(file.Path) // Without it, errors name the field.
	}
	return in
}
