package toolchain

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"os"
	"path"
)

// unpacked returns a folder of the cache that holds all that is in the archives of pins.
func unpacked(ctx context.Context, name, version string, pins []Pin, log io.Writer) (string, error) {
	var key []byte
	for _, pin := range pins {
		key = fmt.Appendln(key, pin.SHA256)
	}
	return stored(name, "files", key, func(dir string) error {
		fmt.Fprintf(log, "Fetching %s %s from %s\n", name, version, pins[0].Registry.Name)
		if err := os.Mkdir(dir, 0o777); err != nil {
			return err
		}
		root, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		defer root.Close()
		archive := dir + ".archive"
		for _, pin := range pins {
			if err := pin.fetch(ctx, archive); err != nil {
				return err
			}
			err := pin.walk(archive, func(header *tar.Header, content io.Reader) error { return extract(root, header, content) })
			if err != nil {
				return fmt.Errorf("cannot unpack %s: %w", pin.Archive, err)
			}
		}
		return nil
	})
}

func extract(root *os.Root, header *tar.Header, content io.Reader) error {
	if err := root.MkdirAll(path.Dir(header.Name), 0o777); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return nil
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, header.Name)
	case tar.TypeReg:
		data, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return root.WriteFile(header.Name, data, header.FileInfo().Mode().Perm()|0o644)
	}
	return fmt.Errorf("%s is neither a file, a folder nor a symbolic link", header.Name)
}
