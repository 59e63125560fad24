// Package unpack extracts tar, gzipped tar and zip archives that nobody vouches for.
//
// Every write goes through an [os.Root], so none can land outside the folder.
// Symbolic links are made last, and then followed within that root, which also
// finds a chain of links that leaves although each alone seems not to. Files are
// read-only, and keep nothing of their mode but whether they can be executed.
package unpack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/disk"
)

// Options adjust an extraction. A zero field takes its default.
type Options struct {
	// MaxBytes limits the size of all files together. The default is 2 GiB.
	MaxBytes int64
	// MaxFiles limits files, folders and links together. The default is 200,000.
	MaxFiles int
	// BadLink, if set, is told of each link that leads outside or in a circle.
	// Such a link is then left out, where otherwise it is an error.
	BadLink func(name string)
}

func (o Options) withDefaults() Options {
	o.MaxBytes, o.MaxFiles = cmp.Or(o.MaxBytes, 2<<30), cmp.Or(o.MaxFiles, 200_000)
	return o
}

// An entry is one member of an archive.
type entry struct {
	name string
	mode fs.FileMode
	size int64
	link string // The target of a symbolic or a hard link.
	hard bool
	body io.Reader
}

// A walker visits the entries of an archive in order.
type walker func(visit func(entry) error) error

// File extracts an archive, whose content tells its format, into the folder dir.
// After an error, the caller discards dir.
func File(ctx context.Context, archive, dir string, opts Options) error {
	f, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer f.Close()
	walk := func(visit func(entry) error) error {
		return tarEntries(ctx, io.NewSectionReader(f, 0, math.MaxInt64), opts)(visit)
	}
	var magic [2]byte
	if _, err := f.ReadAt(magic[:], 0); err == nil && string(magic[:]) == "PK" {
		// A tar begins with the name of a file, which may also begin so.
		if zipped, err := zipEntries(f); err == nil {
			walk = zipped
		}
	}
	// A first pass refuses a damaged or outsized archive before anything is written.
	if err := limited(ctx, walk, opts)(func(entry) error { return nil }); err != nil {
		return err
	}
	return extract(ctx, walk, dir, opts)
}

// Tar is [File] for a stream that holds a tar, gzipped or not.
func Tar(ctx context.Context, r io.Reader, dir string, opts Options) error {
	return extract(ctx, tarEntries(ctx, r, opts), dir, opts)
}

// Find returns the first regular file of a tar, gzipped or not, whose clean name
// matches. It writes nothing. The error is [fs.ErrNotExist] if there is none.
func Find(ctx context.Context, r io.Reader, match func(name string) bool, maxBytes int64) ([]byte, error) {
	var data []byte
	err := limited(ctx, tarEntries(ctx, r, Options{}), Options{})(func(e entry) (err error) {
		if !e.mode.IsRegular() || e.hard || !match(path.Clean("/" + e.name)[1:]) {
			return nil
		}
		if e.size > maxBytes {
			return fmt.Errorf("%q is larger than the limit of %s", e.name, Size(maxBytes))
		}
		data = make([]byte, e.size)
		_, err = io.ReadFull(e.body, data)
		return cmp.Or(err, fs.SkipAll)
	})
	if errors.Is(err, fs.SkipAll) {
		return data, nil
	}
	return nil, cmp.Or(err, fs.ErrNotExist)
}

func extract(ctx context.Context, walk walker, dir string, opts Options) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	opts = opts.withDefaults()
	var links []entry
	made := make(map[string]bool) // Folders that are only implied count too.
	err = limited(ctx, walk, opts)(func(e entry) error {
		name := path.Clean(e.name)
		if !filepath.IsLocal(name) {
			return fmt.Errorf("the archive's entry %q lies outside its folder", e.name)
		}
		if strings.Count(name, "/") > maxDepth {
			return fmt.Errorf("the archive nests deeper than the limit of %d folders", maxDepth)
		}
		for p := name; p != "." && !made[p]; p = path.Dir(p) {
			made[p] = true
		}
		if len(made) > opts.MaxFiles {
			return tooMany(opts)
		}
		if e.name = name; e.mode&fs.ModeSymlink != 0 {
			links = append(links, e)
			return failed(e, root.MkdirAll(path.Dir(name), 0o755))
		}
		return failed(e, write(root, e))
	})
	if err != nil {
		return err
	}
	return link(root, links, opts.BadLink)
}

func write(root *os.Root, e entry) error {
	if e.mode.IsDir() {
		return root.MkdirAll(e.name, 0o755)
	}
	if !e.mode.IsRegular() {
		return errors.New("it is not a file, a folder or a link")
	}
	if err := root.MkdirAll(path.Dir(e.name), 0o755); err != nil {
		return err
	}
	if e.hard {
		return root.Link(path.Clean(e.link), e.name)
	}
	f, err := root.OpenFile(e.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444|e.mode&0o111)
	// As with tar, the last of two entries with one name wins.
	if errors.Is(err, fs.ErrExist) && root.Remove(e.name) == nil {
		return write(root, e)
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(f, e.body)
	return cmp.Or(err, f.Close())
}

func link(root *os.Root, links []entry, badLink func(string)) error {
	for _, e := range links {
		if err := root.Symlink(e.link, e.name); err != nil {
			return failed(e, err)
		}
	}
	var bad []entry
	for _, e := range links {
		if _, err := root.Stat(e.name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			bad = append(bad, e)
		}
	}
	for _, e := range bad {
		if err := root.Remove(e.name); err != nil {
			return failed(e, err)
		}
	}
	for _, e := range bad {
		if badLink == nil {
			return fmt.Errorf("the archive's link %q leads outside its folder, or in a circle", e.name)
		}
		badLink(e.name)
	}
	return nil
}

// failed names the entry, and not the folder that it was bound for.
func failed(e entry, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot unpack %q: %w", e.name, disk.Cause(err))
}
