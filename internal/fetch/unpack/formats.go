package unpack

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

func tarEntries(ctx context.Context, r io.Reader, opts Options) walker {
	return func(visit func(entry) error) error {
		buffered := bufio.NewReaderSize(r, 64<<10)
		var stream io.Reader = buffered
		magic, err := buffered.Peek(2)
		if err != nil {
			return damaged(err)
		}
		if string(magic) == "\x1f\x8b" {
			if stream, err = gzip.NewReader(buffered); err != nil {
				return damaged(err)
			}
		}
		metered := &meter{Reader: stream, ctx: ctx, opts: opts.withDefaults()}
		for archive := tar.NewReader(metered); ; {
			h, err := archive.Next()
			switch {
			case errors.Is(err, io.EOF):
				// Gzip's checksum comes after the tar's padding.
				if _, err := io.Copy(io.Discard, io.LimitReader(stream, 1<<20)); err != nil && !errors.Is(err, gzip.ErrHeader) {
					return damaged(err)
				}
				return nil
			case err != nil:
				return cmp.Or(metered.stopped(), damaged(err))
			case h.Typeflag == tar.TypeXGlobalHeader:
				continue
			}
			// The names are copied, as they may be parts of a large extended header.
			e := entry{
				name: strings.Clone(h.Name), mode: h.FileInfo().Mode(), size: h.Size,
				link: strings.Clone(h.Linkname), hard: h.Typeflag == tar.TypeLink, body: archive,
			}
			if err := visit(e); err != nil {
				return err
			}
		}
	}
}

func damaged(err error) error {
	return fmt.Errorf("not a tar, tar.gz or zip archive, or a damaged one: %w", err)
}

func zipEntries(f *os.File) (walker, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(f, info.Size())
	if err != nil {
		return nil, err
	}
	return func(visit func(entry) error) error {
		for _, member := range archive.File {
			if err := visitZip(member, visit); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func visitZip(member *zip.File, visit func(entry) error) error {
	body, err := member.Open()
	if err != nil {
		return damaged(err)
	}
	defer body.Close()
	// Some Windows programs write their own separator, against the specification.
	e := entry{name: strings.ReplaceAll(member.Name, `\`, "/"), mode: member.Mode(), size: int64(member.UncompressedSize64), body: body}
	if strings.HasSuffix(e.name, "/") {
		e.mode = fs.ModeDir
	}
	if e.mode&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(body, maxPath+1))
		if err != nil {
			return damaged(err)
		}
		e.link = string(target)
	}
	return visit(e)
}
