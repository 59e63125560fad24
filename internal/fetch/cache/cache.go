// Package cache keeps fetched content on disk.
//
// Blobs and trees are named by their content and never change. Each is made in
// a scratch folder and renamed into place, so a reader sees all of it or none,
// and needs neither a lock nor the right to write. Writers take a file lock, so
// that processes and goroutines which want the same thing fetch it once. A blob
// is checked against its digest and a tree against its seal (seal.go), and one that
// is damaged is made again. Otherwise only seals and the records of what a name last
// stood for (names.go) are ever replaced.
package cache

import (
	"cmp"
	"context"
	_ "crypto/sha256" // Digests find their algorithm in the registry of package crypto.
	_ "crypto/sha512"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/opencontainers/go-digest"
)

// layout is the version of the folder's layout. Others may lie beside it.
const layout = "v1"

// ErrDigest means that content does not have the digest by which it was asked for.
var ErrDigest = errors.New("the content does not match its digest")

// ErrNoRoom means that the cache's disk, or the user's share of it, is full.
var ErrNoRoom = errors.New("the cache has no room (WEFT_CACHE says where it is)")

// A Cache is a folder of fetched content.
type Cache struct{ dir string }

// Open returns the cache in dir. The default is WEFT_CACHE, then weft in the
// user's cache folder, then a private folder among the temporary files.
func Open(dir string) (*Cache, error) {
	var err error
	if dir = cmp.Or(dir, os.Getenv("WEFT_CACHE")); dir == "" {
		dir, err = defaultDir()
	}
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, unwritable(err)
	}
	return &Cache{dir: filepath.Join(dir, layout)}, nil
}

func defaultDir() (string, error) {
	if base, err := os.UserCacheDir(); err == nil {
		if dir := filepath.Join(base, "weft"); os.MkdirAll(dir, 0o700) == nil {
			return dir, nil
		}
	}
	dir := filepath.Join(os.TempDir(), "weft-cache-"+strconv.Itoa(os.Getuid()))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	// Anyone could have made a folder of this name, and filled it.
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || !private(info) {
		return "", fmt.Errorf("%s is not private to this user", dir)
	}
	return dir, nil
}

func isFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

func unwritable(err error) error {
	switch {
	case errors.Is(err, ErrNoRoom):
		return err
	case isFull(err):
		return fmt.Errorf("%w: %w", ErrNoRoom, err)
	}
	return fmt.Errorf("cannot use the cache: %w; name a writable folder in WEFT_CACHE", err)
}

// path hashes a key, so that any text makes one plain file name.
func (c *Cache) path(area, key string) string {
	return filepath.Join(c.dir, area, digest.FromString(key).Encoded())
}

// Lock waits until no other process or goroutine holds key.
func (c *Cache) Lock(ctx context.Context, key string) (io.Closer, error) {
	lock, err := c.lockFile(key)
	if err != nil {
		return nil, err
	}
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, cmp.Or(context.Cause(ctx), unwritable(err))
	}
	return lock, nil
}

func (c *Cache) lockFile(key string) (*flock.Flock, error) {
	name := c.path("locks", key)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return nil, unwritable(err)
	}
	return flock.New(name), nil
}

// publish has create make a file or a folder, and moves that to target.
func (c *Cache) publish(target string, create func(name string) error) error {
	scratch, err := c.Scratch()
	if err != nil {
		return err
	}
	defer scratch.Close()
	name := filepath.Join(scratch.Dir, "new")
	if err := create(name); isFull(err) {
		return unwritable(err)
	} else if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return unwritable(err)
	}
	if os.Rename(name, target) == nil {
		return nil
	}
	// Only a file can replace a file, so what is in the way goes with the scratch folder.
	_ = os.Rename(target, filepath.Join(scratch.Dir, "old")) // If it stays, the next step says so.
	if err := os.Rename(name, target); err != nil {
		return unwritable(err)
	}
	return nil
}

// keepJSON replaces the record that an area has for key.
func (c *Cache) keepJSON(area, key string, record any, mode fs.FileMode) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return c.publish(c.path(area, key), func(file string) error { return os.WriteFile(file, data, mode) })
}

// Area returns a folder, which need not exist, whose content is the caller's to keep.
func (c *Cache) Area(name string) string { return filepath.Join(c.dir, name) }
