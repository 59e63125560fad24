package editor

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/tools/internal/render/kustomize"
)

// maxEntries is how many files and folders of a repository are searched for kustomizations.
const maxEntries = 50_000

// An index has the paths that each kustomization of a repository names. A patch or a base is judged as a part of those that use it.
type index map[string][]string

func (e *Editor) index(reach string) index {
	if e.indexes[reach] == nil {
		e.indexes[reach] = indexOf(reach)
		e.overlaid(e.indexes[reach])
	}
	return e.indexes[reach]
}

// overlaid puts the open files in the place of those on disk. It adds what is above them, which the search may not have reached.
func (e *Editor) overlaid(x index) {
	for path := range e.files {
		x.update(path, e.textOf)
		for dir := filepath.Dir(path); dir != filepath.Dir(dir) && !isProgram(path); dir = filepath.Dir(dir) {
			for _, name := range konfig.RecognizedKustomizationFileNames() {
				x.update(filepath.Join(dir, name), e.textOf)
			}
			if disk.Exists(dir, ".git") {
				break
			}
		}
	}
}

func indexOf(reach string) index {
	x, entries := index{}, 0
	_ = filepath.WalkDir(reach, func(path string, entry fs.DirEntry, _ error) error { // What cannot be read builds nothing.
		switch entries++; {
		case entries > maxEntries:
			return fs.SkipAll
		case entry == nil || path == reach:
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		default:
			x.update(path, savedText)
		}
		return nil
	})
	return x
}

func (x index) update(path string, read func(path string) (string, bool)) {
	delete(x, path)
	var text string
	exists := false
	if kustomize.IsFile(path, func() ([]byte, error) {
		text, exists = read(path)
		return []byte(text), nil
	}) && exists {
		x[path] = kustomize.Named(path, []byte(text))
	}
}

func (x index) equals(other index) bool { return maps.EqualFunc(x, other, slices.Equal) }

// tops returns the kustomizations that a file is or is a part of, and that no other uses. Of a cycle, it returns all.
func (x index) tops(path string) (tops []string) {
	var all []string
	for queue := []string{path}; len(queue) > 0; queue = queue[1:] {
		used := queue[0]
		_, isTop := x[used]
		if slices.Contains(all, used) {
			continue
		} else if isTop {
			all, used = append(all, used), filepath.Dir(used)
		}
		for file, named := range x {
			if slices.Contains(named, used) {
				queue, isTop = append(queue, file), false
			}
		}
		if isTop {
			tops = append(tops, queue[0])
		}
	}
	if len(tops) == 0 {
		return all
	}
	return tops
}
