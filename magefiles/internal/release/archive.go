package release

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/weft/weft/internal/output"
)

// epoch is the time of every member: the earliest that a zip can hold.
var epoch = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)

type member struct {
	name string
	mode fs.FileMode
	data []byte
}

// WriteArchive packs a program and some documents, with no folder around them. The result is
// a zip if path ends in .zip, else a gzipped tar, and depends only on their names and contents.
func WriteArchive(path, program string, documents ...string) error {
	members, err := readMembers(append([]string{program}, documents...)...)
	if err != nil {
		return err
	}
	members[0].mode = 0o755
	write := writeTarGz
	if filepath.Ext(path) == ".zip" {
		write = writeZip
	}
	var archive bytes.Buffer
	if err := write(&archive, members); err != nil {
		return err
	}
	return output.Replace(path, archive.Bytes())
}

// readMembers returns files under their base names.
func readMembers(files ...string) ([]member, error) {
	var members []member
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		members = append(members, member{filepath.Base(file), 0o644, data})
	}
	return members, nil
}

func writeTarGz(w io.Writer, members []member) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, m := range members {
		header := &tar.Header{Name: m.name, Mode: int64(m.mode), Size: int64(len(m.data)), ModTime: epoch}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(m.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, members []member) error {
	archive := zip.NewWriter(w)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: epoch}
		header.SetMode(m.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(m.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
