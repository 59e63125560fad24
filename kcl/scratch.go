package kcl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/worker"
)

const (
	scratchPrefix = "weft-kcl-"
	// ownerFile is locked for as long as the engine of a scratch folder lives.
	ownerFile = "owner"
)

// scratchDir returns the engine's private folder, and replaces one that a cleaner
// of temporary files has removed.
func (e *Engine) scratchDir() (string, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return "", worker.ErrClosed
	}
	if _, err := os.Stat(e.scratch); err == nil {
		return e.scratch, nil
	}
	dir, err := os.MkdirTemp("", scratchPrefix)
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err == nil {
		// The runtime names files by their real paths.
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", fmt.Errorf("cannot make a scratch folder (TMPDIR says where): %w", err)
	}
	e.disown()
	e.scratch, e.disown = dir, own(dir)
	e.sweeping.Go(func() { sweep(filepath.Dir(dir)) })
	return dir, nil
}

// sweep removes the scratch folders of engines that were never closed, as when
// their process was killed. It is a courtesy, so it gives up in silence.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		// MkdirTemp adds digits, so any other name is someone else's.
		if suffix, ok := strings.CutPrefix(entry.Name(), scratchPrefix); !ok || suffix == "" || strings.Trim(suffix, "0123456789") != "" {
			continue
		}
		if dir := filepath.Join(parent, entry.Name()); abandoned(dir) {
			_ = removeScratch(dir)
		}
	}
}

// removeScratch removes the owner's file last, so that a sweep can finish what is interrupted.
func removeScratch(dir string) error {
	entries, _ := os.ReadDir(dir) // RemoveAll meets the same error.
	for _, entry := range entries {
		if entry.Name() != ownerFile {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
	return os.RemoveAll(dir)
}
