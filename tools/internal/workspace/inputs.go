package workspace

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/disk"
)

// inputs are the local paths that a result depends on. Goroutines can share them.
type inputs struct {
	mu    sync.Mutex
	paths map[string]bool
	// volatile means that it depends on more, such as the clock or a cluster.
	volatile atomic.Bool
}

// add notes a file, the names in a folder, or that nothing is at a path.
func (in *inputs) add(path string) {
	path, _ = filepath.Abs(path) // Without a current folder, nothing can be read.
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.paths == nil {
		in.paths = map[string]bool{}
	}
	in.paths[path] = true
}

// addTree notes a path and all below it but hidden folders, through links too.
func (in *inputs) addTree(path string) {
	visited := map[string]bool{}
	var walk func(path string)
	walk = func(path string) {
		info, err := os.Stat(path)
		if in.add(path); err != nil || info.Mode().IsRegular() {
			return
		}
		if resolved := disk.Real(path); !info.IsDir() {
			in.volatile.Store(true) // It is a pipe.
		} else if !visited[resolved] {
			visited[resolved] = true
			entries, _ := os.ReadDir(path) // Whoever reads it reports why not.
			for _, entry := range entries {
				if !entry.IsDir() || !strings.HasPrefix(entry.Name(), ".") {
					walk(filepath.Join(path, entry.Name()))
				}
			}
		}
	}
	walk(path)
}

func (in *inputs) list() []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Sorted(maps.Keys(in.paths))
}

// tell gives each path to a function, unless that is nil.
func (in *inputs) tell(to func(path string)) {
	if to != nil {
		for _, path := range in.list() {
			to(path)
		}
	}
}

func (in *inputs) has(path string) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.paths[path]
}

// fingerprint changes with a file's content, with the names in a folder, and with whether either is there.
func fingerprint(path string) string {
	hash := sha256.New()
	switch info, err := os.Stat(path); {
	case err != nil:
		return "absent"
	case info.IsDir():
		entries, _ := os.ReadDir(path)
		fmt.Fprintf(hash, "%q", disk.Real(path))
		for _, entry := range entries {
			fmt.Fprintf(hash, " %q", entry.Name())
		}
		return "folder " + string(hash.Sum(nil))
	case info.Mode().IsRegular():
		if f, err := os.Open(path); err == nil {
			defer f.Close()
			if _, err := io.Copy(hash, f); err == nil {
				return string(hash.Sum(nil))
			}
		}
	}
	return "unreadable"
}

// isSettled reports whether no path can have changed since a moment. A file system's clock lags by its tick.
func isSettled(paths []string, since time.Time) bool {
	return !slices.ContainsFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		if err != nil {
			return false
		}
		tick := 10 * time.Millisecond
		if info.ModTime().Nanosecond() == 0 {
			tick = 2 * time.Second
		}
		return !info.Mode().IsRegular() && !info.IsDir() || info.ModTime().Add(tick).After(since)
	})
}
