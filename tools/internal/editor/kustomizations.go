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

// overlaid puts the open files in the place of those on disk.
func (e *Editor) overlaid(x index) {
	dirs := map[string]bool{}
	for path := range e.files {
		if x.update(path, e.textOf); !dirs[filepath.Dir(path)] {
			dirs[filepath.Dir(path)] = true
			x.addAbove(path, e.textOf)
		}
	}
}

// addAbove adds the kustomizations in the folders above a file, which the search may not have reached.
func (x index) addAbove(path string, read func(path string) (string, bool)) {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, name := range konfig.RecognizedKustomizationFileNames() {
			x.update(filepath.Join(dir, name), read)
		}
		if disk.Exists(dir, ".git") {
			return
		}
	}
}

func isKustomization(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

// topsOf returns a job for each kustomization that a file is built by.
func (e *Editor) topsOf(b *buffer) []job {
	if !b.hasTops {
		b.tops, b.hasTops = nil, true
		for _, top := range e.index(b.reach).tops(b.target) {
			b.tops = append(b.tops, job{root: rootOf(top), sort: manifests, path: top})
		}
	}
	return b.tops
}

func (e *Editor) forgetTops() {
	for _, b := range e.files {
		b.hasTops = false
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
func (x index) users(path string, isUsed map[string]bool) (files []string) {
	if _, ok := x[path]; ok {
		path = filepath.Dir(path)
	}
	builds := func(file string) bool {
		if _, known := isUsed[file]; !known && x[file].IsComponent {
			isUsed[file] = true // This ends a cycle.
			isUsed[file] = len(x.users(file, isUsed)) > 0
		}
		return !x[file].IsComponent || isUsed[file]
	}
	for file, names := range x {
		if slices.Contains(names.Patches, path) || slices.Contains(names.Others, path) && builds(file) {
			files = append(files, file)
		}
	}
	return files
}

// tops returns the kustomizations that a file is or is a part of, and that no other uses. Of a cycle, it returns all.
func (x index) tops(path string) (tops []string) {
	var all []string
	isUsed := map[string]bool{}
	for queue := []string{path}; len(queue) > 0; queue = queue[1:] {
		if slices.Contains(all, queue[0]) {
			continue
		}
		users := x.users(queue[0], isUsed)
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
