package editor

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/tools/internal/render/kustomize"
)

// maxEntries is how many files and folders of a repository are searched for kustomizations.
const maxEntries = 50_000

// An index has what each kustomization of a repository names. A patch or a base is judged as a part of those that use it.
type index map[string]kustomize.Names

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
		x[path] = kustomize.NamesOf(path, []byte(text))
	}
}

// users returns the kustomizations that name a file, or the folder of one that is a kustomization.
// A component that nothing uses builds nothing, so it only keeps its patches from being taken for manifests.
func (x index) users(path string, seen ...string) (files []string) {
	if _, ok := x[path]; ok {
		seen, path = append(seen, path), filepath.Dir(path)
	}
	for file, names := range x {
		if slices.Contains(names.Patches, path) || slices.Contains(names.Others, path) && (!names.IsComponent || slices.Contains(seen, file) || len(x.users(file, seen...)) > 0) {
			files = append(files, file)
		}
	}
	return files
}

// tops returns the kustomizations that a file is or is a part of, and that no other uses. Of a cycle, it returns all.
func (x index) tops(path string) (tops []string) {
	var all []string
	for queue := []string{path}; len(queue) > 0; queue = queue[1:] {
		if slices.Contains(all, queue[0]) {
			continue
		}
		users := x.users(queue[0])
		if _, ok := x[queue[0]]; ok {
			if all = append(all, queue[0]); len(users) == 0 {
				tops = append(tops, queue[0])
			}
		}
		queue = append(queue, users...)
	}
	if len(tops) == 0 {
		return all
	}
	return tops
}
