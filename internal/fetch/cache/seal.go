package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// trustFor is how long a process does not check a tree again, so that a server's
// calls do not each walk a repository.
const trustFor = 5 * time.Second

// checked holds the time at which each tree's folder was last found intact.
var checked sync.Map

// A seal says what a tree held when it was made.
type seal struct {
	// Stats covers the names, sizes, modes and times, and is what is mostly checked.
	Stats string `json:"stats"`
	// Content covers the names and the bytes. It decides if the times have changed, as in a copied cache.
	Content string `json:"content"`
}

// sealTree records the tree in dir, which is or will be kept under key.
func (c *Cache) sealTree(key, dir string) error {
	stats, err := summarise(dir, writeStats)
	if err != nil {
		return err
	}
	content, err := summarise(dir, writeContent)
	if err != nil {
		return err
	}
	return c.keepJSON("seals", key, seal{stats, content}, 0o644)
}

// intact reports whether the tree that is kept under key, in dir, is as it was sealed.
func (c *Cache) intact(key, dir string) bool {
	last, _ := checked.Load(dir)
	if at, ok := last.(time.Time); ok && time.Since(at) < trustFor {
		return true
	}
	var s seal
	if data, err := os.ReadFile(c.path("seals", key)); err != nil || json.Unmarshal(data, &s) != nil {
		return false
	}
	stats, err := summarise(dir, writeStats)
	if err != nil {
		return false
	}
	if stats != s.Stats {
		if content, err := summarise(dir, writeContent); err != nil || content != s.Content {
			return false
		}
		_ = c.keepJSON("seals", key, seal{stats, s.Content}, 0o644) // A cache that cannot be written only costs time.
	}
	checked.Store(dir, time.Now())
	return true
}

// summarise hashes the names in a tree, and what describe writes of each file or link.
func summarise(dir string, describe func(w hash.Hash, path string, entry fs.DirEntry) error) (string, error) {
	sum := sha256.New()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		fmt.Fprintf(sum, "%s\x00%d\x00", path[len(dir):], entry.Type())
		if entry.IsDir() {
			return nil
		}
		return describe(sum, path, entry)
	})
	return hex.EncodeToString(sum.Sum(nil)), err
}

func writeStats(w hash.Hash, _ string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err == nil {
		fmt.Fprintf(w, "%d %d %d\x00", info.Size(), info.Mode(), info.ModTime().UnixNano())
	}
	return err
}

func writeContent(w hash.Hash, path string, entry fs.DirEntry) error {
	if !entry.Type().IsRegular() {
		target, err := os.Readlink(path)
		fmt.Fprintf(w, "%s\x00", target)
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	size, err := io.Copy(w, f)
	fmt.Fprintf(w, "\x00%d\x00", size)
	return err
}
