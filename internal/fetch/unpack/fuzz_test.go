package unpack_test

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
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/fetch/unpack"
)

// pack makes an archive of lines such as "f NAME CONTENT", "d NAME", "l NAME TARGET"
// and "h NAME TARGET". The format is tar, gzipped tar or zip.
func pack(script string, format uint8) ([]byte, error) {
	var plain, zipped bytes.Buffer
	tarball, archive := tar.NewWriter(&plain), zip.NewWriter(&zipped)
	for line := range strings.SplitSeq(script, "\n") {
		words := append(strings.SplitN(line, " ", 3), "", "")
		h, body := tar.Header{Name: words[1], Mode: 0o4777, Linkname: words[2]}, ""
		switch words[0] {
		case "d":
			h.Typeflag = tar.TypeDir
		case "l":
			h.Typeflag = tar.TypeSymlink
		case "h":
			h.Typeflag = tar.TypeLink
		default:
			h.Linkname, h.Size, body = "", int64(len(words[2])), words[2]
		}
		member := zip.FileHeader{Name: h.Name}
		member.SetMode(h.FileInfo().Mode())
		w, err := archive.CreateHeader(&member)
		if err = errors.Join(err, tarball.WriteHeader(&h)); err != nil {
			return nil, err
		}
		_, zipErr := io.WriteString(w, words[2])
		if _, err := io.WriteString(tarball, body); err != nil || zipErr != nil {
			return nil, errors.Join(err, zipErr)
		}
	}
	err := errors.Join(tarball.Close(), archive.Close())
	return [][]byte{plain.Bytes(), gzipped(plain.Bytes()), zipped.Bytes()}[format%3], err
}

func gzipped(data []byte) []byte {
	var buf bytes.Buffer
	w, _ := gzip.NewWriterLevel(&buf, gzip.HuffmanOnly) // The level is valid, and a buffer takes every write.
	_, _ = w.Write(data)
	_ = w.Close()
	return buf.Bytes()
}

// FuzzFile judges what was unpacked as the system sees it, not as os.Root does.
func FuzzFile(f *testing.F) {
	for _, script := range []string{
		"f a/b 1\nf a/b 2\nh c a/b", "l d/up ..\nl z d/up/..", "l a ..\nf a/b 1", "f ../x 1", "h a ../beside", "l a ../beside",
		"l a b\nl b none/../../beside\nd none", `f ..\beside 1`, "d a\nf a 1\nl a/b .", "l a .\nl b a/../beside",
	} {
		for format := range uint8(3) {
			f.Add(script, format, uint16(0), format == 1)
		}
	}
	f.Fuzz(func(t *testing.T, script string, format uint8, damage uint16, lenient bool) {
		data, err := pack(script, format)
		if err != nil {
			t.Skip(err)
		}
		if damage > 0 {
			data[int(damage)%len(data)]++
		}
		top, err := filepath.EvalSymlinks(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		beside, dir := filepath.Join(top, "beside"), filepath.Join(top, "out")
		if err := errors.Join(os.WriteFile(beside, data, 0o600), os.Mkdir(dir, 0o700)); err != nil {
			t.Fatal(err)
		}
		opts := unpack.Options{MaxBytes: 64, MaxFiles: 12}
		if lenient {
			opts.BadLink = func(string) {}
		}
		refused := unpack.File(t.Context(), beside, dir, opts)
		entries, _ := os.ReadDir(top)
		if after, _ := os.ReadFile(beside); len(entries) != 2 || !bytes.Equal(after, data) {
			t.Fatalf("something changed outside the folder: %v", entries)
		}
		outside, _ := os.Stat(beside)
		count := -1
		if err := filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
			if count++; err != nil {
				return err
			}
			if os.SameFile(info, outside) || info.Mode().IsRegular() && (info.Mode()&^0o555 != 0 || info.Size() > opts.MaxBytes) {
				t.Errorf("%s has the mode %s and %d bytes, or is the file outside", name, info.Mode(), info.Size())
			}
			if actual, err := filepath.EvalSymlinks(name); refused == nil && err == nil && !strings.HasPrefix(actual+string(filepath.Separator), dir+string(filepath.Separator)) {
				t.Errorf("%s leads to %s", name, actual)
			}
			return nil
		}); err != nil || count > opts.MaxFiles {
			t.Errorf("got %d entries and %v", count, err)
		}
	})
}

func TestOutsizedHeaders(t *testing.T) {
	for want, headers := range map[string][]tar.Header{
		"limit of 1 MiB":      slices.Repeat([]tar.Header{{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": strings.Repeat("x", 1<<19)}}}, 6),
		"limit of 4096 bytes": {{Typeflag: tar.TypeSymlink, Name: strings.Repeat("x", 4097), Linkname: "a"}},
	} {
		var buf bytes.Buffer
		w := tar.NewWriter(&buf)
		for _, h := range headers {
			if err := w.WriteHeader(&h); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := extract(t, buf.Bytes(), unpack.Options{MaxBytes: 1 << 20, MaxFiles: 2}); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
}
