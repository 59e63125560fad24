package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/disk"
)

// A File is a file that a package carries.
type File struct {
	// Place is a path or a URI, for messages.
	Place string
	Data  []byte
}

// Bundled returns the file called name from each package that has one and holds one of some modules,
// sorted by place. The modules' paths are absolute, and a package's root is a folder with a manifest.
func Bundled(manifest, name string, modules []string) (files []File, err error) {
	visited := map[string]bool{}
	for _, module := range modules {
		// The top folder is its own parent, so it too ends the loop.
		for dir := filepath.Dir(module); !visited[dir]; dir = filepath.Dir(dir) {
			visited[dir] = true
			if !disk.Leads(dir, manifest) {
				continue
			}
			file := File{Place: filepath.Join(dir, name)}
			if file.Data, err = disk.ReadRegular(file.Place); err == nil {
				files = append(files, file)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return nil, fmt.Errorf("cannot read a package's file: %w", err)
			}
			break
		}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Place, b.Place) })
	return files, nil
}
