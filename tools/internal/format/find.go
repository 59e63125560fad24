package format

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/output"
)

// generatedMark finds the heading that generators write, such as that of kcl import.
var generatedMark = lazy.Regexp(`\A(?:.*\n){0,4}(?:#|//|This file).*(?i:generated).*DO NOT EDIT`)

func languageOf(file string) *engines.Language {
	if filepath.Base(file) == engines.Pkl.Manifest {
		return engines.Pkl
	}
	return engines.LanguageOf(file)
}

// find returns the sources at some paths, each once, but for those that Weft wrote.
func find(paths []string) (files []string, err error) {
	for _, path := range paths {
		path = filepath.Clean(path)
		switch info, err := os.Stat(path); {
		case err != nil:
			return nil, fmt.Errorf("cannot read %s: %w", path, disk.Cause(err))
		case info.IsDir():
			if err := output.Walk(path, func(dir string, names []string) {
				if isCopied(path, dir) {
					return
				}
				for _, name := range names {
					if languageOf(name) != nil {
						files = append(files, filepath.Join(dir, name))
					}
				}
			}); err != nil {
				return nil, err
			}
		case languageOf(path) == nil || !info.Mode().IsRegular():
			return nil, fmt.Errorf("cannot format %s: it is not a .k or .pkl file, or a PklProject", path)
		default:
			files = append(files, path)
		}
	}
	slices.Sort(files)
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(file string) bool {
		place := disk.Real(file)
		repeats := seen[place]
		seen[place] = true
		return repeats || output.Wrote(place)
	}), nil
}

// isCopied reports whether a folder below top is in a vendored folder or in another repository.
func isCopied(top, dir string) bool {
	return dir != top && (filepath.Base(dir) == "vendored" || disk.Exists(dir, ".git") || isCopied(top, filepath.Dir(dir)))
}
