// Package watch reads files and remembers what it saw, so that work derived from
// them can be reused for the price of one stat each.
package watch

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
)

// MaxFile is the size of the largest file that is read.
const MaxFile = 256 << 20

// clockTick is the coarsest clock of a file system. A file that is younger can
// change again and keep its time.
const clockTick = 2 * time.Second

var fetchedTree = lazy.Regexp(`^.*?[/\\]trees[/\\][0-9a-f]{64}\b`)

// FetchedTree returns the folder of the download cache that holds path, or "".
// Nothing in such a folder changes.
func FetchedTree(path string) string { return fetchedTree().FindString(path) }

// A Set records observations. The zero value is empty. Only [Set.Unchanged] and
// [Set.Paths] are safe for concurrent use.
type Set struct {
	// Unsaved is set once an answer has come from the overlay.
	Unsaved bool

	overlay    overlay
	mu         sync.Mutex
	seen       map[question]*answer
	conditions []func() bool
}

// Over returns a set for which unsaved texts stand in for files, and for the folders that lead to them.
func Over(unsaved document.Overlay) *Set { return &Set{overlay: overlayOf(unsaved)} }

type question struct {
	path    string
	content bool
}

type answer struct {
	info    fs.FileInfo // Nil if there is no such file.
	content string
	settled bool
	unsaved unsaved
}

// IsFile reports whether path is anything but a folder.
func (s *Set) IsFile(path string) bool {
	a, _ := s.ask(question{path: path}) // Only reading can fail.
	return a.unsaved.file || a.info != nil && !a.info.IsDir()
}

// IsDir reports whether path is a folder.
func (s *Set) IsDir(path string) bool {
	a, _ := s.ask(question{path: path}) // Only reading can fail.
	return a.unsaved.folder || a.info != nil && a.info.IsDir()
}

// Read returns the content of a file.
func (s *Set) Read(path string) (string, error) {
	a, err := s.ask(question{path, true})
	if a.unsaved.file {
		return a.unsaved.content, nil
	}
	if err == nil && (a.unsaved.folder || a.info.IsDir()) {
		return "", fmt.Errorf("%s is a folder", path)
	}
	return a.content, err
}

// Sources returns the paths of the files that make up the KCL package in dir, sorted.
func (s *Set) Sources(dir string, withTests bool) ([]string, error) {
	a, err := s.ask(question{dir, true})
	var paths []string
	for name := range strings.SplitSeq(a.content+"/"+a.unsaved.content, "/") {
		if name != "" && (withTests || !strings.HasSuffix(name, "_test.k")) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// Require adds an observation of the caller's own, which holds says is unchanged.
func (s *Set) Require(holds func() bool) { s.conditions = append(s.conditions, holds) }

func (s *Set) ask(q question) (*answer, error) {
	if a := s.seen[q]; a != nil {
		return a, nil
	}
	if tree := FetchedTree(q.path); tree != "" && tree != q.path {
		s.IsDir(tree) // The cache may be emptied.
		return q.look(nil)
	}
	a, err := q.look(s.overlay)
	if err != nil {
		return a, err
	}
	if s.seen == nil {
		s.seen = map[question]*answer{}
	}
	s.seen[q], s.Unsaved = a, s.Unsaved || a.unsaved != unsaved{}
	return a, nil
}

func (q question) look(o overlay) (*answer, error) {
	info, err := os.Stat(q.path)
	a := &answer{info: info, unsaved: o.answer(q, info != nil)}
	if !q.content || a.unsaved.file || a.unsaved.folder {
		return a, nil
	}
	if err != nil {
		return a, err
	}
	a.settled = time.Since(info.ModTime()) > clockTick
	if !info.IsDir() {
		a.content, err = ReadFile(q.path)
		return a, err
	}
	entries, err := os.ReadDir(q.path)
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	a.content = listing(names)
	return a, err
}

// ReadFile reads a regular file of at most [MaxFile] bytes. A pipe or a device might never end.
func ReadFile(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file", path)
	case info.Size() > MaxFile:
		return "", fmt.Errorf("%s is larger than %d MiB", path, MaxFile>>20)
	}
	data, err := os.ReadFile(path)
	return string(data), err
}

// Unchanged reports whether every observation would come out the same now, with these unsaved texts.
func (s *Set) Unchanged(unsaved document.Overlay) bool {
	o := overlayOf(unsaved)
	s.mu.Lock()
	defer s.mu.Unlock()
	for q, old := range s.seen {
		info, _ := os.Stat(q.path) // An error leaves info nil.
		switch {
		case (info == nil) != (old.info == nil), info != nil && info.IsDir() != old.info.IsDir(), o.answer(q, info != nil) != old.unsaved:
			return false
		case !q.content:
		case old.settled && os.SameFile(info, old.info) && info.Size() == old.info.Size() && info.ModTime().Equal(old.info.ModTime()):
		default:
			now, err := q.look(o)
			if err != nil || now.content != old.content {
				return false
			}
			*old = *now
		}
	}
	return !slices.ContainsFunc(s.conditions, func(holds func() bool) bool { return !holds() })
}

// Paths returns what was looked at, but for folders that were not listed, and whether there are no other observations.
func (s *Set) Paths() (paths []string, complete bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for q, a := range s.seen {
		if q.content || a.info == nil || !a.info.IsDir() {
			paths = append(paths, q.path)
		}
	}
	return paths, len(s.conditions) == 0
}
