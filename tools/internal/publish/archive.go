package publish

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"time"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
)

// stamp is the time of every entry. A zip can hold none before 1980, in any zone.
var stamp = time.Date(1980, time.February, 1, 0, 0, 0, 0, time.UTC)

// tarOf lists each folder before its files, as the kcl command does.
func tarOf(files []file) ([]byte, error) {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	listed := map[string]bool{}
	for _, f := range files {
		for i, c := range f.path {
			if c != '/' || listed[f.path[:i]] {
				continue
			}
			listed[f.path[:i]] = true
			if err := w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: f.path[:i+1], Mode: 0o755, ModTime: stamp}); err != nil {
				return nil, err
			}
		}
		if err := w.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: f.path, Mode: 0o644, Size: int64(len(f.data)), ModTime: stamp}); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}

func gzipped(archive []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(archive) // A buffer takes every write.
	_ = w.Close()
	return out.Bytes()
}

// layerOf returns a gzipped tar, and its descriptor with one annotation.
func layerOf(archive []byte, key, value string) ([]byte, ocispec.Descriptor) {
	archive = gzipped(archive)
	layer := content.NewDescriptorFromBytes(ocispec.MediaTypeImageLayerGzip, archive)
	layer.Annotations = map[string]string{key: value}
	return archive, layer
}

func zipOf(files []file) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range files {
		entry, err := w.CreateHeader(&zip.FileHeader{Name: f.path, Method: zip.Deflate, Modified: stamp})
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}
