package toolchain

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// A Pin names one program in one package archive.
type Pin struct {
	Registry *Registry
	// Archive is a path in the registry that ends in .tgz, .tar.bz2 or .conda.
	Archive string
	// SHA256 is the archive's checksum. Nothing is unpacked unless it matches.
	SHA256 string
	// Member is the program's path in the archive. If it is empty, Archive is the program itself.
	Member string
	// MemberSHA256, if set, is the program's own checksum as published.
	MemberSHA256 string
	// StackSize, if set, is written to the program as its threads' stack size.
	StackSize uint64
	// Needs, if set, are the archives of the libraries that the program loads. They and
	// its own are unpacked whole into one folder, where it finds them from its own path.
	Needs []Pin
}

// fetch saves the archive at path.
func (p Pin) fetch(ctx context.Context, path string) error {
	if err := p.Registry.download(ctx, p.Archive, path); err != nil {
		return err
	}
	return verify(path, p.Archive, p.SHA256)
}

// install makes the program at dest, and leaves the archive beside it.
func (p Pin) install(ctx context.Context, dest string) error {
	archive := dest + ".archive"
	if err := p.fetch(ctx, archive); err != nil {
		return err
	}
	if p.Member == "" {
		return errors.Join(os.Chmod(archive, 0o755), os.Rename(archive, dest)) //nolint:gosec // It is a program.
	}
	if err := p.unpack(archive, dest); err != nil {
		return fmt.Errorf("cannot unpack %s: %w", p.Archive, err)
	}
	if p.MemberSHA256 != "" {
		if err := verify(dest, p.Member, p.MemberSHA256); err != nil {
			return err
		}
	}
	if p.StackSize != 0 {
		return setStackSize(dest, p.StackSize)
	}
	return nil
}

func verify(file, name, want string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	h := sha256.New()
	if _, err := io.Copy(h, f); err != nil {
		return err
	}
	if got := hex.EncodeToString(h.Sum(nil)); got != want {
		return fmt.Errorf("%s has SHA-256 %s, but %s is pinned", name, got, want)
	}
	return nil
}

func (p Pin) unpack(archive, dest string) error {
	found := false
	err := p.walk(archive, func(header *tar.Header, content io.Reader) error {
		if header.Typeflag != tar.TypeReg || path.Clean(header.Name) != p.Member {
			return nil
		}
		found = true
		return cmp.Or(save(dest, content, 0o777), fs.SkipAll)
	})
	if err == nil && !found {
		return fmt.Errorf("it has no file %s", p.Member)
	}
	return err
}

// walk calls visit for each entry of the archive, until it returns an error or [fs.SkipAll].
func (p Pin) walk(archive string, visit func(header *tar.Header, content io.Reader) error) error {
	f, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer f.Close()
	stream, err := openTar(f, path.Base(p.Archive))
	if err != nil {
		return err
	}
	defer stream.Close()
	for r := tar.NewReader(stream); ; {
		header, err := r.Next()
		if err == nil {
			err = visit(header, r)
		}
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, fs.SkipAll):
			return nil
		case err != nil:
			return err
		}
	}
}

// openTar returns the tar stream in an archive with the given file name.
func openTar(f *os.File, name string) (io.ReadCloser, error) {
	switch {
	case strings.HasSuffix(name, ".tgz"):
		return gzip.NewReader(f)
	case strings.HasSuffix(name, ".tar.bz2"):
		return io.NopCloser(bzip2.NewReader(f)), nil
	case strings.HasSuffix(name, ".conda"):
		// A zip that holds the metadata and the files as one tar each.
		info, err := f.Stat()
		if err != nil {
			return nil, err
		}
		outer, err := zip.NewReader(f, info.Size())
		if err != nil {
			return nil, err
		}
		inner, err := outer.Open("pkg-" + strings.TrimSuffix(name, ".conda") + ".tar.zst")
		if err != nil {
			return nil, err
		}
		decoder, err := zstd.NewReader(inner)
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return nil, errors.New("unknown archive format")
}
