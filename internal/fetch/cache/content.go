package cache

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/opencontainers/go-digest"

	"github.com/weft/weft/internal/disk"
)

// FindTree returns the folder that is kept under key, if there is one. A damaged folder counts as absent.
func (c *Cache) FindTree(key string) (string, bool) {
	dir := c.path("trees", key)
	return dir, disk.IsDir(dir) && c.intact(key, dir)
}

// Tree returns the folder that is kept under key, which must determine its
// content. If there is none, fill gets an empty folder; nothing is kept if it fails.
func (c *Cache) Tree(ctx context.Context, key string, fill func(dir string) error) (string, error) {
	return c.once(ctx, "tree "+key, func() (string, bool) { return c.FindTree(key) }, func(dir string) error {
		if err := os.Mkdir(dir, 0o755); err != nil {
			return unwritable(err)
		}
		if err := fill(dir); err != nil {
			return err
		}
		return c.sealTree(key, dir)
	})
}

// FindBlob returns the file that has a digest, if there is one. A damaged file counts as absent.
func (c *Cache) FindBlob(d digest.Digest) (string, bool) {
	if d.Validate() != nil {
		return "", false
	}
	name := filepath.Join(c.dir, "blobs", d.Algorithm().String(), d.Encoded())
	f, err := os.Open(name)
	if err != nil {
		return name, false
	}
	defer f.Close()
	got, err := d.Algorithm().FromReader(f)
	return name, err == nil && got == d
}

// Blob returns the file that has a digest. If there is none, fill writes it;
// other content is refused with [ErrDigest].
func (c *Cache) Blob(ctx context.Context, d digest.Digest, fill func(io.Writer) error) (string, error) {
	if err := d.Validate(); err != nil {
		return "", fmt.Errorf("%q is not a digest: %w", d, err)
	}
	return c.once(ctx, "blob "+d.String(), func() (string, bool) { return c.FindBlob(d) }, func(name string) error {
		f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
		if err != nil {
			return unwritable(err)
		}
		hash := d.Algorithm().Digester()
		if err := errors.Join(fill(io.MultiWriter(f, hash.Hash())), f.Close()); err != nil {
			return err
		}
		if got := hash.Digest(); got != d {
			return fmt.Errorf("%w: expected %s, got %s", ErrDigest, d, got)
		}
		return nil
	})
}

// Load is [Cache.Blob] for content that comes in one piece.
func (c *Cache) Load(ctx context.Context, d digest.Digest, get func() ([]byte, error)) (string, error) {
	return c.Blob(ctx, d, func(w io.Writer) error {
		data, err := get()
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	})
}

// Put keeps data under the digest d, which it must have.
func (c *Cache) Put(ctx context.Context, d digest.Digest, data []byte) (string, error) {
	return c.Load(ctx, d, func() ([]byte, error) { return data, nil })
}

func (c *Cache) once(ctx context.Context, key string, find func() (string, bool), create func(string) error) (string, error) {
	if name, ok := find(); ok {
		return name, nil
	}
	lock, err := c.Lock(ctx, key)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	name, ok := find()
	if !ok {
		if err := c.publish(name, create); err != nil {
			return "", err
		}
	}
	return name, nil
}
